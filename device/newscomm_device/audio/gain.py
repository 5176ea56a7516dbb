"""The volume control, which gives way rather than clip."""

import numpy as np

from newscomm_device.audio.stretch import BLOCK_FRAMES
from newscomm_device.audio.track import Samples

RISE = 0.05  # The most that the gain grows in a block. Faster, and it would pump between peaks.
RAMP = np.arange(1, BLOCK_FRAMES + 1, dtype=np.float32) / BLOCK_FRAMES


class Gain:
    def __init__(self) -> None:
        self.level: float | None = None  # None after silence, when any gain can be set at once.

    def apply(self, block: Samples, volume: float) -> None:
        """Scale a block in place."""
        sizes = np.abs(block)
        if not (peak := float(sizes.max())):
            self.level = None
            return
        allowed = min(volume, 1 / peak)
        start = allowed if self.level is None else self.level
        self.level = end = min(allowed, start + RISE)
        if end > start:
            block *= start + (end - start) * RAMP
        elif end < start:
            # Fall just steeply enough to pass under every peak.
            slope = min(end - start, float(((1 / np.maximum(sizes, 1e-6) - start) / RAMP).min()))
            block *= np.maximum(start + slope * RAMP, end)
        elif end != 1:
            block *= end
