"""Decide, frame by frame, where two recordings hold the same sound."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from newscomm_server.audio.frames import runs
from newscomm_server.audio.tape import Floats
from newscomm_server.repeats.fingerprint import FRAME_S, HASH_FRAMES, Integers, Levels, decibels
from newscomm_shared.repeats import SHORTEST_S

AROUND = round(20 / FRAME_S)  # How far past its landmarks a passage is followed.
WORD = round(0.4 / FRAME_S)
QUIET_DB = 48.0  # A band below this holds only what encoders and rooms add.
MASKED_DB = 20.0  # Encoders are free with what lies this far under the loudest band.
SAME_DB = 3.0  # The most by which a frame's bands may differ, as a root mean square.
SHORTEST = (SHORTEST_S - 0.5) / FRAME_S  # Edges are found a little inside a passage.
_GAIN_EVERY, _GAIN_OVER, _MOST_DRIFT_DB = 4, 15, 6
_SCRAP = 10


class Match(NamedTuple):
    """Our frames from `start` to `stop` are theirs, `ahead` frames later."""

    start: int
    stop: int
    ahead: float


def same_passages(ours: Levels, theirs: Levels, hits: Integers, ahead: int) -> Iterator[Match]:
    """Yield the matches around `hits`, our frames whose hashes they have about `ahead` frames later.

    One frame that differs ends a match, so a changed word over the same music is never inside one.
    """
    first, stop = max(0, 2 - ahead), min(len(ours), len(theirs) - ahead - 3)
    hits = hits[(hits >= first) & (hits < stop)]
    if not len(hits):
        return
    probe = (hits[:: len(hits) // 20 + 1, None] + np.arange(0, HASH_FRAMES, 2)).clip(first, stop - 1).ravel()
    shifts = ahead + np.arange(-12, 13) / 8
    exact, colour_db = _align(decibels(ours[probe]), _between(theirs, probe + shifts[:, None]), shifts)
    frames = np.arange(max(first, hits[0] - AROUND), min(stop, hits[-1] + AROUND))
    our_db, their_db = decibels(ours[frames]), _between(theirs, frames + exact) + colour_db
    their_db += _drift_db(our_db, their_db)[:, None]
    sounding = np.minimum(our_db.max(axis=1), their_db.max(axis=1)) > QUIET_DB + 3
    for start, end in _stretches(_difference_db(our_db, their_db) < SAME_DB, sounding):
        if end - start > SHORTEST and sounding[start:end].sum() > SHORTEST / 2:
            yield Match(int(frames[start]), int(frames[end]), exact)


def _stretches(same: NDArray[np.bool_], sounding: NDArray[np.bool_]) -> list[list[int]]:
    """Return the first and last sound of each run that is the same. Any two silences are alike."""
    sounds = (np.flatnonzero(sounding[start:end]) + start for start, end in runs(same))
    stretches = [[_edge(sound), _edge(sound[::-1])] for sound in sounds if len(sound) > 2 * WORD]
    for before, after in pairwise(stretches):
        if after[0] - before[1] < 2 * WORD:  # Perhaps a changed word, of which only a part stands out.
            before[1], after[0] = before[1] - WORD, after[0] + WORD
    return stretches


def _edge(sound: Integers) -> int:
    """Pass over a scrap beyond a pause: the tails of two different words can be alike."""
    scrap = np.flatnonzero(np.abs(np.diff(sound[:_SCRAP])) > 3)
    return int(sound[scrap[0] + 1 if len(scrap) else 0])


def _between(levels: Levels, frames: NDArray[np.float64]) -> Floats:
    before, after = decibels(levels[frames.astype(int)]), decibels(levels[frames.astype(int) + 1])
    return before + (after - before) * (frames % 1).astype(np.float32)[..., None]


def _align(our_db: Floats, tries_db: Floats, shifts: NDArray[np.float64]) -> tuple[float, Floats]:
    """Return the shift that fits best, and each band's gain. Only what stands well out is trusted."""
    weights = (our_db - np.maximum(our_db.max(axis=1, keepdims=True) - 2 * MASKED_DB, QUIET_DB)).clip(0.01)
    gaps = our_db - tries_db
    gains = (gaps * weights).sum(axis=1, keepdims=True) / weights.sum(axis=0)
    best = (np.abs(gaps - gains) * weights).sum(axis=(1, 2)).argmin()
    return float(shifts[best]), gains[best]


def _drift_db(our_db: Floats, their_db: Floats) -> Floats:
    """Levelling changes slowly with whatever surrounds a passage."""
    frames = np.arange(0, len(our_db), _GAIN_EVERY)
    ours, theirs = our_db[frames], their_db[frames]
    gaps = (ours.max(axis=1) - theirs.max(axis=1)).clip(-_MOST_DRIFT_DB, _MOST_DRIFT_DB)
    telling = (_squares(ours, theirs + gaps[:, None]) < SAME_DB**2) & (
        ours.max(axis=1) > QUIET_DB + MASKED_DB
    )
    if not telling.any():
        return np.zeros(len(our_db), np.float32)
    steady = median_filter(gaps[telling], _GAIN_OVER, mode="mirror")
    return np.asarray(np.interp(np.arange(len(our_db)), frames[telling], steady), np.float32)


def _squares(our_db: Floats, their_db: Floats) -> Floats:
    floor = np.maximum(np.maximum(our_db, their_db).max(axis=1, keepdims=True) - MASKED_DB, QUIET_DB)
    return np.asarray(((np.maximum(our_db, floor) - np.maximum(their_db, floor)) ** 2).mean(axis=1))


def _difference_db(our_db: Floats, their_db: Floats) -> Floats:
    smooth = np.convolve(_squares(our_db, their_db), np.ones(5) / 5)[2:-2]
    return np.asarray(np.sqrt(smooth), np.float32)
