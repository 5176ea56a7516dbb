import pytest

from newscomm_server.analysis.scoring import count_hits, read_rttm, rttm_lines, score
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Turn

TRUTH = [Turn(0, 10, "a"), Turn(10, 20, "b"), Turn(20, 25, "a"), Turn(25, 30, "a")]


def test_the_three_measures():
    result = score(TRUTH, [Turn(0, 10.5, "x"), Turn(10.5, 22, "y"), Turn(22, 27, "x"), Turn(27, 30, "z")])
    assert result.hit_rate == 1 / 2
    assert result.false_alarm_rate == pytest.approx(2 / 3)
    assert result.indexing_accuracy == pytest.approx(24.5 / 30)


def test_finding_nothing_scores_nothing():
    result = score(TRUTH, [])
    assert (result.hit_rate, result.false_alarm_rate, result.indexing_accuracy) == (0, 0, 0)


def test_a_change_is_matched_once():
    assert count_hits([10, 10.5], [10.2]) == count_hits([10.2], [10, 10.5]) == 1


def test_rttm_survives_a_name_with_spaces():
    assert read_rttm("\n".join(rttm_lines("the news", TRUTH))) == TRUTH


def test_bad_rttm_names_its_line():
    with pytest.raises(FormatError, match="line 2"):
        read_rttm("\nSPEAKER x 1 soon")
