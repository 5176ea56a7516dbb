"""Words with their times, gathered into sentences."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from newscomm_server.words.stops import ends_sentence
from newscomm_shared.structure import Turn, holding_the_floor
from newscomm_shared.terminal import harmless

_LONGEST_SENTENCE_S, _BREAK_S = 25.0, 2.0


class Word(NamedTuple):
    start_s: float
    end_s: float
    text: str  # With its punctuation, and the space before it if its language has one.
    language: str


class Occurrence(NamedTuple):
    start_s: float
    end_s: float
    word: str  # As it was asked for.
    heard: str


class Sentence(NamedTuple):
    start_s: float
    end_s: float
    speaker: str
    text: str


def sentences(words: Iterable[Word], turns: Sequence[Turn]) -> Iterator[tuple[Sentence, list[Word]]]:
    """A sentence ends at a full stop, a new speaker or a long pause, or when it is too long to read."""
    floor, said = holding_the_floor(turns), list(words)

    def speaker(word: Word) -> str:
        index = bisect_right(floor, max(word.end_s - 0.1, word.start_s), key=lambda turn: turn.start_s)
        return floor[max(index - 1, 0)].speaker if floor else ""

    def begins(index: int) -> bool:
        last, word = said[index - 1], said[index]
        return (
            ends_sentence(said[index - 2].text if index > 1 else "", last.text, word.text)
            or word.start_s - last.end_s > _BREAK_S
            or speaker(word) != speaker(last)
        )

    for first, stop in pairwise([0, *filter(begins, range(1, len(said))), len(said)] if said else []):
        for run in _readable(said[first:stop]):
            yield as_sentence(run, speaker(run[len(run) // 2])), run


def as_sentence(run: Sequence[Word], speaker: str) -> Sentence:
    text = " ".join("".join(word.text for word in run).split())
    return Sentence(run[0].start_s, run[-1].end_s, speaker, text)


def _readable(run: list[Word]) -> Iterator[list[Word]]:
    """Cut what is too long at its longest pauses, where the stops were likeliest to be."""
    first = 0
    while first < len(run) - 1 and run[-1].end_s - run[first].start_s > _LONGEST_SENTENCE_S:
        limit_s = run[first].start_s + _LONGEST_SENTENCE_S
        within = range(first + 1, len(run))[
            : bisect_right(run, limit_s, first, key=itemgetter(1)) - first + 1
        ]
        cut = max(within, key=lambda n: (run[n].start_s - run[n - 1].end_s, n))
        yield run[first:cut]
        first = cut
    yield run[first:]


def speaker_name(speaker: str) -> str:
    return f"Voice {speaker.removeprefix('S')}".strip()


def webvtt(transcript: Iterable[Sentence]) -> str:
    cues = (
        f"{_stamp(start_s)} --> {_stamp(max(end_s, start_s + 0.01))}\n"
        f"<v {speaker_name(speaker)}>{escape(harmless(text), quote=False)}\n"
        for start_s, end_s, speaker, text in transcript
    )
    return "\n".join(["WEBVTT\n", *cues])


def _stamp(time_s: float) -> str:
    minutes, ms = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"
