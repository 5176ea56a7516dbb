"""What is alike in every bulletin and is no event: idents, sign-offs, the weather, the markets."""

from functools import cache
from pathlib import Path

import numpy as np

MEANINGS = Path(__file__).with_name("routines.npz")  # Written by training/routines.py.
_IDENT, _ITEM = 0.55, 0.58
_LONGEST_IDENT = 24  # In tokens.


def are_idents(topics: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Say of each sentence whether it only names the station or a speaker, greets, or signs off."""
    return np.asarray(((topics @ _meanings()["idents"].T).max(axis=1) > _IDENT) & (lengths <= _LONGEST_IDENT))


def is_routine(subject: np.ndarray) -> bool:
    return any((rows @ subject).max() > _ITEM for rows in _meanings().values())


@cache
def _meanings() -> dict[str, np.ndarray]:
    with np.load(MEANINGS) as stored:
        return {name: rows.astype(np.float32) for name, rows in stored.items()}
