"""The three measures of the 1996 paper, and the RTTM files that hold reference turns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from newscomm_server.analysis.frames import FRAMES_PER_S
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Turn

TOLERANCE_S = 1.0


@dataclass(frozen=True)
class Score:
    """Counts, so that the scores of several recordings add up."""

    true_changes: int = 0
    reported_changes: int = 0
    hits: int = 0
    speech_frames: int = 0
    right_frames: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def hit_rate(self) -> float:
        return self.hits / self.true_changes if self.true_changes else 1.0

    @property
    def false_alarm_rate(self) -> float:
        return 1 - self.hits / self.reported_changes if self.reported_changes else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of the hit rate and the share of reported changes that are hits."""
        changes = self.true_changes + self.reported_changes
        return 2 * self.hits / changes if changes else 1.0

    @property
    def indexing_accuracy(self) -> float:
        return self.right_frames / self.speech_frames if self.speech_frames else 1.0


@dataclass(frozen=True)
class StoryScore:
    """How repeated jumps meet story starts. These add up too."""

    stories: int = 0
    landings: int = 0
    found: int = 0

    def __add__(self, other: "StoryScore") -> "StoryScore":
        return StoryScore(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def found_rate(self) -> float:
        return self.found / self.stories if self.stories else 1.0

    @property
    def elsewhere_rate(self) -> float:
        return 1 - self.found / self.landings if self.landings else 0.0


def score_stories(starts_s: Iterable[float], landings_s: Iterable[float]) -> StoryScore:
    """Score against every story's start, the first included.

    The first story needs no jump, so it is not counted, and nor is a landing on it (after a jingle, say).
    """
    true_s, found_s = sorted(set(starts_s)), list(landings_s)
    hits = count_hits(true_s[1:], found_s)
    on_first = count_hits(true_s, found_s) - hits
    return StoryScore(len(true_s[1:]), len(found_s) - on_first, hits)


def score(truth: Sequence[Turn], found: Sequence[Turn]) -> Score:
    true_s, found_s = changes_s(truth), changes_s(found)
    return Score(len(true_s), len(found_s), count_hits(true_s, found_s), *_frames_right(truth, found))


def changes_s(turns: Iterable[Turn]) -> list[float]:
    """Return the start of each turn whose speaker is not that of the turn begun before it."""
    return [turn.start_s for before, turn in pairwise(sorted(turns)) if turn.speaker != before.speaker]


def count_hits(true_s: Iterable[float], found_s: Iterable[float]) -> int:
    """Return the most pairs within the tolerance, each time being used once."""
    hits, waiting_s = 0, sorted(found_s, reverse=True)
    for time_s in sorted(true_s):
        while waiting_s and waiting_s[-1] < time_s - TOLERANCE_S:
            waiting_s.pop()
        if waiting_s and waiting_s[-1] <= time_s + TOLERANCE_S:
            waiting_s.pop()
            hits += 1
    return hits


def _frames_right(truth: Sequence[Turn], found: Sequence[Turn]) -> tuple[int, int]:
    """Return the frames of true speech, and those rightly named under the best pairing of names."""
    length = round(max((turn.end_s for turn in (*truth, *found)), default=0) * FRAMES_PER_S)

    def masks(turns: Sequence[Turn]) -> list[np.ndarray]:
        speaking: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(length, bool))
        for start_s, end_s, speaker in turns:
            speaking[speaker][round(start_s * FRAMES_PER_S) : round(end_s * FRAMES_PER_S)] = True
        return list(speaking.values())

    true_masks, found_masks = masks(truth), masks(found)
    shared = np.array([np.count_nonzero(a & b) for a in true_masks for b in found_masks], int)
    shared = shared.reshape(len(true_masks), len(found_masks))
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return int(sum(mask.sum() for mask in true_masks)), int(right)


def read_rttm(text: str) -> list[Turn]:
    turns = []
    for number, line in enumerate(text.splitlines(), 1):
        if (fields := line.split())[:1] == ["SPEAKER"]:
            try:
                turns.append(Turn(float(fields[3]), float(fields[3]) + float(fields[4]), fields[7]))
            except (IndexError, ValueError):
                raise FormatError(f"RTTM line {number} needs a start, a length and a speaker") from None
    return turns


def rttm_lines(name: str, turns: Iterable[Turn]) -> list[str]:
    name = "_".join(name.split())  # Fields are separated by spaces.
    return [
        f"SPEAKER {name} 1 {start_s:.3f} {end_s - start_s:.3f} <NA> <NA> {speaker} <NA> <NA>"
        for start_s, end_s, speaker in turns
    ]
