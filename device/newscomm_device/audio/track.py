"""One take's samples, decoded a little ahead."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from newscomm_shared.errors import FormatError
from newscomm_shared.toc import AUDIO_RATE

Samples = NDArray[np.float32]

DECODE_FRAMES = AUDIO_RATE // 10  # Smaller reads cost more in calls than in decoding.
FADE_FRAMES = AUDIO_RATE // 100  # Too short to blur a word, long enough not to click.
FADE_OUT = np.linspace(1, 0, FADE_FRAMES, dtype=np.float32)


class Track:
    """Fades in at its start and out at the file's end.

    Frames are counted in Python's integers, because numpy's overflow after 24 hours on a 32-bit Pi.
    """

    def __init__(self, path: Path, start_s: float) -> None:
        self._file = soundfile.SoundFile(path)
        if (self._file.samplerate, self._file.channels) != (AUDIO_RATE, 1):
            raise FormatError(f"it is not mono at {AUDIO_RATE} Hz")
        self._frame: int = min(round(start_s * AUDIO_RATE), self._file.frames)
        self._ahead: Samples = np.zeros(0, np.float32)
        self._drained = self._frame == self._file.frames
        if not self._drained:
            self._file.seek(self._frame)
            self._decode()
            head = self._ahead[:FADE_FRAMES]
            head *= FADE_OUT[::-1][: len(head)]

    @property
    def position_s(self) -> float:
        """The source time of the next sample."""
        return self._frame / AUDIO_RATE

    def read(self, frames: int) -> Samples:
        """Return fewer samples than asked only at the end."""
        while not self._drained and len(self._ahead) < frames + FADE_FRAMES:
            self._decode()
        samples, self._ahead = self._ahead[:frames], self._ahead[frames:]
        self._frame += len(samples)
        return samples

    def fade_out(self) -> Samples:
        """Return the last samples of a take that is cut short."""
        tail = self._ahead[:FADE_FRAMES]
        return tail * FADE_OUT[: len(tail)]

    def close(self) -> None:
        self._file.close()

    def _decode(self) -> None:
        more = self._file.read(DECODE_FRAMES, dtype="float32")
        self._ahead = np.concatenate((self._ahead, more))
        if len(more) < DECODE_FRAMES:
            self._drained = True
            tail = self._ahead[-FADE_FRAMES:]
            tail *= FADE_OUT[FADE_FRAMES - len(tail) :]
