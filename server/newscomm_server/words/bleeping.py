"""Write a copy of a file with a tone in place of some spans."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import av
import numpy as np

from newscomm_server.audio.decode import _frames, _open, _resampled
from newscomm_server.audio.tape import Floats
from newscomm_shared.structure import Span

# By suffix: the codec, its sample format, and bits a second for each channel.
FORMATS = {
    ".wav": ("pcm_s16le", "s16", 0),
    ".flac": ("flac", "s16", 0),
    ".mp3": ("libmp3lame", "fltp", 96_000),
    ".m4a": ("aac", "fltp", 80_000),
    ".m4b": ("aac", "fltp", 80_000),
    ".opus": ("libopus", "flt", 48_000),
    ".ogg": ("libopus", "flt", 48_000),
}
_TONE_HZ, _TONE_LEVEL, _FADE_S = 1000, 0.1, 0.005


def write_bleeped(path: Path, spans: Sequence[Span], out: Path) -> None:
    """Keep the tags, stereo, and the sample rate if the format allows it. The spans must be in order."""
    codec, sample_format, bit_rate = FORMATS[out.suffix.lower()]
    with _open(path) as original:
        tags = original.streams.audio[0].metadata | original.metadata
    rate = next(_frames(path, lambda share: None)).sample_rate
    if rate not in (av.Codec(codec, "w").audio_rates or [rate]):
        rate = 48_000
    blocks = _resampled(_frames(path, lambda share: None), rate)
    first = next(blocks)
    layout = "mono" if len(first) == 1 else "stereo"
    with out.open("wb") as file, av.open(file, "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate, layout=layout, format=sample_format)
        assert isinstance(stream, av.AudioStream)
        if bit_rate:
            stream.bit_rate = bit_rate * len(first)
        written = 0
        for block in chain([first], blocks):
            if len(block) != len(first):
                block = block.mean(axis=0, keepdims=True).repeat(len(first), axis=0)
            frame = av.AudioFrame.from_ndarray(_bleeped(block, written, rate, spans), "fltp", layout)
            frame.sample_rate, frame.pts = rate, written
            container.mux(stream.encode(frame))
            written += block.shape[1]
        container.mux(stream.encode(None))


def _bleeped(block: Floats, first: int, rate: int, spans: Sequence[Span]) -> Floats:
    """The fades lie outside a span, so nothing of the word is left."""
    time_s = (first + np.arange(block.shape[1])) / rate
    share = np.zeros(len(time_s))
    near = slice(
        bisect_right(spans, time_s[0] - _FADE_S, key=lambda span: span.end_s),
        bisect_right(spans, time_s[-1] + _FADE_S, key=lambda span: span.start_s),
    )
    for start_s, end_s in spans[near]:
        share = np.maximum(share, (1 + np.minimum(time_s - start_s, end_s - time_s) / _FADE_S).clip(0, 1))
    tone = _TONE_LEVEL * np.sin(2 * np.pi * _TONE_HZ * time_s)
    return np.ascontiguousarray(np.nan_to_num(block) * (1 - share) + tone * share, np.float32)
