"""Samples kept on disk, so that memory does not grow with a recording's length."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

type Floats = NDArray[np.float32]

_BLOCK_S = 10


class Tape:
    """Mono samples. One thread appends; afterwards any number may read."""

    def __init__(self, file: IO[bytes], rate: int) -> None:
        self._file, self.rate, self.length = file, rate, 0

    @property
    def duration_s(self) -> float:
        return self.length / self.rate

    def append(self, samples: Floats) -> None:
        self._file.write(np.ascontiguousarray(samples, np.float32).data)
        self._file.flush()
        self.length += len(samples)

    def read(self, start: int, stop: int) -> Floats:
        """Return exactly `stop - start` samples; those off either end are zero."""
        samples = np.zeros(stop - start, np.float32)
        first = max(start, 0)
        os.preadv(self._file.fileno(), [samples[first - start :].data], first * samples.itemsize)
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
