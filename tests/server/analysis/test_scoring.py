import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from pyannote.metrics.segmentation import SegmentationPrecision, SegmentationRecall

from newscomm_server.analysis.scoring import StoryScore, count_hits, rttm_lines, score, score_stories
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Span, Turn
from tests.server.analysis.programmes import read_rttm

TRUTH = [Turn(0, 10, "a"), Turn(10, 20, "b"), Turn(20, 25, "a"), Turn(25, 30, "a")]


def test_the_three_measures():
    result = score(TRUTH, [Turn(0, 10.5, "x"), Turn(10.5, 22, "y"), Turn(22, 27, "x"), Turn(27, 30, "z")])
    assert result.hit_rate == 1 / 2
    assert result.false_alarm_rate == pytest.approx(2 / 3)
    assert result.f1 == 2 / 5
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


@pytest.mark.parametrize(
    ("starts_s", "landings_s", "expected"),
    [
        ([0, 60, 120], [60.5, 90, 122], StoryScore(stories=2, landings=3, found=1)),
        ([60, 8], [8, 60], StoryScore(stories=1, landings=1, found=1)),  # After a jingle.
        ([60, 120], [60], StoryScore(stories=2, landings=1, found=1)),  # The first is left out.
    ],
)
def test_the_first_story_needs_no_jump(starts_s, landings_s, expected):
    assert score_stories([Span(time_s, time_s) for time_s in starts_s], landings_s) == expected


def annotation(turns):
    result = Annotation()
    for track, (start_s, end_s, speaker) in enumerate(turns):
        result[Segment(start_s, end_s), track] = speaker
    return result.support()


overlapping_turns = st.lists(
    st.builds(
        lambda start, length, speaker: Turn(start / 100, (start + length) / 100, speaker),
        st.integers(0, 5000),
        st.integers(1, 1000),
        st.sampled_from("abcd"),
    ),
    min_size=1,
)


@settings(max_examples=40)
@given(overlapping_turns, overlapping_turns)
def test_indexing_accuracy_agrees_with_pyannote(truth, found):
    whole = Timeline([Segment(0, 60)])
    theirs = DiarizationErrorRate()(annotation(truth), annotation(found), uem=whole, detailed=True)
    assert score(truth, found).indexing_accuracy == pytest.approx(theirs["correct"] / theirs["total"])


@st.composite
def alternating_turns(draw):
    """Turns last over 2 s: closer changes have several pairings, and pyannote's is not always the best."""
    turns = [Turn(0, draw(st.integers(9, 24)) / 4, "0")]
    for quarters in draw(st.lists(st.integers(9, 24), min_size=1)):
        turns.append(Turn(turns[-1].end_s, turns[-1].end_s + quarters / 4, str(len(turns) % 2)))
    return turns


@settings(max_examples=40)
@given(alternating_turns(), alternating_turns())
def test_hits_and_false_alarms_agree_with_pyannote(truth, found):
    ours, pair = score(truth, found), (annotation(truth), annotation(found))
    assert ours.hit_rate == pytest.approx(SegmentationRecall(tolerance=1.0)(*pair))
    assert ours.false_alarm_rate == pytest.approx(1 - SegmentationPrecision(tolerance=1.0)(*pair))
