"""When each token was said, from where Whisper's attention lay as it wrote the token."""

import numpy as np

from newscomm_server.audio.tape import Floats

FRAME_S = 0.02
_SMOOTHING = 7  # In frames.


def token_times(attention: Floats) -> list[float]:
    """Return when each token starts, given (heads, tokens, frames), by dynamic time warping."""
    attention = attention / (attention.sum(axis=2, keepdims=True) + 1e-20)
    attention -= attention.mean(axis=1, keepdims=True)
    fit = (attention / (attention.std(axis=1, keepdims=True) + 1e-20)).mean(axis=0)
    padded = np.pad(fit, ((0, 0), (_SMOOTHING // 2,) * 2), "reflect")
    around = np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING, axis=1)
    fit = np.sort(around)[..., _SMOOTHING // 2].astype(float)
    # best[frame] is the sum along the best path that has the latest token at that frame.
    sums = fit.cumsum(axis=1)
    best, entries = sums[0], []
    for row, total in zip(fit[1:], sums[1:], strict=True):
        entry = np.maximum(best, np.r_[-np.inf, best[:-1]]) - total + row
        entries.append((entry, best))
        best = np.maximum.accumulate(entry) + total
    frame, starts = len(best) - 1, []
    for entry, before in reversed(entries):
        starts.append(frame := int(entry[: frame + 1].argmax()))
        frame -= bool(frame and before[frame - 1] > before[frame])
    return [start * FRAME_S for start in (0, *reversed(starts))]
