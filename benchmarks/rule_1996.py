"""The jump rule of the 1996 paper, for comparison with graded salience."""

from newscomm_server.analysis.scoring import changes_s
from newscomm_shared import jumps
from newscomm_shared.structure import Point, Structure

RANGE_S = 60.0


def landings_s(structure: Structure) -> list[float]:
    """Return where repeated jumps land, each on the most salient point of the next 60 s.

    A pause's salience is proportional to its length, and a change of speaker equals the longest pause.
    The paper leaves ties open: the nearest wins, so that no change of speaker is passed over.
    """
    longest_s = max((end_s - start_s for start_s, end_s in structure.pauses), default=0) or 1
    salience = {end_s: (end_s - start_s) / longest_s for start_s, end_s in structure.pauses}
    salience |= dict.fromkeys(changes_s(structure.turns), 1.0)
    points = tuple(Point(*point) for point in sorted(salience.items()) if point[0] < structure.duration_s)
    plain = Structure(duration_s=structure.duration_s, points=points)
    return jumps.landings_s(plain, jumps.Reach(RANGE_S, threshold=1.0))
