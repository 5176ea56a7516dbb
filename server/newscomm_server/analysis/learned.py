"""Runs our own small models, which `training` makes, and picks the best places by their answers."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Net(NamedTuple):
    """Layers of weights, each with its biases as a last row. With one layer it is a logistic regression."""

    layers: Sequence[np.ndarray]

    def odds(self, rows: np.ndarray) -> np.ndarray:
        """Return the log odds for each row."""
        for number, layer in enumerate(self.layers):
            rows = (rows.clip(0) if number else rows) @ layer[:-1] + layer[-1]
        return rows[:, 0]


@cache
def load_nets(path: Path) -> dict[str, Net]:
    layers: dict[str, list[np.ndarray]] = {}
    with np.load(path) as archive:
        for name in sorted(archive):  # NAME.0, NAME.1
            layers.setdefault(name.partition(".")[0], []).append(archive[name])
    return {name: Net(some) for name, some in layers.items()}


def shifted(rows: np.ndarray, by: int) -> np.ndarray:
    """Give each row the value of the one `by` later. The first and last stand in for those beyond."""
    return rows.take(np.arange(len(rows)) + by, axis=0, mode="clip")


def peaks(times_s: Sequence[float], scores: np.ndarray, *, least: float, apart_s: float) -> list[int]:
    """Return the indices of the highest scores, the best first, less any that is too near a better one."""
    chosen: list[int] = []
    taken_s: list[float] = []
    for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= least)]:
        place = bisect_left(taken_s, times_s[index])
        if all(abs(times_s[index] - time_s) >= apart_s for time_s in taken_s[max(place - 1, 0) : place + 1]):
            insort(taken_s, times_s[index])
            chosen.append(int(index))
    return chosen
