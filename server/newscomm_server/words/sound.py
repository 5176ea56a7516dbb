"""Audio that can be read at any time, at the models' rate, without holding it in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from newscomm_server.audio.frames import RATE
from newscomm_server.audio.tape import Floats, Tape, blank_tape
from newscomm_shared.errors import FormatError


class Sound(NamedTuple):
    read: Callable[[float, float], Floats]  # From one time to another, both within the sound.
    duration_s: float


def on_tape(tape: Tape) -> Sound:
    return Sound(lambda a, b: tape.read(round(a * RATE), round(b * RATE)), tape.duration_s)


@contextmanager
def stored(opus: Path) -> Iterator[Sound]:
    """Open a recording of the library."""

    def read(start_s: float, end_s: float) -> Floats:
        file.seek(min(round(start_s * file.samplerate), file.frames))
        samples = file.read(round((end_s - start_s) * file.samplerate), "float32", fill_value=0)
        return np.asarray(soxr.resample(samples, file.samplerate, RATE), np.float32)

    try:
        with soundfile.SoundFile(opus) as file:
            yield Sound(read, file.frames / file.samplerate)
    except soundfile.LibsndfileError as error:
        raise FormatError(f"{opus}: {error.error_string}") from None


@contextmanager
def levelled(path: Path) -> Iterator[Tape]:
    """Decode any file. Raises AudioError."""
    from newscomm_server.audio.decode import decode
    from newscomm_server.audio.level import Levelled

    with blank_tape(RATE) as level:
        with blank_tape(RATE) as raw:
            decode(path, raw, lambda share: None)
            for block in Levelled(raw).blocks():
                level.append(block)
        yield level
