"""Grades the places to land: fine jumps stop at sentences and turns, coarse jumps at likely stories."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from newscomm_shared.structure import Chapter, Point, Span, Turn

LEAD_S = 0.08  # A landing comes this long before the first syllable, or half the pause if that is less.

# jumps.FINE stops at 0.2 and jumps.COARSE at 0.7.
_PAUSE_S, _PAUSE_GRADE = (0.15, 0.45, 1.0, 2.5, 3.0, 6.0), (0.02, 0.2, 0.35, 0.5, 0.7, 0.9)
_TURN, _NEW_VOICE, _PRESENTER, _CHAPTER = 0.5, 0.6, 0.8, 1.0
_INTRODUCTION_S = 6.0  # A presenter's shorter turns are questions.
_SHORTEST_STORY_S = 15.0
_CHAPTER_SNAP_S = 1.0


def grade_points(
    pauses: Sequence[Span], turns: Sequence[Turn], chapters: Sequence[Chapter]
) -> tuple[Point, ...]:
    """Return a point at the end of every pause, and at the start of every turn and chapter."""
    gaps_s = {end_s: end_s - start_s for start_s, end_s in pauses}
    if turns and turns[0].start_s > _PAUSE_S[-2]:  # Talk begins after a theme tune.
        gaps_s[turns[0].start_s] = turns[0].start_s
    grades = {onset_s: float(np.interp(gap_s, _PAUSE_S, _PAUSE_GRADE)) for onset_s, gap_s in gaps_s.items()}
    for onset_s, grade in _turn_grades(turns):
        pause = grades.get(onset_s, 0)
        grades[onset_s] = max(grade + pause / 10, pause)
    points = {s - min(LEAD_S, gaps_s.get(s, 0) / 2): grade for s, grade in grades.items()}
    if marks_s := [chapter.start_s for chapter in chapters if chapter.start_s > _CHAPTER_SNAP_S]:
        # The publisher knows where the stories are, so guesses no longer stop a coarse jump early.
        points = {time_s: min(grade, 0.6 + grade / 11) for time_s, grade in points.items()}
        times_s = sorted(points)
        points |= {_snapped(mark_s, times_s): _CHAPTER for mark_s in marks_s}
    return tuple(Point(round(time_s, 3), round(points[time_s], 3)) for time_s in sorted(points))


def _turn_grades(turns: Sequence[Turn]) -> Iterator[tuple[float, float]]:
    presenter = _presenter(turns)
    heard = {turn.speaker for turn in turns[:1]}
    story_s = 0.0
    for index, (before, turn) in enumerate(pairwise(turns), 1):
        if turn.speaker == before.speaker:
            continue
        guest_goes_on = any(after.speaker == before.speaker for after in turns[index + 1 : index + 2])
        is_long = turn.end_s - turn.start_s >= _INTRODUCTION_S
        introduces = turn.speaker == presenter and is_long and not guest_goes_on
        if introduces and turn.start_s - story_s >= _SHORTEST_STORY_S:
            story_s = turn.start_s
            yield turn.start_s, _PRESENTER
        else:
            yield turn.start_s, _TURN if turn.speaker in heard else _NEW_VOICE
        heard.add(turn.speaker)


def _presenter(turns: Sequence[Turn]) -> str | None:
    """Return the voice heard in the most different minutes: guests come and go, the presenter returns."""
    minutes = {(turn.speaker, turn.start_s // 60): None for turn in turns}
    return next((speaker for speaker, _ in Counter(speaker for speaker, _ in minutes).most_common(1)), None)


def _snapped(mark_s: float, times_s: Sequence[float]) -> float:
    """Chapter marks are often typed to the second, so they move to a landing nearby."""
    near_s = times_s[
        bisect_left(times_s, mark_s - _CHAPTER_SNAP_S) : bisect_left(times_s, mark_s + _CHAPTER_SNAP_S)
    ]
    return min(near_s, key=lambda time_s: abs(time_s - mark_s), default=mark_s)
