"""The tone that replaces a word, on the box and in a copy of a file."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newscomm_shared.structure import Span

PITCH_HZ, LEVEL, FADE_S = 1000, 0.06, 0.005


def bleep(samples: NDArray[np.float32], first_frame: int, rate: int, bleeps: Sequence[Span]) -> None:
    """Change `samples`, whose last axis is time, in place. The spans must be in order.

    The fades lie outside each span, so nothing inside it is heard.
    """
    frames = samples.shape[-1]
    start_s, end_s = first_frame / rate, (first_frame + frames) / rate
    index = bisect_right(bleeps, start_s - FADE_S, key=lambda span: span.end_s)
    while index < len(bleeps) and (span := bleeps[index]).start_s - FADE_S < end_s:
        time_s = start_s + np.arange(frames) / rate
        share = (np.minimum(time_s - span.start_s, span.end_s - time_s) / FADE_S + 1).clip(0, 1)
        samples += share * (LEVEL * np.sin(2 * np.pi * PITCH_HZ * time_s) - samples)
        index += 1
