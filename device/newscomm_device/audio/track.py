"""One file's samples with its spans applied, decoded a little ahead."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from newscomm_shared.bleep import bleep
from newscomm_shared.structure import Span
from newscomm_shared.toc import AUDIO_RATE

Samples = NDArray[np.float32]

DECODE_FRAMES = AUDIO_RATE // 10  # Smaller reads cost more in calls than in decoding.
SEEK_FRAMES = AUDIO_RATE // 2  # Over less than this, it is cheaper to decode than to seek.
FADE_FRAMES = AUDIO_RATE // 100  # Too short to blur a word, long enough not to click.
FADE_OUT = np.linspace(1, 0, FADE_FRAMES, dtype=np.float32)


class Track:
    """The runs between skips, end to end, each faded in and out. Its own frames count from 0 at `start_s`.

    Damage ends it early and sets `fault`. Frames are counted in Python's integers, because numpy's
    overflow on a 32-bit Pi.
    """

    def __init__(
        self, path: Path, start_s: float = 0.0, skips: Sequence[Span] = (), bleeps: Sequence[Span] = ()
    ) -> None:
        self._bleeps = bleeps
        self.fault = ""
        self._ahead: Samples = np.zeros(0, np.float32)
        self._first = 0  # The frame at the head of `_ahead`.
        self._joins = deque([(0, _frame(start_s))])  # Each run's first frame, here and in the file.
        self._drained = False
        self._decoding = self._decode(path, start_s, skips)

    def window(self, start: int, stop: int) -> Samples:
        """Return these frames, with silence past the end, and forget all before them."""
        while not self._drained and self._decoded < stop + FADE_FRAMES:
            self._drained = not next(self._decoding, False)
        first = min(start, self._decoded)
        self._ahead, self._first = self._ahead[first - self._first :], first
        samples = self._ahead[: stop - start]
        return np.pad(samples, (0, short)) if (short := stop - start - len(samples)) else samples

    def ends_before(self, frame: int) -> bool:
        return self._drained and self._decoded < frame

    def source_s(self, frame: int) -> float:
        """Return a frame's time in the file. Frames must be asked for in order."""
        frame = min(frame, self._decoded)
        while len(self._joins) > 1 and self._joins[1][0] <= frame:
            self._joins.popleft()
        here, there = self._joins[0]
        return (there + frame - here) / AUDIO_RATE

    def close(self) -> None:
        self._decoding.close()

    @property
    def _decoded(self) -> int:
        return self._first + len(self._ahead)

    def _decode(self, path: Path, start_s: float, skips: Sequence[Span]) -> Generator[bool, None, None]:
        """Add a little to `_ahead` at each step."""
        try:
            with soundfile.SoundFile(path) as file:
                if (file.samplerate, file.channels) != (AUDIO_RATE, 1):
                    self.fault = f"it is not mono at {AUDIO_RATE} Hz"
                    return
                for start, stop in _runs(start_s, skips, file.frames):
                    yield from self._decode_run(file, start, stop)
                    self._fade_out()
                    if file.tell() < stop:
                        self.fault = "it is cut short"
                        return
                self._joins.append((self._decoded, file.frames))
        except soundfile.SoundFileError as error:
            self.fault = str(error)
            self._fade_out()

    def _decode_run(self, file: soundfile.SoundFile, start: int, stop: int) -> Iterator[bool]:
        if (gap := start - file.tell()) > SEEK_FRAMES:
            file.seek(start)
        else:
            file.read(gap, dtype="float32")
        self._joins.append((self._decoded, start))
        for frame in range(start, stop, DECODE_FRAMES):
            more = file.read(min(DECODE_FRAMES, stop - frame), dtype="float32")
            bleep(more, frame, AUDIO_RATE, self._bleeps)
            if frame == start:
                more[:FADE_FRAMES] *= FADE_OUT[::-1][: len(more)]
            self._ahead = np.concatenate((self._ahead, more))
            if len(more) < DECODE_FRAMES:
                return
            yield True

    def _fade_out(self) -> None:
        tail = self._ahead[-FADE_FRAMES:]
        tail *= FADE_OUT[FADE_FRAMES - len(tail) :]


def _runs(start_s: float, skips: Sequence[Span], frames: int) -> Iterator[tuple[int, int]]:
    """Yield the ranges of a file's frames that are played."""
    start = _frame(start_s)
    for index in range(bisect_right(skips, start_s, key=lambda skip: skip.end_s), len(skips)):
        skip_start, skip_end = map(_frame, skips[index])
        if skip_start < skip_end:
            if start < (stop := min(skip_start, frames)):
                yield start, stop
            start = max(start, skip_end)
    if start < frames:
        yield start, frames


def _frame(time_s: float) -> int:
    return round(time_s * AUDIO_RATE)
