"""Where the phrases are. Whatever lies between two of them is a pause."""

import numpy as np
from scipy import ndimage

from newscomm_server.analysis.frames import Spans, runs
from newscomm_server.audio.tape import Floats

SHORTEST_PAUSE = 15  # Frames. Shorter gaps are stop consonants.
_SHORTEST_PHRASE = 12
_BLIP, _LONE = 25, 300  # A phrase this short, and this far from any other, is a stray sound.
_QUIET_DB = 30  # This far under the nearby speech, a frame is silent whatever the networks say.
_HINT = 0.1  # Without even this from Silero, what the segmenter hears is music.
_LATEST = 20  # Silero notices a soft first sound up to this many frames late.


def find_phrases(speech: Floats, talk: Floats, loudness_db: Floats) -> Spans:
    """Return stretches of speech, from Silero's and the segmenter's beliefs and each frame's loudness."""
    smooth_db = ndimage.uniform_filter1d(loudness_db, 3)
    audible = smooth_db > ndimage.maximum_filter1d(smooth_db, 200) - _QUIET_DB
    # Silero is sharp about pauses but misses distant voices; the segmenter is the other way round.
    missed = (talk > 0.5) & (ndimage.maximum_filter1d(speech, 80) < 0.35)
    voiced = ((speech > 0.35) | missed) & audible
    for start, stop in runs(~voiced):
        if stop - start < SHORTEST_PAUSE and start > 0 and stop < len(voiced):
            voiced[start:stop] = True
    phrases: list[list[int]] = []
    for start, stop in runs(voiced):
        if (
            stop - start < _SHORTEST_PHRASE
            or talk[start:stop].max() < 0.5
            or speech[start:stop].max() < _HINT
        ):
            continue
        previous_stop = phrases[-1][1] if phrases else 0
        start = _onset(smooth_db, previous_stop, start)
        if phrases and start - previous_stop < SHORTEST_PAUSE:
            phrases[-1][1] = stop
        else:
            phrases.append([start, stop])
    return _without_blips(np.array(phrases, np.intp).reshape(-1, 2))


def _without_blips(phrases: Spans) -> Spans:
    """Drop a lone instant of seeming speech in music or silence, which would look like a story's start."""
    around = np.diff(phrases.ravel(), prepend=-np.inf, append=np.inf)[::2]
    lone = np.minimum(around[:-1], around[1:]) > _LONE
    return phrases[~lone | (phrases[:, 1] - phrases[:, 0] > _BLIP)]


def _onset(loudness_db: Floats, earliest: int, start: int) -> int:
    """Move a phrase's start back to where the sound rises out of the pause."""
    first = max(earliest, start - _LATEST)
    lead_in = loudness_db[first : start + 1]
    quiet_db = max(lead_in.min() + 6, loudness_db[start : start + 50].max() - _QUIET_DB - 5)
    return first + int(np.flatnonzero(lead_in <= quiet_db)[-1])
