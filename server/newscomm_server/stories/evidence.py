"""The numbers that the story models weigh. Every array has a row for each sentence."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit

from newscomm_server.analysis.learned import shifted
from newscomm_server.audio.frames import unit
from newscomm_server.stories.meaning import REACH, Meanings
from newscomm_server.words.stops import CLOSERS, has_stop
from newscomm_server.words.transcript import Sentence

_NEARBY = 81  # Sentences, which say what is usual in this part of the recording.
_SIDES = (1, 2, 3, 5, 10, 20)
_FADING = (1, 1, 0.8, 0.6, 0.4, 0.2)
# How far the words of some sentences are echoed in others. Both are ranges, and the cut is before 0.
_ECHOES = [
    *(((0, 1), others) for others in [(-1, 0), (-3, 0), (-8, 0), (1, 2), (1, 4), (1, 9)]),
    *(((-1, 0), others) for others in [(0, 1), (0, 3), (0, 8), (-4, -1)]),
    *(((1, 2), others) for others in [(-4, 0), (0, 1)]),
    *[((0, 2), (-4, 0)), ((0, 4), (-5, 0)), ((-3, 0), (0, 5))],
]


class Evidence(NamedTuple):
    """What a linear model is given: a few measures, and many columns straight from the encoder."""

    measures: np.ndarray
    encoded: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return np.hstack([self.measures, self.encoded], dtype=np.float32)

    def only(self, rows: np.ndarray | slice) -> Evidence:
        return Evidence(self.measures[rows], self.encoded[rows])


class Clues:
    def __init__(self, sentences: Sequence[Sentence], meanings: Meanings) -> None:
        self._sentences, self._meanings = sentences, meanings
        self._lengths = meanings.lengths[:, None] + 1.0
        # "Yeah" has a topic too, but it should count for little.
        self._say = np.minimum(self._lengths / 15, 1).astype(np.float32)
        usual = _usual(meanings.topics)
        self._topics = meanings.topics * self._say, (meanings.topics - usual) * self._say
        plain, relative = _likeness(self._topics[0]), _likeness(unit(self._topics[1]) * self._say)
        self._echoes, self._form = _echoes(meanings), _form(sentences, self._lengths[:, 0])
        cohesion = np.column_stack([plain[:, 0], plain[:, 15], self._echoes[:, 1], self._form[:, :2]])
        self._setting = np.column_stack([_usual(cohesion), np.linalg.norm(usual, axis=1)])
        self._far = plain[:, 15:]
        self._measures = np.hstack([plain, relative, self._echoes, self._form, self._setting])

    def of_style(self) -> Evidence:
        """For telling scripted items from talk, and long reports from short items."""
        return Evidence(self._setting, _usual(self._meanings.manners))

    def of_script(self) -> Evidence:
        manners = self._meanings.manners
        return Evidence(self._measures, np.hstack([shifted(manners, by) for by in (-1, 0, 1)]))

    def of_talk(self) -> Evidence:
        """Talk turns slowly, so the manner of several sentences on each side is summed."""
        manners, openings = (one - _usual(one) for one in (self._meanings.manners, self._meanings.openings))
        before, after = (
            np.sum(
                [
                    weight / 2 * shifted(manners * self._say, by)
                    for by, weight in zip(side, _FADING, strict=True)
                ],
                axis=0,
            )
            for side in (range(-1, -7, -1), range(6))
        )
        pairs = list(pairwise([self._sentences[0], *self._sentences]))
        changes = np.array([a.speaker != b.speaker for a, b in pairs])
        gaps = np.log(np.clip([b.start_s - a.end_s for a, b in pairs], 0, 3) + 0.2)
        turns = [*(shifted(changes, by) for by in (-1, 0, 1)), gaps - _usual(gaps)]
        return Evidence(
            np.column_stack([self._measures, *turns]), np.hstack([manners, openings, before, after])
        )

    def in_context(self, odds: np.ndarray, report_odds: np.ndarray) -> np.ndarray:
        """For a second look at each cut, given the first look at all: it compares whole likely stories."""
        chances = expit(odds)
        columns = [odds, odds.clip(-2, 2), report_odds.clip(-3, 3), _usual(odds), _usual(chances)]
        columns += [shifted(odds, by).clip(-3, 5) for by in (-2, -1, 1, 2)]
        columns += [(shifted(odds, by) - odds).clip(0) for by in (-1, 1)]
        for topics in self._topics:
            before, after = _stories_around(topics, chances)
            columns += [_cosine(before, after), _cosine(before, topics), _cosine(shifted(topics, -1), after)]
        for length in np.log1p(_stories_around(self._lengths, chances)):
            columns += [length, length.clip(max=3.5), length.clip(max=4.5)]
        return np.column_stack([*columns, self._setting, self._form, self._echoes, self._far])


def _usual(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= _NEARBY // 2:
        return np.broadcast_to(rows.mean(axis=0), rows.shape)
    return np.asarray(ndimage.uniform_filter1d(rows, _NEARBY, axis=0))


def _cosine(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray((unit(one) * unit(other)).sum(axis=1))


def _summed(rows: np.ndarray, first: int, stop: int) -> np.ndarray:
    """Sum a range of rows around each row."""
    running, here = np.insert(rows, 0, 0, axis=0).cumsum(axis=0), np.arange(len(rows))
    return np.asarray(running[(here + stop).clip(0, len(rows))] - running[(here + first).clip(0, len(rows))])


def _likeness(topics: np.ndarray) -> np.ndarray:
    """Compare the two sides of each cut with each other, and with the two sentences at the cut."""
    last, columns = _summed(topics, -1, 0), []
    for side in _SIDES:
        before, after = _summed(topics, -side, 0), _summed(topics, 0, side)
        pairs = (before, after), (before, topics), (after, last)
        own_sides = (shifted(after, 1), topics), (shifted(before, -1), last)
        columns += [_cosine(*pair) for pair in (*pairs, *own_sides)]
    return np.column_stack(columns)


def _echoes(meanings: Meanings) -> np.ndarray:
    """A story's first sentence brings names that recur after it and not before."""
    weights, echoes = np.concatenate(meanings.weights), np.concatenate(meanings.echoes)
    count = len(meanings.lengths)
    owners = np.repeat(np.arange(count), meanings.lengths)
    columns = []
    for own, (first, stop) in _ECHOES:
        echoed = np.zeros(count)
        for by in range(*own):
            best = echoes[:, REACH + first - by : REACH + stop - by].max(axis=1)
            echoed += _summed(np.bincount(owners, weights * best, count), by, by + 1)
        columns.append(echoed / (_summed(np.bincount(owners, weights, count), *own) + 1))
    return np.column_stack(columns)


def _form(sentences: Sequence[Sentence], lengths: np.ndarray) -> np.ndarray:
    texts, here = [one.text for one in sentences], np.arange(len(sentences))
    length = np.log(lengths)
    asks = np.array([text.rstrip(CLOSERS).endswith(("?", "\uff1f", "\u061f")) for text in texts])
    relative = length - _usual(length)
    return np.column_stack(
        [
            length,
            asks,
            *(shifted(one, by) for one in (relative, asks) for by in (-1, 1)),
            [text[:1].islower() for text in texts],
            [False, *(not has_stop(text) for text in texts[:-1])],
            here == 0,
            np.log1p(here.clip(max=8)),
            np.log1p(here[::-1].clip(max=8)),
        ]
    )


def _stories_around(rows: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Sum the rows before each cut and those from it on, each by its chance of being in the same story."""
    before, after = np.zeros_like(rows), rows.copy()
    for index in range(1, len(rows)):
        before[index] = rows[index - 1] + (1 - chances[index - 1]) * before[index - 1]
        after[-index - 1] += (1 - chances[-index]) * after[-index]
    return np.array([before, after])
