"""The three measures of the 1996 paper, and the RTTM files that hold reference turns."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from newscomm_server.audio.frames import FRAMES_PER_S
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Span, Story, Turn
from newscomm_shared.times import parse_clock

TOLERANCE_S = 1.0
_WORTH_A_JUMP_S = 30.0  # A story that starts later than this counts, even if none is listed before it.
_LATEST_S = 48 * 3600  # No longer recording is decoded.

_TIME = re.compile(r"\d{1,3}(:[0-5]?\d){1,2}(\.\d+)?|(\d+(\.\d+)?|\.\d+)(e-?\d+)?")
# Anchored on the empty fields, because people leave spaces in the names on either side.
_SPEAKER_LINE = re.compile(
    r"SPEAKER (.+?) \S+ (\S+) (\S+) <?NA>? <?NA>? (.+?)(?: <?NA>?| [01]\.\d+){0,2}", re.IGNORECASE
)


@dataclass(frozen=True)
class Score:
    """Counts, so that the scores of several recordings add up."""

    true_changes: int = 0
    reported_changes: int = 0
    hits: int = 0
    speech_frames: int = 0
    right_frames: int = 0

    def __add__(self, other: Score) -> Score:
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

    def __add__(self, other: StoryScore) -> StoryScore:
        return StoryScore(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def elsewhere(self) -> int:
        return self.landings - self.found

    @property
    def found_rate(self) -> float:
        return self.found / self.stories if self.stories else 1.0

    @property
    def elsewhere_rate(self) -> float:
        return self.elsewhere / self.landings if self.landings else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.stories + self.landings) if self.stories + self.landings else 1.0


def jumps_to(stories: Sequence[Story]) -> list[float]:
    """Return where a listener would have to jump: to each story but an early first one."""
    return [one.start_s for number, one in enumerate(stories) if number or one.start_s > _WORTH_A_JUMP_S]


def score_stories(
    stories: Iterable[Span], landings_s: Iterable[float], within_s: float = TOLERANCE_S
) -> StoryScore:
    """Each story is given from the start of any ident before it to its own start, the first included.

    The first story needs no jump, so it is not counted, and nor is a landing on it (after a jingle, say).
    """
    later, found_s = sorted(set(stories)), list(landings_s)
    if later and later[0].start_s <= _WORTH_A_JUMP_S:
        first = later.pop(0)
        found_s = [s for s in found_s if not first.start_s - within_s <= s <= first.end_s + within_s]
    return StoryScore(len(later), len(found_s), _count_within(later, found_s, within_s))


def score(truth: Sequence[Turn], found: Sequence[Turn]) -> Score:
    true_s, found_s = changes_s(truth), changes_s(found)
    return Score(len(true_s), len(found_s), count_hits(true_s, found_s), *_frames_right(truth, found))


def changes_s(turns: Iterable[Turn]) -> list[float]:
    """Return the start of each turn whose speaker is not that of the turn begun before it."""
    return [turn.start_s for before, turn in pairwise(sorted(turns)) if turn.speaker != before.speaker]


def count_hits(true_s: Iterable[float], found_s: Iterable[float]) -> int:
    """Return the most pairs within the tolerance, each time being used once."""
    return _count_within([Span(time_s, time_s) for time_s in true_s], found_s, TOLERANCE_S)


def _count_within(spans: Iterable[Span], found_s: Iterable[float], within_s: float) -> int:
    hits, waiting_s = 0, sorted(found_s, reverse=True)
    for start_s, end_s in sorted(spans):
        while waiting_s and waiting_s[-1] < start_s - within_s:
            waiting_s.pop()
        if waiting_s and waiting_s[-1] <= end_s + within_s:
            waiting_s.pop()
            hits += 1
    return hits


def _frames_right(truth: Sequence[Turn], found: Sequence[Turn]) -> tuple[int, int]:
    """Return the frames of true speech, and those rightly named under the best pairing of names."""
    # Nothing changes between one edge and the next, so each such stretch is counted at once.
    edges = np.unique([_frames(turn) for turn in (*truth, *found)])
    lengths = np.diff(edges).astype(float)

    def masks(turns: Sequence[Turn]) -> np.ndarray:
        speaking: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(lengths), bool))
        for turn in turns:
            speaking[turn.speaker][slice(*np.searchsorted(edges, _frames(turn)))] = True
        return np.array(list(speaking.values())).reshape(len(speaking), len(lengths))

    true_frames = masks(truth) * lengths
    shared = true_frames @ masks(found).T
    return int(true_frames.sum()), int(shared[linear_sum_assignment(shared, maximize=True)].sum())


def _frames(turn: Turn) -> tuple[int, int]:
    return round(turn.start_s * FRAMES_PER_S), round(turn.end_s * FRAMES_PER_S)


def read_rttm_by_name(text: str) -> dict[str, list[Turn]]:
    """Return the turns of each recording named. Comments and other kinds of line are passed over."""
    named: dict[str, list[Turn]] = {}
    other_lines = False
    # Joining files leaves their byte-order marks in the middle.
    for number, line in enumerate(text.replace("\ufeff", "").splitlines(), 1):
        line = re.split(r"(?:^| )(?:;|#(?!\d))", " ".join(line.split()))[0]
        if not line.upper().startswith("SPEAKER"):
            other_lines |= bool(line)
            continue
        if not (match := _SPEAKER_LINE.fullmatch(line)):
            raise FormatError(f"line {number} must be: SPEAKER name 1 start length <NA> <NA> speaker")
        name, start, length, speaker = match.groups()
        start_s = read_time_s(start, number)
        turn = Turn(start_s, start_s + read_time_s(length, number), unicodedata.normalize("NFC", speaker))
        named.setdefault(rttm_name(name), []).append(turn)
    if other_lines and not named:
        raise FormatError("has no SPEAKER line, so it is not an RTTM of speakers")
    return named


def read_time_s(text: str, line_number: int) -> float:
    if not _TIME.fullmatch(text):
        raise FormatError(f"line {line_number}: {text[:20]!r} is not a time; write it as 83.5 or 1:23.5")
    time_s = parse_clock(text)
    if time_s > _LATEST_S:
        raise FormatError(f"line {line_number}: {text[:20]} is over 48 hours; times are in seconds")
    return time_s


def rttm_name(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).split())  # Fields are separated by spaces.


def rttm_lines(name: str, turns: Iterable[Turn]) -> list[str]:
    name = rttm_name(name)
    return [
        f"SPEAKER {name} 1 {start_s:.3f} {end_s - start_s:.3f} <NA> <NA> {speaker} <NA> <NA>"
        for start_s, end_s, speaker in turns
    ]
