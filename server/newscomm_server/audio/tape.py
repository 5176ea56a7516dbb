"""Samples kept on disk, so that memory does not grow with a recording's length."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Floats: TypeAlias = NDArray[np.float32]

# Half floats keep the noise 66 dB under the signal however quiet that is, at the size of 16-bit samples.
_STORED = np.dtype(np.float16)
_BLOCK_S = 10


class Tape:
    """Mono samples. One thread appends; afterwards any number may read."""

    def __init__(self, file: IO[bytes], rate: int) -> None:
        self._file, self.rate, self.length = file, rate, 0

    @property
    def duration_s(self) -> float:
        return self.length / self.rate

    def append(self, samples: Floats) -> None:
        self._file.write(samples.astype(_STORED).tobytes())
        self._file.flush()
        self.length += len(samples)

    def read(self, start: int, stop: int) -> Floats:
        """Return exactly `stop - start` samples; those off either end are zero."""
        samples = np.zeros(stop - start, np.float32)
        first = max(start, 0)
        size = max(stop - first, 0) * _STORED.itemsize
        stored = np.frombuffer(os.pread(self._file.fileno(), size, first * _STORED.itemsize), _STORED)
        samples[first - start : first - start + len(stored)] = stored
        return samples

    def blocks(self) -> Iterator[Floats]:
        """Yield everything in order. Each block but the last is a whole number of seconds."""
        step = _BLOCK_S * self.rate
        for start in range(0, self.length, step):
            yield self.read(start, min(start + step, self.length))


@contextmanager
def blank_tape(rate: int) -> Iterator[Tape]:
    # Not the usual temporary folder, which many systems keep in memory.
    with TemporaryFile(dir=user_cache_path("newscomm", ensure_exists=True)) as file:
        yield Tape(file, rate)
