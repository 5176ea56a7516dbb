from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from newscomm_shared.jumps import COARSE, FINE, jump_back, jump_forward, landings_s
from newscomm_shared.structure import Point, Structure
from tests.shared.strategies import seconds, structures

reaches = st.sampled_from([FINE, COARSE])


def test_a_jump_stops_at_the_first_point_that_is_salient_enough():
    structure = Structure(duration_s=900, points=(Point(5, 0.3), Point(40, 0.8), Point(70, 1)))
    assert jump_forward(structure, 0, FINE) == 5
    assert jump_forward(structure, 0, COARSE) == 40
    assert jump_back(structure, 60, COARSE) == 40


def test_without_such_a_point_the_best_in_range_wins():
    structure = Structure(
        duration_s=9000, points=(Point(5, 0.3), Point(40, 0.5), Point(50, 0.4), Point(8000, 1))
    )
    assert jump_forward(structure, 0, COARSE) == 40


@given(structures, seconds, reaches)
def test_a_jump_always_moves_and_stays_in_range(structure, position_s, reach):
    forward_s, back_s = jump_forward(structure, position_s, reach), jump_back(structure, position_s, reach)
    assert position_s < forward_s <= position_s + reach.range_s or forward_s == structure.duration_s
    assert position_s - reach.range_s <= back_s < position_s or back_s == 0
    assert 0 <= back_s <= forward_s <= structure.duration_s


@given(structures, reaches)
def test_repeated_jumps_cover_the_recording(structure, reach):
    stops_s = [0, *landings_s(structure, reach), structure.duration_s]
    assert all(0 < later - earlier <= reach.range_s + 1e-6 for earlier, later in pairwise(stops_s))
