"""Links the stories of files that are read in order, with no library and no dates."""

from collections.abc import Sequence

import numpy as np

from newscomm_server.stories.events import AKIN, Candidate, Gist, same_event

_MOST_CANDIDATES = 40

type Place = tuple[str, float]  # A file, and the start of a story in it.


class Retellings:
    def __init__(self) -> None:
        self._places: list[Place] = []
        self._gists: list[Gist] = []

    def add(self, file: str, starts_s: Sequence[float], gists: Sequence[Gist]) -> list[list[Place]]:
        """Take in a file's stories, and return where each was told in earlier files, oldest first."""
        subjects = np.array([one.subject for one in self._gists])
        told = [self._tellings(one, subjects @ one.subject) if self._gists else [] for one in gists]
        self._places += [(file, start_s) for start_s in starts_s]
        self._gists += gists
        return told

    def _tellings(self, story: Gist, likeness: np.ndarray) -> list[Place]:
        nearest = sorted(n for n in likeness.argsort()[-_MOST_CANDIDATES:] if likeness[n] >= AKIN)
        candidates = [Candidate(self._gists[n], None, self._places[n][0]) for n in nearest]
        return [self._places[nearest[index]] for index in sorted(same_event(story, candidates))]
