"""Look a fingerprint up among all the others."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from newscomm_server.repeats.compare import AROUND, Match, same_passages
from newscomm_server.repeats.fingerprint import Integers, Levels, landmarks

LISTED_ONE_IN, ASKED_ONE_IN = 16, 2
MOST_HOLDERS = 8  # Of one hash. Music under ever new words would otherwise list every episode.
MOST_COPIES = 3  # Of one passage that are compared. Looped music matches itself at every bar.
EFFORT = 8  # Frames compared, at most, for each frame of the recording and ten minutes more.

# From hashes to their holders: a place among those asked, a recording's arrival number, and its frame.
LookUp = Callable[[list[int]], Iterable[tuple[int, int, int]]]


class Lead(NamedTuple):
    arrival: int
    ahead: int
    hits: Integers


def find_matches(
    levels: Levels, look_up: LookUp, load: Callable[[int], Levels | None]
) -> list[tuple[int, Match]]:
    """Return each match with the arrival number of the other recording, longest first."""
    found, copies = [], np.zeros(len(levels), int)
    effort = EFFORT * (len(levels) + 30 * AROUND)
    for arrival, ahead, hits in sorted(_leads(levels, look_up), key=lambda lead: -len(lead.hits)):
        if copies[hits].min() >= MOST_COPIES or (theirs := load(arrival)) is None:
            continue
        for match in same_passages(levels, theirs, hits, ahead):
            found.append((arrival, match))
            copies[match.start : match.stop] += 1
        if (effort := effort - (hits[-1] - hits[0] + 2 * AROUND)) < 0:
            break
    return sorted(found, key=lambda each: each[1].start - each[1].stop)


def _leads(levels: Levels, look_up: LookUp) -> Iterator[Lead]:
    """Yield each run of hashes that another recording has at one distance from ours."""
    hashes, frames = landmarks(levels, ASKED_ONE_IN)
    frames = frames[np.argsort(hashes)]
    hashes, firsts, counts = np.unique(np.sort(hashes), return_index=True, return_counts=True)
    hits = sorted(
        (arrival, frame - ours, ours)
        for place, arrival, frame in look_up(hashes.tolist())
        for ours in frames[firsts[place] : firsts[place] + min(counts[place], MOST_HOLDERS)].tolist()
    )
    table = np.array(hits, np.int64).reshape(-1, 3)
    turns = np.flatnonzero((np.diff(table[:, 0]) != 0) | (np.diff(table[:, 1]) > 1)) + 1
    for line in np.split(table, turns):
        if len(line) > 1:
            line = line[np.argsort(line[:, 2])]
            for run in np.split(line, np.flatnonzero(np.diff(line[:, 2]) > 2 * AROUND) + 1):
                if len(run) > 1:
                    yield Lead(int(run[0, 0]), int(np.median(run[:, 1]).round()), run[:, 2])


def to_list(levels: Levels) -> list[tuple[int, int]]:
    """Return the hashes under which a recording is to be found, each with its frame."""
    hashes, frames = landmarks(levels, LISTED_ONE_IN)
    return list(zip(hashes.tolist(), frames.tolist(), strict=True))
