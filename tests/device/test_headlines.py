from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.display.screen import compose_headline
from newscomm_shared.structure import Story
from tests.device.boxes import make_box, recording, shelve, simulate, store

FERRY = "The night ferry to the islands will sail again from Monday, the harbour master said today."
STORIES = Story(0, 3, "Эхо: новости дня"), Story(10, 14, FERRY)
FIRST, SECOND = ["Ekho: novosti   ", "dnya            "], ["The night ferry ", "to the islands w"]
USUAL = "Radio: One      "


@pytest.fixture
def home(tmp_path):
    home = make_box(tmp_path)
    shelve(home, *(recording(home, title, duration_s=60, stories=STORIES) for title in ("One", "Two")))
    return home


@pytest.mark.parametrize(
    ("keys", "lcd"),
    [
        ("coarse-forward", SECOND),
        ("play coarse-forward", SECOND),
        ("wait:7 fine-forward", SECOND),
        ("wait:14 coarse-back", SECOND),
        ("coarse-forward wait:4 coarse-back coarse-back", FIRST),
        ("coarse-forward fine-forward fine-back", SECOND),
        ("wait:5 restart", FIRST),
        ("volume-down coarse-forward", SECOND),
    ],
)
def test_a_jump_to_a_story_shows_its_headline_and_says_nothing(home, keys, lcd):
    shown = simulate(home, f"wait:0.5 {keys}")[-1]
    assert (shown["lcd"], shown["saying"]) == (lcd, [])


@pytest.mark.parametrize("then", ["fine-forward", "play", "volume-up", "volume-down wait:3", "wait:20"])
def test_another_key_or_time_brings_back_the_usual_view(home, then):
    assert simulate(home, f"coarse-forward {then}")[-1]["lcd"][0] == USUAL


def test_playing_into_a_story_or_jumping_to_another_recording_shows_no_headline(home):
    shown = simulate(home, "wait:10.1 coarse-forward")
    assert [one["lcd"][0] for one in shown] == [USUAL, "Radio: Two      "]


def test_a_long_headline_rests_then_scrolls_to_a_whole_word(home):
    rows = [one["lcd"] for one in simulate(home, "coarse-forward" + " wait:0.4" * 45)]
    assert rows[:5] == [SECOND] * 5
    assert [one for one in rows if one[0] == SECOND[0]][-1][1] == " from Monday,..."


def test_a_box_with_a_bleep_list_never_shows_the_structures_own_headline(home):
    entry = recording(home, "One", stories=STORIES)
    marks = b'{"format":"newscomm-marks","version":1}'
    shelve(home, replace(entry, checked="list", files=entry.files | {"marks": store(home, marks, "json")}))
    assert simulate(home, "coarse-forward")[-1]["lcd"][0] == USUAL


@given(st.text(max_size=400), st.floats(0, 30))
def test_any_headline_fills_the_rows_for_a_while_only(headline, shown_s):
    if screen := compose_headline(headline, shown_s):
        assert [len(row) for row in screen] == [16, 16]
        assert "".join(screen).isascii()
        assert shown_s < 25
