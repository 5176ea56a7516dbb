"""Words with their times, gathered into sentences."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from newscomm_shared.structure import Turn, holding_the_floor
from newscomm_shared.terminal import harmless

_LONGEST_SENTENCE_S, _BREAK_S = 20.0, 2.0
_STOPS = (".", "?", "!", "\u3002", "\uff1f", "\uff01", "\u061f", "\u0964")
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Prof.")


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
    floor = holding_the_floor(turns)

    def speaker(word: Word) -> str:
        index = bisect_right(floor, word.end_s - 0.1, key=lambda turn: turn.start_s)
        return floor[max(index - 1, 0)].speaker if floor else ""

    def gathered(run: list[Word]) -> tuple[Sentence, list[Word]]:
        text = " ".join("".join(word.text for word in run).split())
        return Sentence(run[0].start_s, run[-1].end_s, speaker(run[0]), text), run

    run: list[Word] = []
    for word in words:
        if run and (
            _is_last(run[-1].text)
            or speaker(word) != speaker(run[0])
            or word.start_s - run[-1].end_s > _BREAK_S
            or word.end_s - run[0].start_s > _LONGEST_SENTENCE_S
        ):
            yield gathered(run)
            run = []
        run.append(word)
    if run:
        yield gathered(run)


def _is_last(text: str) -> bool:
    text = text.strip(' "\u201d')
    return text.endswith(_STOPS) and text not in _TITLES and text[-3:-2] != "."  # As in U.S.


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
