"""How closely a few typed words name a title."""

import re
from collections.abc import Iterable
from enum import IntEnum

from newscomm_server import titles

MOST_WORDS = 30
_WORD = re.compile(r"\d+|[^\W\d_]+")


class Closeness(IntEnum):
    NONE = 0
    WITHIN_WORDS = 1
    ALL_WORDS = 2
    PHRASE = 3
    WHOLE = 4


def folded(text: str) -> str:
    """Return its words without case, accents or leading zeros, with a space on both sides of each."""
    words = _WORD.findall(titles.folded(text))
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def needles(wanted: str) -> list[str]:
    """Return what folded text must hold. A number is matched whole, since episode 7 is not episode 70."""
    return [f" {word} " if word.isdigit() else word for word in folded(wanted).split()[:MOST_WORDS]]


def closest[T](wanted: str, titled: Iterable[tuple[T, str, str]]) -> tuple[Closeness, list[T]]:
    """Return the things that are named best. Each comes with the folded words of its source and its title."""
    phrase, parts = folded(wanted), needles(wanted)
    best, found = Closeness.NONE, list[T]()
    for thing, source, title in titled:
        full = source + title[1:]
        if not parts or not all(part in full for part in parts):
            continue
        if phrase in (title, full):
            closeness = Closeness.WHOLE
        elif phrase in full:
            closeness = Closeness.PHRASE
        else:
            is_whole = all(f" {word} " in full for word in phrase.split())
            closeness = Closeness.ALL_WORDS if is_whole else Closeness.WITHIN_WORDS
        if closeness > best:
            best, found = closeness, []
        if closeness == best:
            found.append(thing)
    return best, found
