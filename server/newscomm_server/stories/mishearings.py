"""Whisper writes the same English words in two ways when two voices say them. This undoes that."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from newscomm_server.stories.entailment import is_known
from newscomm_server.stories.terms import COMMON, sound, words

_WORD_AND_GAP = re.compile(r"(\W*\w(?:[\w']|\.(?=[\w']))*)([^\w\s]*\s*)")
_MOST_WORDS = 5
_SPLITS = (1, 1), (1, 2), (2, 1), (1, 3), (3, 1)
_LIKE_CONSONANTS, _LIKE_SPELLING = 0.8, 0.55
# The consonants that are taken for one another. An r or w after a vowel only colours it.
_CONSONANTS = (
    ("(?<=[aeiouy])(?:r+|w|gh)(?![aeiouy])", ""),
    ("ph|v", "f"),
    ("[cs]h|j|t(?=io)", "J"),
    ("c(?=[eiy])|z", "s"),
    ("x", "ks"),
    ("[cgq]", "k"),
    ("b", "p"),
    ("d", "t"),
    (r"(.)\1+", r"\1"),
    ("[aeiouyhw ]", ""),
)
_OPPOSING = ("a", "anti", "de", "dis", "ex", "il", "im", "in", "ir", "mis", "non", "re", "un")


def mended(story: str, heard: str, is_weighty: Callable[[str], bool]) -> str:
    """Line the texts up, and where the story was only misheard, give it the words that were heard."""
    (new, gaps), (old, _) = (zip(*_WORD_AND_GAP.findall(text), strict=True) for text in (story, heard))
    steps = SequenceMatcher(None, [*map(str.lower, new)], [*map(str.lower, old)], autojunk=False)
    parts = []
    for kind, first, stop, old_first, old_stop in steps.get_opcodes():
        come, gone = new[first:stop], old[old_first:old_stop]
        # Words that both texts have are two things, which may have changed places.
        is_swap = set(come) <= set(old) and set(gone) <= set(new)
        is_slight = kind == "replace" and max(len(come), len(gone)) <= _MOST_WORDS and not is_swap
        if is_slight and not any(map(is_weighty, come + gone)) and _match(come, gone):
            parts += [" ".join(gone), gaps[stop - 1]]
        else:
            parts += [new[n] + gaps[n] for n in range(first, stop)]
    return "".join(parts)


def are_one(first: str, second: str) -> bool:
    """Pollard and Palad are one word, heard twice. Iran and Iraq, or hired and fired, are two."""
    ours, theirs = words(first.lower()), words(second.lower())
    if "".join(ours) == "".join(theirs):
        return True
    if _opposes(ours, theirs) or _opposes(theirs, ours):
        return False
    counts = [sum(one not in COMMON for one in said) for said in (ours, theirs)]
    if all(map(is_known, ours + theirs)) and (counts[0] == counts[1] or 0 in counts):
        return False
    a, b = _consonants(ours), _consonants(theirs)
    is_spelt_alike = _likeness(sound("".join(ours)), sound("".join(theirs))) >= _LIKE_SPELLING
    return is_spelt_alike and abs(len(a) - len(b)) < 2 and _likeness(a, b) >= _LIKE_CONSONANTS


def _match(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Word by word, so that a misheard name cannot carry a changed word with it."""
    if not (ours and theirs):
        return not (ours or theirs)
    return any(
        are_one(" ".join(ours[:m]), " ".join(theirs[:n])) and _match(ours[m:], theirs[n:]) for m, n in _SPLITS
    )


def _opposes(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    return any(prefix + one in ours for prefix in _OPPOSING for one in theirs if len(one) > 2)


def _consonants(said: Sequence[str]) -> str:
    text = " ".join(said)
    for spellings, one in _CONSONANTS:
        text = re.sub(spellings, one, text)
    return text


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio()
