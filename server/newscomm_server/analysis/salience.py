"""Grades the places to land: fine jumps stop at sentences and turns, coarse jumps at likely stories."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from scipy.special import expit

from newscomm_server.analysis.learned import peaks
from newscomm_server.analysis.onsets import (
    EARLIEST_S,
    VERY_START_S,
    Onset,
    find_onsets,
    landing_s,
    quietest_s,
)
from newscomm_server.analysis.story_sounds import story_odds
from newscomm_server.audio.frames import seconds
from newscomm_server.audio.tape import Floats
from newscomm_shared.jumps import COARSE, FINE
from newscomm_shared.structure import Chapter, Point, Span, Turn

STORY, SURE_STORY, CHAPTER = 0.75, 0.85, 1.0
_BREATH, _CLAUSE, _LONG_PAUSE, _TURN, _NEW_VOICE, _OVERRULED = 0.02, 0.19, 0.5, 0.5, 0.6, 0.68

_LIKELY, _APART_S = (0.25, 0.65), (8, 45)  # For a story that only the sound suggests.
_CHAPTER_SNAP_S = 2.0
_LAST_STORY_S = 120  # With more than this to go, a coarse jump stays in the recording.
_STRIDES_S = (20, _LAST_STORY_S / 1.25)


def grade(chance: float, *, is_story: bool) -> float:
    """Return the salience of a sentence that has this chance of beginning a story."""
    return STORY + 0.2 * chance if is_story else FINE.threshold + (_OVERRULED - FINE.threshold) * chance**0.5


def grade_points(
    pauses: Sequence[Span],
    turns: Sequence[Turn],
    chapters: Sequence[Chapter],
    loudness_db: Floats,
    sentences: Mapping[Onset, float] | None = None,
) -> tuple[Point, ...]:
    """Return the places to land. `loudness_db` is `voice_band_db` of the whole recording.

    `sentences` has the `grade` of each one's start, once the words are known. Until then the sound is judged.
    """
    onsets = find_onsets(pauses, turns, loudness_db)
    grades = _phrase_grades(onsets, turns)
    if sentences:
        grades = _by_words(grades, sentences)
    else:
        grades |= _guesses(grades, turns)
    chapters_s = [chapter.start_s for chapter in chapters if chapter.start_s > VERY_START_S]
    points: dict[float, float] = {}
    for onset in sorted(grades, key=grades.__getitem__):
        # The publisher knows where the stories are, so guesses then no longer stop a coarse jump.
        most = _OVERRULED if chapters_s or onset.time_s <= VERY_START_S else 1
        points[landing_s(onset, loudness_db)] = min(grades[onset], most)
    points |= dict.fromkeys(_dips_s(sorted(points), turns, loudness_db), _BREATH)
    places = _Places(points, pauses, turns)
    points |= dict.fromkeys(filter(None, map(places.chapter_s, chapters_s)), CHAPTER)
    # One guess from the sound is too little to rely on.
    has_stories = sum(one >= STORY for one in points.values()) >= (1 if sentences or chapters_s else 2)
    waypoints_s = _waypoints_s(points, places, seconds(len(loudness_db)), has_stories=has_stories)
    points |= dict.fromkeys(waypoints_s, COARSE.threshold)
    return tuple(Point(round(time_s, 3), round(points[time_s], 3)) for time_s in sorted(points))


def _guesses(phrases: Mapping[Onset, float], turns: Sequence[Turn]) -> dict[Onset, float]:
    """Grade the likeliest starts of stories among the phrases that seem to begin a sentence."""
    if not (onsets := list(phrases)):
        return {}
    times_s, first_s = [onset.time_s for onset in onsets], turns[0].start_s
    # In a long recording, many stops that are only guesses would make the key useless for getting along.
    apart_s = float(np.clip(turns[-1].end_s / 30, *_APART_S))
    is_open = [phrases[one] >= FINE.threshold and not 0 < one.time_s - first_s < apart_s for one in onsets]
    chances = expit(story_odds(onsets, turns))
    likely = np.clip(2 * np.percentile(chances, 25), *_LIKELY)  # Where all sound alike, none is a story.
    return {
        onsets[n]: max(phrases[onsets[n]], grade(float(chances[n]), is_story=bool(chances[n] >= likely)))
        for n in peaks(times_s, chances * is_open, least=float(likely) / 3, apart_s=apart_s)
    }


def _by_words(phrases: Mapping[Onset, float], sentences: Mapping[Onset, float]) -> dict[Onset, float]:
    """A pause inside a sentence stops no jump. Where words are missing for long, the pauses must serve."""
    known_s = sorted(onset.time_s for onset in sentences)

    def is_inside(time_s: float) -> bool:
        index = bisect_right(known_s, time_s)
        return index > 0 and time_s - known_s[index - 1] < 2 * FINE.range_s

    inside = {
        onset: min(sound, _CLAUSE * sound / _LONG_PAUSE, _CLAUSE)
        for onset, sound in phrases.items()
        if is_inside(onset.time_s)
    }
    # Among sentences that begin no story, a new voice or a long pause still makes the better stop.
    starts = {onset: max(words, phrases.get(onset, 0) * 0.6) for onset, words in sentences.items()}
    return {**phrases, **inside, **starts}


def _phrase_grades(onsets: Sequence[Onset], turns: Sequence[Turn]) -> dict[Onset, float]:
    # A brisk newsreader ends a sentence with a pause that would be a slow speaker's hesitation.
    sentence_s = np.clip(np.median([onset.pause_s for onset in onsets if onset.pause_s] or [0]), 0.3, 0.5)
    scale = (0.1, sentence_s - 0.001, 1.0, 3.0), (_BREATH, FINE.threshold, 0.35, _LONG_PAUSE)
    is_loud = [onset.music_s > onset.silence_s for onset in onsets]
    grades = {}
    for index, onset in enumerate(onsets):
        # A lone loud pause may be a word that went unheard. Several together have a bed under them.
        is_doubtful = is_loud[index] and sum(is_loud[max(index - 2, 0) : index + 3]) == 1
        pause_s = onset.silence_s if is_doubtful and not onset.follows_music else onset.pause_s
        grades[onset.time_s] = float(np.interp(pause_s, *scale))
    heard = set()
    for before, turn in pairwise(turns):
        heard.add(before.speaker)
        if turn.speaker != before.speaker:
            grades[turn.start_s] = grades[turn.start_s] / 10 + (
                _TURN if turn.speaker in heard else _NEW_VOICE
            )
    return {onset: grades[onset.time_s] for onset in onsets}


def _dips_s(times_s: Sequence[float], turns: Sequence[Turn], loudness_db: Floats) -> Iterator[float]:
    """Break up breathless speech, where a fine jump would otherwise land blindly at the end of its range."""
    for turn in turns:
        inside_s = times_s[bisect_right(times_s, turn.start_s) : bisect_left(times_s, turn.end_s)]
        for last_s, next_s in pairwise([turn.start_s, *inside_s, turn.end_s]):
            while next_s - last_s > FINE.range_s - 1:
                last_s = quietest_s(loudness_db, last_s + 5, last_s + FINE.range_s - 3)
                yield last_s


class _Places:
    """The points so far, and the means to move any time onto one of them."""

    def __init__(self, grades: dict[float, float], pauses: Sequence[Span], turns: Sequence[Turn]) -> None:
        self._grades, self._times_s, self._pauses, self._turns = grades, sorted(grades), pauses, turns

    def near_s(self, time_s: float, within_s: float, *, cost: float) -> float:
        """Return the best point nearby, where one at the edge loses `cost` of its salience."""
        times_s = self._times_s
        near_s = times_s[bisect_left(times_s, time_s - within_s) : bisect_right(times_s, time_s + within_s)]
        if near_s:
            return max(near_s, key=lambda s: self._grades[s] - cost * abs(s - time_s) / within_s)
        index = bisect_right(times_s, time_s)
        if self._is_speech(time_s):
            return times_s[index - 1] if index else 0.0
        return self._next_s(time_s) or time_s

    def chapter_s(self, listed_s: float) -> float:
        """Chapters are often put before a sting, or typed to the second."""
        next_s = None if self._is_speech(listed_s) else self._next_s(listed_s)
        if next_s and self._grades[next_s] >= FINE.threshold:
            return next_s
        return self.near_s(listed_s, _CHAPTER_SNAP_S, cost=0.7)

    def _next_s(self, time_s: float) -> float | None:
        index = bisect_left(self._times_s, time_s - EARLIEST_S)
        return next((s for s in self._times_s[index : index + 1] if s - time_s < FINE.range_s), None)

    def _is_speech(self, time_s: float) -> bool:
        return _covers(self._turns, time_s) and not _covers(self._pauses, time_s)


def _covers(spans: Sequence[Span] | Sequence[Turn], time_s: float) -> bool:
    index = bisect_right(spans, time_s, key=lambda span: span[0])
    return index > 0 and time_s < spans[index - 1].end_s


def _waypoints_s(
    grades: dict[float, float], places: _Places, duration_s: float, *, has_stories: bool
) -> Iterator[float]:
    """Share out each stretch that has no story in it, taking the best point near each even step."""
    stops_s = [0, *sorted(s for s, grade in grades.items() if grade >= COARSE.threshold), duration_s]
    stride_s = float(np.clip(duration_s / 5, *_STRIDES_S))
    # Where stories are known, they are left whole as far as the key's range allows.
    for start_s, end_s in pairwise(stops_s):
        is_last = end_s == duration_s
        longest_s = _LAST_STORY_S if is_last else COARSE.range_s
        if end_s - start_s <= (longest_s if has_stories else min(longest_s, 1.5 * stride_s)):
            continue
        # A stop strays by a quarter of a step at most, so a step grows by a half at most.
        widest_s = COARSE.range_s / 1.5 if has_stories and not is_last else stride_s
        steps = max(2, ceil((end_s - start_s) / widest_s - 0.01))
        step_s = (end_s - start_s) / steps
        for step in range(1, steps):
            if time_s := places.near_s(start_s + step * step_s, step_s / 4, cost=0.3):
                yield time_s
