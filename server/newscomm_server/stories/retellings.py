"""Links the stories of files that are read in order, with no library and no dates."""

from collections.abc import Sequence

import numpy as np

from newscomm_server.stories.events import AKIN, DAY_S, Candidate, Gist, same_event

_MOST_CANDIDATES = 40

type Place = tuple[str, float]  # A file, and the start of a story in it.


class Retellings:
    def __init__(self) -> None:
        self._files = 0
        self._stories: list[tuple[int, Place, Gist]] = []

    def add(self, file: str, starts_s: Sequence[float], gists: Sequence[Gist]) -> list[list[Place]]:
        """Take in a file's stories, and return where each was told in earlier files, oldest first."""
        told = []
        for story in gists:
            places, candidates = self.candidates(story)
            told.append([places[index] for index in same_event(story, candidates)])
        self._stories += [(self._files, (file, at_s), one) for at_s, one in zip(starts_s, gists, strict=True)]
        self._files += 1
        return told

    def candidates(self, story: Gist) -> tuple[list[Place], list[Candidate]]:
        likeness = np.array([story.subject @ gist.subject for _, _, gist in self._stories])
        best = likeness.argsort(stable=True)[-_MOST_CANDIDATES:]
        nearest = [self._stories[n] for n in sorted(best) if likeness[n] >= AKIN]
        # Order stands in for time. Bulletins are seldom more than a day apart, so a day is the wary guess.
        return [place for _, place, _ in nearest], [
            Candidate(gist, (self._files - number) * DAY_S, file) for number, (file, _), gist in nearest
        ]
