"""Where a jump key lands. The box plays by this, and the server reports by it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from newscomm_shared.structure import Point, Structure


class Reach(NamedTuple):
    """How far a key looks, and how salient a point must be to stop it early."""

    range_s: float
    threshold: float


FINE = Reach(range_s=15.0, threshold=0.2)
COARSE = Reach(range_s=240.0, threshold=0.7)
REACTION_S = 1.0  # Sound moves on while the thumb finds the key.
AGAIN_S = 5.0  # This soon after going back, back means the point before, so that it never sticks.
SAME_PLACE_S = 0.05  # A position is rounded to a sample, so it can sit a hair off its point.

_time_s = attrgetter("time_s")


def jump_forward(structure: Structure, position_s: float, reach: Reach) -> float:
    """Return the landing. The end of the recording counts as a point of full salience."""
    points, limit_s = structure.points, position_s + reach.range_s
    first = bisect_right(points, position_s + SAME_PLACE_S, key=_time_s)
    ahead = list(points[first : bisect_right(points, limit_s, key=_time_s)])
    if limit_s >= structure.duration_s:
        ahead.append(Point(structure.duration_s, 1.0))
    return _choose(ahead, reach, limit_s)


def jump_back(structure: Structure, position_s: float, reach: Reach) -> float:
    """Return the landing. The start of the recording counts as a point of full salience."""
    points, limit_s = structure.points, position_s - reach.range_s
    last = bisect_left(points, position_s - SAME_PLACE_S, key=_time_s)
    behind = list(reversed(points[bisect_left(points, limit_s, key=_time_s) : last]))
    if limit_s <= 0:
        behind.append(Point(0.0, 1.0))
    return _choose(behind, reach, limit_s)


def back_from_s(position_s: float, landed_s: float, speed: float, *, again: bool) -> float:
    """Return where a press of back counts from, given the last landing and whether that was a jump back."""
    if (position_s - landed_s) / speed < (AGAIN_S if again else 1.5 * REACTION_S):
        return min(landed_s, position_s)
    return position_s - REACTION_S * speed


def sentence_start_s(structure: Structure, position_s: float, range_s: float = FINE.range_s) -> float:
    """Return where the sentence at a position began, or the position itself if no point is in range."""
    points = structure.points
    first = bisect_left(points, position_s - range_s, key=_time_s)
    behind = [*reversed(points[first : bisect_right(points, position_s + SAME_PLACE_S, key=_time_s)])]
    if position_s <= range_s:
        behind.append(Point(0.0, 1.0))
    return min(_choose(behind, FINE, position_s), position_s)


def landings_s(structure: Structure, reach: Reach) -> list[float]:
    """Return where repeated forward presses from the start land, before the one that leaves."""
    landings = [0.0]
    while (landing_s := jump_forward(structure, landings[-1], reach)) < structure.duration_s:
        landings.append(landing_s)
    return landings[1:]


def _choose(nearest_first: Sequence[Point], reach: Reach, limit_s: float) -> float:
    for point in nearest_first:
        if point.salience >= reach.threshold:
            return point.time_s
    # Among equals the farthest wins, so that a jump through flat audio covers ground.
    return max(reversed(nearest_first), key=attrgetter("salience"), default=Point(limit_s, 0)).time_s
