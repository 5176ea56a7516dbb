"""Where stories begin, judged by who speaks when, and by the music and silence between."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, takewhile, zip_longest
from math import ceil
from typing import NamedTuple

import numpy as np

from newscomm_shared.structure import Turn

STING, PRESENTER, BREAK, NEXT_ITEM = 0.9, 0.85, 0.8, 0.75

_SHORTEST_STORY_S = 6.0
_INTRODUCTION_S = 5.5  # A presenter's shorter turns are questions.
_LONG_ITEM_S = (20.0, 35.0)
_LONGEST_READ_S = 120.0  # A longer turn is a talk, not a run of items.
_SCENE_S, _INTERLUDE_S = 3.0, 5.0
_LARGEST_PANEL = 4  # So few voices are talking to each other, and one of them is in the chair.
_SHIFT_S = 1200  # Presenters are found afresh this often, since one file may hold several programmes.


class Onset(NamedTuple):
    """The first sound of a phrase, the length of the pause before it, and how much of that is loud."""

    time_s: float
    pause_s: float
    music_s: float = 0

    @property
    def silence_s(self) -> float:
        return self.pause_s - self.music_s

    @property
    def follows_music(self) -> bool:
        """A shorter sound is a cough, a missed word, or the bed between two sentences."""
        return self.pause_s >= 1.45 and self.music_s >= 0.9


def find_stories(onsets: Sequence[Onset], turns: Sequence[Turn]) -> dict[float, float]:
    """Return the salience of each likely start, by its time. Of two close together, the surer stays."""
    turns = _joined(turns)
    if not turns:
        return {}
    presenting = _presenting(turns)
    returns_s = list(_returns_s(turns, presenting))
    is_news = len(returns_s) >= 2  # Even an interview has one return, to say goodbye.
    guesses = [
        *((time_s, STING) for time_s in _after_music_s(onsets, turns, presenting, is_news=is_news)),
        *((time_s, PRESENTER) for time_s in returns_s),
        *((time_s, BREAK) for time_s in _after_silence_s(onsets, turns, presenting, is_news=is_news)),
    ]
    stories: dict[float, float] = {}
    for time_s, grade in sorted(guesses):
        last_s = next(reversed(stories), None)
        if last_s is None or time_s - last_s >= _SHORTEST_STORY_S:
            stories[time_s] = grade
        elif grade > stories[last_s]:
            del stories[last_s]
            stories[time_s] = grade
    if is_news:
        reads = [turn for turn, presents in zip(turns, presenting, strict=True) if presents]
        stories |= dict.fromkeys(_next_items_s(onsets, reads, list(stories)), NEXT_ITEM)
    return stories


def _joined(turns: Sequence[Turn]) -> list[Turn]:
    """Make one turn of all that a voice says before another speaks."""
    groups = [list(group) for _, group in groupby(turns, lambda turn: turn.speaker)]
    return [group[0]._replace(end_s=group[-1].end_s) for group in groups]


def _is_long(turn: Turn) -> bool:
    return turn.end_s - turn.start_s >= _INTRODUCTION_S


def _voices(turns: Sequence[Turn]) -> set[str]:
    return {turn.speaker for turn in turns}


def _presenting(turns: Sequence[Turn]) -> list[bool]:
    """Return whether each turn is a presenter's."""
    shift_s = turns[-1].end_s / ceil(turns[-1].end_s / _SHIFT_S)
    flags = []
    for _, group in groupby(turns, lambda turn: turn.start_s // shift_s):
        shift = list(group)
        presenters = _presenters(shift)
        flags += [turn.speaker in presenters for turn in shift]
    return flags


def _presenters(turns: Sequence[Turn]) -> set[str]:
    """Return the one or two voices who keep coming back, and who introduce everybody else."""
    # A voice enters when it takes the floor afresh, and is not a clip inside somebody's report.
    entries = [
        {turns[index - 1].speaker, turn.speaker}
        for index, turn in enumerate(turns)
        if index
        and _is_long(turn)
        and turn.speaker not in _voices(turns[max(index - 2, 0) : index])
        and turns[index - 1].speaker not in _voices(turns[index + 1 : index + 2])
    ]
    minutes = Counter(who for who, _ in dict.fromkeys((turn.speaker, turn.start_s // 60) for turn in turns))
    opener = next(filter(_is_long, turns), turns[0]).speaker

    def fit(team: set[str]) -> float:
        explained = sum(bool(team & voices) for voices in entries)
        return explained + (opener in team) + sum(minutes[who] for who in team) / len(team) / 2

    regulars = [who for who, _ in minutes.most_common(8)]
    alone = max(({who} for who in regulars), key=fit)
    pairs = (set(pair) for pair in combinations([who for who in regulars if minutes[who] > 1], 2))
    pair = max(pairs, key=fit, default=alone)
    is_panel = len(_voices(list(filter(_is_long, turns)))) <= _LARGEST_PANEL
    return pair if not is_panel and fit(pair) - fit(alone) > max(1.2, len(entries) / 6) else alone


def _returns_s(turns: Sequence[Turn], presenting: Sequence[bool]) -> Iterator[float]:
    """A presenter's long turn starts a story, unless it is a question to the guest who just spoke."""
    for index in range(1, len(turns)):
        answers = takewhile(lambda later: not presenting[later], range(index + 1, min(index + 4, len(turns))))
        goes_on = any(turns[later].speaker == turns[index - 1].speaker for later in answers)
        if presenting[index] and _is_long(turns[index]) and (presenting[index - 1] or not goes_on):
            yield turns[index].start_s


def _turn_at(turns: Sequence[Turn], time_s: float) -> int:
    return max(bisect_right(turns, time_s, key=lambda turn: turn.start_s) - 1, 0)


def _after_music_s(
    onsets: Sequence[Onset], turns: Sequence[Turn], presenting: Sequence[bool], *, is_news: bool
) -> Iterator[float]:
    """A short sound before a guest speaks is the scene of a report, or laughter, rather than a sting."""
    for onset, following in zip_longest(onsets, onsets[1:]):
        is_sung = (
            following and following.follows_music and following.time_s - following.pause_s < onset.time_s + 1
        )
        if onset.follows_music and not is_sung:
            index = _turn_at(turns, onset.time_s)
            holds_floor = turns[index].end_s - onset.time_s >= _INTRODUCTION_S / 2
            is_scene = is_news and not presenting[index] and onset.music_s < _SCENE_S
            if onset.music_s >= _INTERLUDE_S or (holds_floor and not is_scene):
                yield onset.time_s


def _after_silence_s(
    onsets: Sequence[Onset], turns: Sequence[Turn], presenting: Sequence[bool], *, is_news: bool
) -> Iterator[float]:
    """Yield the ends of silences that stand well clear of this recording's pauses between sentences."""
    silences = [onset for onset in onsets if onset.pause_s > 2 * onset.music_s]
    if not silences:
        return
    long_s = max(1.0, 2.2 * float(np.percentile([onset.pause_s for onset in silences], 75)))
    breaks = [
        onset
        for onset in silences
        if onset.pause_s >= long_s and (not is_news or presenting[_turn_at(turns, onset.time_s)])
    ]
    # A bulletin's items are short. In a long reading, only the longest of nearby pauses counts.
    apart_s = 0 if is_news else np.clip(turns[-1].end_s / 25, _SHORTEST_STORY_S, 45)
    for onset in breaks:
        nearby = _between(breaks, onset.time_s - apart_s, onset.time_s + apart_s)
        if all(other.pause_s <= onset.pause_s for other in nearby):
            yield onset.time_s


def _between(onsets: Sequence[Onset], start_s: float, end_s: float) -> Sequence[Onset]:
    return onsets[bisect_left(onsets, (start_s,)) : bisect_left(onsets, (end_s,))]


def _next_items_s(
    onsets: Sequence[Onset], reads: Sequence[Turn], known_s: Sequence[float]
) -> Iterator[float]:
    """A presenter who reads for longer than one item has begun another, most likely at the longest pause."""

    def split(start_s: float, end_s: float) -> Iterator[float]:
        inside = _between(onsets, start_s + item_s / 3, end_s - item_s / 3)
        if inside and item_s < end_s - start_s < _LONGEST_READ_S:
            longest = max(inside, key=lambda onset: onset.silence_s)
            if longest.silence_s >= usual_s:
                yield longest.time_s
                yield from split(start_s, longest.time_s - longest.pause_s)
                yield from split(longest.time_s, end_s)

    lengths_s = [read.end_s - read.start_s for read in reads if _is_long(read)]
    item_s = float(np.clip(1.5 * np.percentile(lengths_s, 35), *_LONG_ITEM_S))
    pauses_s = [
        onset.silence_s for read in reads for onset in _between(onsets, read.start_s + 0.01, read.end_s)
    ]
    usual_s = np.percentile(pauses_s or [0], 60)
    for read in reads:
        starts_s = [
            read.start_s,
            *known_s[bisect_right(known_s, read.start_s) : bisect_left(known_s, read.end_s)],
        ]
        for start_s, end_s in zip(starts_s, [*starts_s[1:], read.end_s], strict=True):
            before = _between(onsets, end_s, end_s + 0.01)
            yield from split(start_s, end_s - (before[0].pause_s if before else 0))
