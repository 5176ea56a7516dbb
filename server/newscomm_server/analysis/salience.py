"""Grades the places to land: fine jumps stop at sentences and turns, coarse jumps at likely stories."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from scipy import ndimage

from newscomm_server.analysis.stories import PRESENTER, Onset, find_stories
from newscomm_server.audio.frames import FRAMES_PER_S, seconds
from newscomm_server.audio.tape import Floats
from newscomm_shared.jumps import COARSE, FINE
from newscomm_shared.structure import Chapter, Point, Span, Turn

LEAD_S = 0.1  # A landing comes this long before the first syllable, or half the pause if that is less.

_BREATH, _LONG_PAUSE, _TURN, _NEW_VOICE, _OVERRULED, _CHAPTER = 0.02, 0.5, 0.5, 0.6, 0.68, 1.0

_EARLIEST_S = 0.4  # No landing is further ahead of its phrase.
_VERY_START_S = 3.0  # Anything earlier is the start of the recording.
_MUSIC_DB = 9  # A sting comes this close to the level of speech. A bed under speech does not.
_CHAPTER_SNAP_S = 2.0
_LAST_STORY_S = 120  # With more than this to go, a coarse jump stays in the recording.
_STRIDES_S = (20, _LAST_STORY_S / 1.25)


def grade_points(
    pauses: Sequence[Span], turns: Sequence[Turn], chapters: Sequence[Chapter], loudness_db: Floats
) -> tuple[Point, ...]:
    """Return the places to land. `loudness_db` is `voice_band_db` of the whole recording."""
    onsets = _onsets(pauses, turns, loudness_db)
    grades = _phrase_grades(onsets, turns)
    stories = {
        s: grade for s, grade in find_stories(onsets, turns).items() if s in grades and s > _VERY_START_S
    }
    chapters_s = [chapter.start_s for chapter in chapters if chapter.start_s > _VERY_START_S]
    # The publisher knows where the stories are, so guesses then no longer stop a coarse jump.
    grades |= dict.fromkeys(stories, _OVERRULED) if chapters_s else stories
    points = {_landing_s(onset, loudness_db): grades[onset.time_s] for onset in onsets}
    points |= dict.fromkeys(_dips_s(sorted(points), turns, loudness_db), _BREATH)
    places = _Places(points, pauses, turns)
    points |= dict.fromkeys(filter(None, map(places.chapter_s, chapters_s)), _CHAPTER)
    points |= dict.fromkeys(_waypoints_s(points, places, seconds(len(loudness_db))), COARSE.threshold)
    return tuple(Point(round(time_s, 3), round(points[time_s], 3)) for time_s in sorted(points))


def _frames(start_s: float, end_s: float) -> slice:
    return slice(max(round(start_s * FRAMES_PER_S), 0), round(end_s * FRAMES_PER_S))


def _onsets(pauses: Sequence[Span], turns: Sequence[Turn], loudness_db: Floats) -> list[Onset]:
    """Return the end of every pause and the start of every turn, in order."""
    if not turns:
        return []
    power = 10 ** (loudness_db / 10)
    speech = np.concatenate([power[_frames(turn.start_s, turn.end_s)] for turn in turns]).mean()
    lead_in = [Span(0, turns[0].start_s)] if turns[0].start_s > _VERY_START_S else []
    onsets = {turn.start_s: Onset(turn.start_s, 0) for turn in turns[1:]}
    for start_s, end_s in (*lead_in, *pauses):
        # Smoothing bridges the gaps between notes.
        loud = ndimage.uniform_filter1d(power[_frames(start_s, end_s)], 15) > speech / 10 ** (_MUSIC_DB / 10)
        onsets[end_s] = Onset(end_s, end_s - start_s, seconds(loud.sum()))
    return sorted(onsets.values())


def _phrase_grades(onsets: Sequence[Onset], turns: Sequence[Turn]) -> dict[float, float]:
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
    return grades


def _landing_s(onset: Onset, loudness_db: Floats) -> float:
    if not onset.pause_s:  # One voice ran into the next.
        return _quietest_s(loudness_db, onset.time_s - 0.3, onset.time_s + 0.1)
    usual_s = onset.time_s - min(LEAD_S, onset.pause_s / 2)
    # If the sound has begun by then, the first syllable was heard late.
    quiet_s = _quietest_s(loudness_db, onset.time_s - min(onset.pause_s, _EARLIEST_S), usual_s + 0.01)
    usual_db, quiet_db = (loudness_db[_frames(s - 0.02, s + 0.02)].mean() for s in (usual_s, quiet_s))
    voice_db = loudness_db[_frames(onset.time_s, onset.time_s + 0.5)].max()
    return quiet_s if usual_db > max(quiet_db + 4, voice_db - 22) else usual_s


def _quietest_s(loudness_db: Floats, start_s: float, end_s: float) -> float:
    """Where speech has no pause, its deepest dip is the likeliest gap between words."""
    frames = _frames(start_s, end_s)
    return seconds(frames.start + ndimage.uniform_filter1d(loudness_db[frames], 7).argmin())


def _dips_s(times_s: Sequence[float], turns: Sequence[Turn], loudness_db: Floats) -> Iterator[float]:
    """Break up breathless speech, where a fine jump would otherwise land blindly at the end of its range."""
    for turn in turns:
        inside_s = times_s[bisect_right(times_s, turn.start_s) : bisect_left(times_s, turn.end_s)]
        for last_s, next_s in pairwise([turn.start_s, *inside_s, turn.end_s]):
            while next_s - last_s > FINE.range_s - 1:
                last_s = _quietest_s(loudness_db, last_s + 5, last_s + FINE.range_s - 3)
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
        index = bisect_left(self._times_s, time_s - _EARLIEST_S)
        return next((s for s in self._times_s[index : index + 1] if s - time_s < FINE.range_s), None)

    def _is_speech(self, time_s: float) -> bool:
        return _covers(self._turns, time_s) and not _covers(self._pauses, time_s)


def _covers(spans: Sequence[Span] | Sequence[Turn], time_s: float) -> bool:
    index = bisect_right(spans, time_s, key=lambda span: span[0])
    return index > 0 and time_s < spans[index - 1].end_s


def _waypoints_s(grades: dict[float, float], places: _Places, duration_s: float) -> Iterator[float]:
    """Share out each stretch that has no story in it, taking the best point near each even step."""
    stops_s = [0, *sorted(s for s, grade in grades.items() if grade >= COARSE.threshold), duration_s]
    stride_s = float(np.clip(duration_s / 5, *_STRIDES_S))
    # Where stories are known, they are left whole as far as the key's range allows.
    has_stories = sum(grade >= PRESENTER for grade in grades.values()) >= 2 or _CHAPTER in grades.values()
    for start_s, end_s in pairwise(stops_s):
        longest_s = _LAST_STORY_S if end_s == duration_s else COARSE.range_s
        if end_s - start_s <= (longest_s if has_stories else min(longest_s, 1.5 * stride_s)):
            continue
        # A stop strays by a quarter of a step at most, so a step grows by a half at most.
        steps = max(2, ceil((end_s - start_s) / stride_s - 0.01))
        step_s = (end_s - start_s) / steps
        for step in range(1, steps):
            if time_s := places.near_s(start_s + step * step_s, step_s / 4, cost=0.3):
                yield time_s
