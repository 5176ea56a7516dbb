from itertools import pairwise

import pytest

from newscomm_server.analysis.salience import grade_points
from newscomm_shared.jumps import COARSE, FINE, landings_s
from newscomm_shared.structure import Chapter, Span, Structure, Turn

TURNS = [
    Turn(0, 15, "host"),
    Turn(15.5, 30, "guest"),
    Turn(30.5, 40, "host"),
    Turn(40.5, 70, "guest"),
    Turn(70.5, 85, "host"),
    Turn(85.5, 130, "reporter"),
    Turn(130.5, 140, "host"),
]
PAUSES = [Span(3, 3.2), Span(7, 7.6), *(Span(a.end_s, b.start_s) for a, b in pairwise(TURNS))]


def landings(reach, chapters=()):
    return landings_s(Structure(duration_s=140, points=grade_points(PAUSES, TURNS, chapters)), reach)


def test_coarse_jumps_find_the_presenters_introductions_and_pass_over_questions():
    assert landings(COARSE) == pytest.approx([70.42, 130.42])


def test_fine_jumps_pass_over_hesitations():
    assert landings(FINE)[:3] == pytest.approx([7.52, 15.42, 30.42])


def test_chapters_outrank_guesses_and_move_to_the_nearest_phrase():
    assert landings(COARSE, [Chapter(0, "One"), Chapter(86, "Two"), Chapter(100, "Three")]) == [85.42, 100]
