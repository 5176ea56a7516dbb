"""Replace words with a tone. It happens before stretching, so it holds at any speed."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newscomm_shared.structure import Span
from newscomm_shared.toc import AUDIO_RATE

PITCH_HZ, LEVEL, FADE_S = 1000, 0.06, 0.005


def bleep(samples: NDArray[np.float32], first_frame: int, bleeps: Sequence[Span]) -> None:
    """Change `samples` in place. The fades lie outside each span, so nothing inside it is heard."""
    start_s, end_s = first_frame / AUDIO_RATE, (first_frame + len(samples)) / AUDIO_RATE
    index = bisect_right(bleeps, start_s - FADE_S, key=lambda span: span.end_s)
    while index < len(bleeps) and (span := bleeps[index]).start_s - FADE_S < end_s:
        time_s = start_s + np.arange(len(samples)) / AUDIO_RATE
        share = (np.minimum(time_s - span.start_s, span.end_s - time_s) / FADE_S + 1).clip(0, 1)
        samples += share * (LEVEL * np.sin(2 * np.pi * PITCH_HZ * time_s) - samples)
        index += 1
