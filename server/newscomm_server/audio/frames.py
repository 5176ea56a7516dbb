"""The analysis counts time in frames of 10 ms."""

import numpy as np
from numpy.typing import NDArray

from newscomm_server.audio.tape import Floats

RATE = 16_000
FRAMES_PER_S = 100
HOP = RATE // FRAMES_PER_S

type Indices = NDArray[np.intp]
type Spans = NDArray[np.intp]  # (count, 2): a first frame and one past the last, in order.


def runs(flags: NDArray[np.bool_]) -> Spans:
    """Return the stretches in which `flags` is true."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def gaps(spans: Spans) -> Spans:
    """Return the stretches between `spans`."""
    return spans.ravel()[1:-1].reshape(-1, 2)


def seconds(frame: int) -> float:
    return int(frame) / FRAMES_PER_S


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)
