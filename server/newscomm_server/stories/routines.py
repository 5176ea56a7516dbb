"""What is alike in every bulletin and is no event: idents, sign-offs, the weather, the markets."""

import re
from functools import cache
from pathlib import Path

import numpy as np

MEANINGS = Path(__file__).with_name("routines.npz")  # Written by training/routines.py.
_IDENT, _ITEM = 0.55, 0.58
_LONGEST_IDENT = 24  # In tokens.
_CREDIT = re.compile(
    r"\bI['\u2019]m [A-Z]|\blistening to [A-Z]|^This is .*[Nn]ews|[A-Z]\w+ (reports|has more)\.$"
)


def are_idents(topics: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Say of each sentence whether it only names the station or a speaker, greets, or signs off."""
    return np.asarray(((topics @ _meanings()["idents"].T).max(axis=1) > _IDENT) & (lengths <= _LONGEST_IDENT))


def is_credit(sentence: str) -> bool:
    """Tell an English ident by its words, for when its meaning is not at hand."""
    return len(sentence) < 90 and bool(_CREDIT.search(sentence))


def is_routine(subject: np.ndarray) -> bool:
    return any((rows @ subject).max() > _ITEM for rows in _meanings().values())


@cache
def _meanings() -> dict[str, np.ndarray]:
    with np.load(MEANINGS) as stored:
        return {name: rows.astype(np.float32) for name, rows in stored.items()}
