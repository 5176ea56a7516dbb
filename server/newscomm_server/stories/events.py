"""Tells whether two stories are about the same event."""

from collections.abc import Sequence

import numpy as np

from newscomm_server.audio.frames import unit
from newscomm_server.stories.meaning import Meanings
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story

_SAME = 0.62
_FADING = 0.9  # A story says what happened first, and drifts afterwards.


def subjects(stories: Sequence[Story], sentences: Sequence[Sentence], meanings: Meanings) -> np.ndarray:
    """Return a unit vector for each story."""
    middles_s = [(one.start_s + one.end_s) / 2 for one in sentences]
    firsts = np.searchsorted(middles_s, [story.start_s for story in stories])
    parts = np.split(meanings.topics * np.minimum(meanings.lengths / 25, 1)[:, None], firsts)[1:]
    return unit(np.array([_FADING ** np.arange(len(part)) @ part for part in parts]))


def same_events(subjects: np.ndarray, earlier: np.ndarray) -> list[tuple[int, int]]:
    """Pair stories with those of one earlier recording. Each has its best match at most."""
    likeness = subjects @ earlier.T
    return [(own, int(row.argmax())) for own, row in enumerate(likeness) if row.max(initial=0) > _SAME]
