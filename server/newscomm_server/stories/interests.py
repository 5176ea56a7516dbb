"""Which stories are about an interest, in any language, whether or not they name it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from newscomm_server.audio.frames import unit
from newscomm_server.stories import meaning
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span

# Both are set by `benchmarks.interests`, on its tuning half.
AKIN = 0.33  # A story whose subject is less like the interest is not read. That spares 99 in 100.
SURE = 1.0
_FRAME = "news about"  # The encoder knows sentences better than lone words.
_FULL_SENTENCE = 12  # Tokens. A shorter one is like too many things.
_OPENING_S = 60  # A matter that comes up this early is the story's own.
_TOPICS = """politics business science health technology sports travel crime war culture family food history
law money people government weather work art countries news"""
_ORDINARY = (
    "The president met lawmakers on Tuesday to discuss the bill.",
    "Officials said that several people had been killed.",
    "Police arrested dozens of people in the capital.",
    "The company announced the change in a statement.",
    "Health officials urged people to take care.",
    "The two governments have not reached an agreement.",
    "Our correspondent has more on that story.",
    "So I think that is a really good way to do it.",
    "You can use this tool to build your own website.",
    "A court ruled against him last week.",
    "The army said that it was ready to respond.",
    "We talked about that on the show a while ago.",
)


class Told(NamedTuple):
    """A story, or a chapter of long talk."""

    span: Span
    subject: np.ndarray


class _Interest(NamedTuple):
    subject: np.ndarray
    tokens: np.ndarray
    commonness: float  # How like it is to just anything. A president's name is like most of the news.


def akin(stories: Sequence[Told], interests: Sequence[str]) -> Iterator[tuple[str, Told]]:
    """Yield the pairs that are worth reading. This is the quick part."""
    if stories:
        subjects = np.array([_understood(interest).subject for interest in interests])
        for one, story in np.argwhere(subjects @ np.array([story.subject for story in stories]).T > AKIN):
            yield interests[one], stories[story]


def by_meaning(
    pairs: Sequence[tuple[str, Told]],
    sentences: Sequence[Sentence],
    by_word: Mapping[str, Sequence[Span]],
    heartbeat: Callable[[], object] = lambda: None,
) -> Iterator[tuple[str, Span, float]]:
    """Yield where each matter begins and how surely it is there, except in stories that say the word."""

    @lru_cache(2000)
    def states(text: str) -> np.ndarray:
        heartbeat()
        return meaning.token_states(text)

    for name, story in sorted(pairs, key=lambda pair: pair[1].span):
        said = [one for one in sentences if _lies_in(story.span, one.start_s, one.end_s)]
        if not said or any(_lies_in(story.span, *word) for word in by_word.get(name, ())):
            continue
        interest, read = _understood(name), [states(one.text) for one in said]
        likeness = np.array(
            [
                unit(one.mean(axis=0)) @ interest.subject * min((len(one) - 2) / _FULL_SENTENCE, 1)
                for one in read
            ]
        )
        best = np.argsort(-likeness)[:2]
        # A like subject is not enough: each part of the interest needs a word that stands for it.
        tokens = unit(np.vstack([read[index][1:-1] for index in best]))
        echo = (interest.tokens @ tokens.T).max(axis=1, initial=0).mean()
        first = said[_beginning(likeness)]
        start_s = story.span.start_s if first.start_s - story.span.start_s < _OPENING_S else first.start_s
        sureness = story.subject @ interest.subject - interest.commonness + echo
        yield name, Span(start_s, said[best[0]].end_s), float(sureness)


def _beginning(likeness: np.ndarray) -> int:
    """Return the first sentence that is plainly on the matter, or the start of the run that leads to it."""
    first = int(np.argmax(likeness >= 0.8 * likeness.max()))
    while first and likeness[first - 1] >= 0.4 * likeness.max():
        first -= 1
    return first


def _lies_in(span: Span, start_s: float, end_s: float) -> bool:
    """By its middle, since a first word may be timed a little before its story's start."""
    return span.start_s <= (start_s + end_s) / 2 < span.end_s


@lru_cache(4000)
def _understood(interest: str) -> _Interest:
    states, (frame, ordinary) = meaning.token_states(f"{_FRAME} {interest.strip('*')}"), _background()
    whole = unit(states.mean(axis=0))
    subject = unit(whole - (whole @ frame) * frame)
    return _Interest(subject, unit(states[1 + len(_FRAME.split()) : -1]), float(subject @ ordinary))


@cache
def _background() -> tuple[np.ndarray, np.ndarray]:
    """Return what all interests have in common, and what all talk has."""
    framed = [f"{_FRAME} {topic}" for topic in _TOPICS.split()]
    return unit(meaning.read(framed).topics.mean(axis=0)), unit(meaning.read(_ORDINARY).topics.mean(axis=0))
