"""How far two stories use the same words and names, above all where they begin."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import filterfalse, pairwise
from math import hypot
from typing import NamedTuple

from newscomm_server.stories.routines import is_credit
from newscomm_server.stories.terms import COMMON, stem, words
from newscomm_server.words.matching import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_READ = 3000  # Characters. A long treatment has said by then what it is about.
_HALVED_AFTER = 60  # Words.
_FULL_SENTENCE = 60  # Characters. Shorter ones are often idents and credits, whose names say nothing.


class Overlap(NamedTuple):
    """Each is from 0 to 1."""

    words: float
    names: float


class _Terms(NamedTuple):
    words: dict[str, float]
    names: set[str]


def overlap(text: str, other_text: str) -> Overlap:
    one, other = _terms(text[:_READ]), _terms(other_text[:_READ])
    shared = _cosine(one.words, other.words)
    if not (names := one.names | other.names):
        return Overlap(
            shared, shared
        )  # With no capitals to go by, as in many scripts, any word may be a name.
    named = ({name: terms.words[name] for name in names & terms.words.keys()} for terms in (one, other))
    return Overlap(shared, _cosine(*named))


@lru_cache(maxsize=1000)
def _terms(text: str) -> _Terms:
    squares = defaultdict[str, float](float)
    names, place = set(), 0.0
    for sentence in filterfalse(is_credit, text.splitlines()):
        fullness = min(len(sentence) / _FULL_SENTENCE, 1)
        for n, word in enumerate(_paired(words(sentence))):
            place += fullness**2
            if word.lower() in COMMON:
                continue
            # Long words are the rare ones.
            squares[stem(word)] += (fullness * min(len(word), 8) / (1 + place / _HALVED_AFTER)) ** 2
            if n and word[0].isupper():
                names.add(stem(word))
    weights = {term: square**0.5 for term, square in squares.items()}
    return _Terms(weights, names)


def _paired(said: list[str]) -> list[str]:
    """In a script without spaces, one letter is too common to count."""
    return [last + one if _UNSPACED.match(one) else one for last, one in pairwise(["", *said])]


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    product = sum(one[term] * other[term] for term in one.keys() & other.keys())
    return product and product / hypot(*one.values()) / hypot(*other.values())
