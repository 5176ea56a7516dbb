"""Write a copy of a file with a tone in place of some spans."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from newscomm_server.audio.decode import decoded_frames, read_tags, resampled
from newscomm_shared.bleep import bleep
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
                bleep(block := np.nan_to_num(block), written, rate, spans)
                file.write(block.clip(-1, 1).T)
                written += block.shape[1]
    except soundfile.LibsndfileError as error:
        raise NewsCommError(f"cannot write the copy: {error.error_string}") from None
