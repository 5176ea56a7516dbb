"""Which parts of the pauses a player may shorten. Music and laughter count as pauses, and must stay whole."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from newscomm_server.audio.frames import FRAMES_PER_S, runs, seconds
from newscomm_server.audio.tape import Floats
from newscomm_shared.structure import Span

_SHORTEST = 60  # Frames.
_UNDER_SPEECH_DB = 22


def find_silences(pauses: Sequence[Span], loudness_db: Floats) -> Iterator[Span]:
    if not pauses:
        return
    quiet = ndimage.uniform_filter1d(loudness_db, 5) < np.percentile(loudness_db, 90) - _UNDER_SPEECH_DB
    for pause in pauses:
        first, last = (round(time_s * FRAMES_PER_S) for time_s in pause)
        for start, stop in runs(quiet[first:last]) + first:
            if stop - start >= _SHORTEST:
                yield Span(seconds(start), seconds(stop))
