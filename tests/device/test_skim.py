"""The spoken front page."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.player.meanings import Intent
from newscomm_device.player.messages import Hold, Key, Signal
from newscomm_device.player.samples import samples_of
from newscomm_shared.structure import Point, Span, Story, Structure
from newscomm_shared.toc import AUDIO_RATE
from tests.device.boxes import make_box, recording, shelve, simulate
from tests.device.test_dialog import tell
from tests.device.test_player import NOON, SAGA, TALK, World, entry, shelf_of

LOCAL = entry("local noon", 120.0, "updatable", published=1)
SHOW = entry("show 1", 200.0, published=1)


def samples(world):
    """Listen to the end of the skim."""
    heard = []
    while world.state.visit:
        heard.append((*world.place, *world.says))
        world.do(10, 1)
    return heard


def standing(world):
    return {
        name: (one.position_s, one.verdict, one.heard)
        for name, one in world.state.history.recordings.items()
        if one.position_s or one.heard
    }


def test_the_news_runs_on_through_what_else_is_waiting_and_then_returns_with_nothing_marked():
    world = World(shelf_of(*SAGA)).do(133, shelf_of(NOON, LOCAL, SHOW, *SAGA))
    before = standing(world)
    assert samples(tell(world, Intent.HEADLINES)) == [
        ("world noon", 0, "world", "noon"),
        ("world noon", 60),
        ("world noon", 120),
        ("local noon", 0, "local", "noon"),
        ("local noon", 60),
        ("show 1", 0, "show", "1"),
        ("saga 1", 130, "saga"),
    ]
    assert (world.place, world.says, standing(world)) == (("saga 1", 130), ["end-of-skim"], before)
    assert world.do(Key.NEXT).place == ("world noon", 0)


@pytest.mark.parametrize("start", [Key.SKIM, Hold(Key.COARSE_FORWARD)])
def test_a_skim_starts_from_here_and_a_podcast_s_stays_in_it(start):
    world = World(shelf_of(SHOW, TALK)).do(70)
    before = standing(world)
    assert samples(world.do(start)) == [("show 1", 120), ("show 1", 180)]
    assert (world.place, standing(world)) == (("show 1", 70), before)


def test_a_hold_of_back_skims_backwards_and_a_hold_turns_a_skim_round():
    world = World(shelf_of(SHOW)).do(130)
    assert [one[1] for one in samples(world.do(Hold(Key.COARSE_BACK)))] == [120, 60, 0]
    world.do(Hold(Key.COARSE_BACK), Key.FINE_BACK, Key.FINE_BACK, Hold(Key.COARSE_FORWARD))
    assert [int(one[1]) for one in samples(world)] == [60, 120, 180]


def test_a_hold_in_the_last_story_does_not_finish_the_bulletin():
    world = World(shelf_of(LOCAL, SHOW)).do(100, Hold(Key.COARSE_FORWARD))
    assert samples(world) == [("show 1", 0, "show", "1")]
    assert (world.place, world.state.listening.verdict) == (("local noon", 100), "none")


def test_play_enters_the_story_even_just_after_its_opening_and_back_undoes_that():
    world = World(shelf_of(*SAGA)).do(40, shelf_of(NOON, *SAGA))
    tell(world, Intent.HEADLINES).do(Key.COARSE_FORWARD, 10, 0.2, Key.PLAY)
    assert (world.place, world.state.visit) == (("world noon", 60), None)
    assert world.do(1, Key.FINE_BACK).place == ("saga 1", 40)
    tell(world, Intent.HEADLINES).do(Key.COARSE_FORWARD, Key.COARSE_FORWARD, Key.PLAY, 6)
    assert world.place == ("world noon", 126)  # It has been told, but was asked for.
    assert world.do(60).place == ("saga 1", 40)


@pytest.mark.parametrize(
    "ending", [("reboot",), (Key.SKIM,), (Key.DROP,), (Signal.PAUSE, Signal.RESUME, Key.PREVIOUS)]
)
def test_however_a_skim_ends_the_place_stands(ending):
    world = World(shelf_of(LOCAL, SHOW)).do(20, Key.SKIM, 10, 1, 2, *ending)
    assert (world.place, world.state.mode, set(standing(world))) == (
        ("local noon", 20),
        "playing",
        {"local noon"},
    )


def test_with_everything_heard_the_headlines_can_be_had_again():
    world = World(shelf_of(LOCAL)).do(120, 1)
    assert (len(samples(world.do(Key.SKIM))), world.state.mode) == (2, "waiting")
    assert world.do(Key.SKIM, Key.FINE_FORWARD, Key.PLAY).place == ("local noon", 60)


def test_a_lecture_is_skimmed_by_what_was_stressed():
    stressed = (Span(3, 9), Span(200, 210), Span(500, 512))
    lecture = Structure(duration_s=600, stories=(Story(0, 6, "Welcome"),), stressed=stressed)
    wordless = replace(lecture, stories=(), points=(Point(100, 0.7), Point(300, 1)))
    assert [one.start_s for one in samples_of(lecture)] == [0, 200, 500]
    assert [one.start_s for one in samples_of(wordless)] == [0, 200, 300, 500]


@given(st.lists(st.floats(1, 40), min_size=6, max_size=6))
def test_six_stories_take_under_a_minute_however_long_their_openings(openings_s):
    stories = tuple(Story(50 * n, 50 * n + one, "") for n, one in enumerate(openings_s))
    points = tuple(Point(2.5 * n, 0.1) for n in range(120))
    found = samples_of(Structure(duration_s=300, stories=stories, points=points))
    assert [one.start_s for one in found] == [story.start_s for story in stories]
    assert sum(end_s - start_s + 0.8 for start_s, end_s in found) < 60


def test_the_recorded_sound_has_each_opening_and_then_the_story_that_was_entered(tmp_path):
    home, starts_s = make_box(tmp_path / "box"), (0, 45, 100, 140, 205, 260)
    stories = tuple(Story(start_s, start_s + 8, f"Story at {start_s}") for start_s in starts_s)
    bulletin = recording(home, "Noon", duration_s=300.0, points=(), kind="updatable", stories=stories)
    shelve(home, bulletin)
    source = soundfile.read(home.media / bulletin.files["audio"].name)[0]

    def heard(keys):
        """Return the time in the source of each half second that is sounding, by its pitch."""
        lines = simulate(home, keys, "--record", tmp_path / "out.wav")
        sound = soundfile.read(tmp_path / "out.wav")[0].reshape(-1, AUDIO_RATE // 2)
        whole = [one for one in sound if np.abs(one.reshape(25, -1)).max(axis=1).min() > 0.2 * source.max()]
        pitches_hz = [
            np.abs(np.fft.rfft(one * np.hanning(len(one)), 20 * AUDIO_RATE)).argmax() / 20 for one in whole
        ]
        return lines, [(pitch_hz - 101) * 1.5 for pitch_hz in pitches_hz]

    lines, times_s = heard("hold:coarse-forward wait:3 wait:48 wait:2")
    assert [line["visit"] for line in lines] == ["skim", "skim", "skim", None]
    assert lines[1]["lcd"][0].strip() == "Story at 0"
    runs = [[one for one in times_s if start_s <= one <= start_s + 8.2] for start_s in starts_s]
    assert min(map(len, runs)) >= 14 and sum(map(len, runs)) == len(times_s)

    _, times_s = heard("skim wait:30 play wait:20")
    assert times_s[-39:] == pytest.approx(np.arange(140.75, 160, 0.5), abs=0.2)
