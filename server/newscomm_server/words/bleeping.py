"""Write a copy of a file with a tone in place of some spans."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from newscomm_server.audio.decode import decoded_frames, read_tags, resampled
from newscomm_server.audio.tape import Floats
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Span

# By suffix: libsndfile's format and subtype, and the sample rates that it is limited to.
FORMATS = {
    ".wav": ("WAV", "PCM_16", ()),
    ".flac": ("FLAC", "PCM_16", ()),
    ".mp3": ("MP3", "MPEG_LAYER_III", (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)),
    ".ogg": ("OGG", "VORBIS", (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)),
    ".opus": ("OGG", "OPUS", (48_000,)),
}
_TONE_HZ, _TONE_LEVEL, _FADE_S = 1000, 0.1, 0.005


def write_bleeped(path: Path, spans: Sequence[Span], out: Path) -> None:
    """Keep the title, album, track, stereo and, if possible, the sample rate. The spans must be in order."""
    container, subtype, rates = FORMATS[out.suffix.lower()]
    rate, tags = next(decoded_frames(path, lambda share: None)).sample_rate, read_tags(path)
    rate = min(rates, key=lambda one: abs(one - rate), default=rate)
    blocks = resampled(decoded_frames(path, lambda share: None), rate)
    first, written = next(blocks), 0
    try:
        with soundfile.SoundFile(bytes(out), "w", rate, len(first), subtype, format=container) as file:
            for name, value in {"title": tags.title, "album": tags.album, "tracknumber": tags.track}.items():
                if value:
                    setattr(file, name, str(value))
            for block in chain([first], blocks):
                if len(block) != len(first):
                    block = block.mean(axis=0, keepdims=True).repeat(len(first), axis=0)
                file.write(_bleeped(block, written, rate, spans).clip(-1, 1).T)
                written += block.shape[1]
    except soundfile.LibsndfileError as error:
        raise NewsCommError(f"cannot write the copy: {error.error_string}") from None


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
