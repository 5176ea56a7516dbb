"""Change speed at the same pitch, by waveform-similarity overlap-add (Verhelst and Roelands, 1993)."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from newscomm_device.audio.track import Samples, Track
from newscomm_shared.toc import AUDIO_RATE

BLOCK_S = 0.02
BLOCK_FRAMES = round(BLOCK_S * AUDIO_RATE)
REACH_FRAMES = round(0.008 * AUDIO_RATE)  # Either way, so the search covers one period of a 63 Hz voice.
STRIDE = 4  # Of the first search. A voice's pitch lies far below the 3 kHz that this leaves.
BLEND = (np.sin(np.linspace(0, np.pi / 2, BLOCK_FRAMES)) ** 2).astype(np.float32)
_ONES = np.ones(BLOCK_FRAMES // STRIDE, np.float32)


def stretched(track: Track, speed: float) -> Iterator[tuple[Samples, int]]:
    """Yield blocks without end, each with the track's frame that follows it."""
    follows = 0
    for number in count():
        if speed == 1 or number == 0:
            block = track.window(follows, follows + BLOCK_FRAMES)
        else:
            # Blend from what would have come next into its likeness near where the clock says to be.
            due = round(number * BLOCK_FRAMES * speed)
            first = min(due - REACH_FRAMES, follows)
            window = track.window(first, max(due + REACH_FRAMES, follows) + BLOCK_FRAMES)
            old = window[follows - first :][:BLOCK_FRAMES]
            choices = window[due - REACH_FRAMES - first :][: 2 * REACH_FRAMES + BLOCK_FRAMES]
            best = _best_match(choices, old)
            block = old + (choices[best : best + BLOCK_FRAMES] - old) * BLEND
            follows = due - REACH_FRAMES + best
        follows += BLOCK_FRAMES
        yield block, follows


def _best_match(choices: Samples, wanted: Samples) -> int:
    coarse = choices[::STRIDE]
    energy = np.correlate(coarse * coarse, _ONES) + 1e-9
    near = STRIDE * int((np.correlate(coarse, wanted[::STRIDE]) / np.sqrt(energy)).argmax())
    low = max(near - STRIDE + 1, 0)
    return low + int(np.correlate(choices[low : near + STRIDE - 1 + BLOCK_FRAMES], wanted).argmax())
