"""Convert blocks for a card that refuses the box's own rate."""

import numpy as np

from newscomm_device.audio.stretch import BLOCK_S
from newscomm_device.audio.track import Samples
from newscomm_shared.toc import AUDIO_RATE

TAPS = 16


class Resampler:
    """A windowed sinc. A block is a whole number of frames at every usual rate, so one table serves all."""

    def __init__(self, rate: int) -> None:
        places = np.arange(round(rate * BLOCK_S)) * (AUDIO_RATE / rate)
        self._taps = places.astype(np.intp)[:, None] + np.arange(1, TAPS + 1)
        offsets = self._taps - TAPS / 2 - places[:, None]
        weights = np.sinc(offsets * min(rate / AUDIO_RATE, 1)) * np.cos(np.pi * offsets / TAPS) ** 2
        self._weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def __call__(self, recent: Samples) -> Samples:
        """Convert one block, given with the `TAPS` frames before it."""
        converted: Samples = np.einsum("ij,ij->i", recent.take(self._taps), self._weights)
        return converted
