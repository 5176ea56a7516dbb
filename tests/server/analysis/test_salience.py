import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.analysis.prepare import analyze
from newscomm_server.analysis.salience import STORY
from newscomm_server.analysis.summary import choose_passages
from newscomm_shared.jumps import COARSE, FINE, landings_s
from tests.server.analysis.programmes import graded

NEWS = "host:9.5 ann:9.5 host:9.5 ann:9.5 host:9.5 bob:9.5 cy:4.5 bob:4.5 host:9.5 di:9.5 "


def coarse(script, marks_s=()):
    """Return the starts of the phrases that coarse jumps land before."""
    return [round(time_s + 0.1, 2) for time_s in landings_s(graded(script, marks_s), COARSE)]


def salience_at(script, time_s):
    return next(point.salience for point in graded(script).points if abs(point.time_s - time_s) < 0.2)


def test_a_presenters_return_after_a_report_starts_a_story_but_after_a_clip_is_weak_evidence():
    report, clip = "host:9.5 ann{0}:9.5 bob{0}:9.5 ann{0}:9.5 ", "host:9.5 host:9.5 host:13.5 cy{0}:5.5 "
    script = " ".join(kind.format(n) for n, kind in enumerate([report, clip] * 3)) + "host:9.5"
    assert salience_at(script, 120) >= STORY > salience_at(script, 160)


def test_two_presenters_take_stories_in_turn():
    script = " ".join(f"{'xy'[story % 2]}:9.5 guest{story}:19.5" for story in range(8))
    assert set(range(60, 240, 30)) <= set(coarse(script))


def test_a_short_sting_starts_a_story_where_a_silence_as_long_is_usual():
    slow = "a:5 quiet:1.5 " * 3
    assert salience_at(slow + "a:5 music:1.5 a:5 quiet:1.5 a:5", 30) >= STORY
    assert max(point.salience for point in graded(slow * 12).points) <= COARSE.threshold


def test_one_newsreaders_stories_are_told_by_their_pauses():
    assert coarse(("a:4.5 " * 5 + "quiet:0.5 ") * 4) == [26, 52, 78]


@pytest.mark.parametrize(
    "script", ["music:600", "a:4.5 " * 720, "a:7.5 b:21.5 " * 40, "a:4.5 " * 18, "a:9 b:9 c:9 " * 30, "a:500"]
)
def test_without_stories_coarse_jumps_are_evenly_spread(script):
    structure = graded(script)
    steps_s = np.diff([0, *landings_s(structure, COARSE), structure.duration_s])
    assert len(steps_s) >= 4
    assert steps_s.max() <= min(150, 3 * steps_s[:-1].min())


def test_fine_jumps_go_to_sentences_and_turns():
    assert landings_s(graded("a:4.5 a:2.5 b:9.5 a:3"), FINE) == [4.9, 7.9, 17.9]


@pytest.mark.parametrize(("mark_s", "phrase_s"), [(50, 50), (51, 50), (55, 50), (49.7, 50), (90, 96)])
def test_chapters_outrank_guesses_and_move_to_the_start_of_a_phrase(mark_s, phrase_s):
    assert coarse(NEWS + "music:5.5 host:9.5", [0, mark_s]) == [phrase_s]


words = st.tuples(
    st.sampled_from(["a", "b", "c", "d", "e", "music", "quiet"]), st.sampled_from([1, 4, 9, 13, 200])
)


@given(st.lists(words, min_size=1, max_size=30), st.lists(st.floats(0, 1), max_size=3))
def test_any_programme_is_covered_and_summarised_from_inside_itself(script, shares):
    length_s = sum(length for _, length in script)
    structure = graded(" ".join(f"{who}:{s}" for who, s in script), [share * length_s for share in shares])
    stops_s = [0, *landings_s(structure, COARSE)]
    assert structure.duration_s - stops_s[-1] <= 135
    assert set(stops_s[1:]) <= {point.time_s for point in structure.points}
    edges_s = [0, *np.ravel(choose_passages(structure)), structure.duration_s]
    assert all(earlier <= later for earlier, later in pairwise(edges_s))


def test_no_fine_jump_lands_inside_a_word_of_spontaneous_speech(data):
    folder = data / "word-timings"
    spoken = list(csv.DictReader((folder / "words.tsv").read_text().splitlines(), delimiter="\t"))
    landings = [(path.name, s) for path in folder.glob("*.flac") for s in landings_s(analyze(path), FINE)]
    assert len(landings) >= 8
    assert not [
        (word, time_s)
        for name, time_s in landings
        for word in spoken
        if word["file"] == name and float(word["start"]) + 0.03 < time_s < float(word["end"]) - 0.03
    ]
