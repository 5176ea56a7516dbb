import numpy as np
import pytest
import soundfile

from newscomm_device.player.messages import Key
from newscomm_device.simulator.bench import on_the_bench
from newscomm_device.simulator.hd44780 import EmulatedDisplay
from newscomm_device.simulator.script import parse, perform
from newscomm_device.store.shelf import load_shelf
from newscomm_shared.toc import AUDIO_RATE
from newscomm_shared.usage import Listening, Usage, merge_listenings
from tests.device.boxes import device, make_box, opus, recording, shelve, simulate


@pytest.fixture
def home(tmp_path):
    return make_box(tmp_path / "box", "One", "Two", "Three")


def places(lines):
    return [(line["title"], line["position_s"]) for line in lines]


def usage(home):
    return Usage.load(home.usage).recordings


def test_power_on_plays_and_the_display_shows_it(home):
    assert simulate(home, "wait:2") == [
        {
            "key": "wait:2",
            "source": "Radio",
            "title": "One",
            "position_s": 2,
            "playing": True,
            "lcd": ["Radio: One      ", "▶▊░░░░░░  0:18  "],
            "backlight": True,
            "speed": 1,
            "dialog": None,
            "visit": None,
            "saying": [],
        }
    ]


def test_the_recorded_sound_is_the_source_from_each_landing_without_clicks(home, tmp_path):
    keys = "wait:1 coarse-forward wait:1 fine-forward wait:1 play wait:1 play wait:15"
    simulate(home, keys, "--record", tmp_path / "out.wav")
    sound, rate = soundfile.read(tmp_path / "out.wav")
    source, _ = soundfile.read(home.media / load_shelf(home).entries[0].files["audio"].name)

    def second(samples, start_s):
        """Less the cue of a press at its start."""
        return samples[start_s * rate + rate // 10 : (start_s + 1) * rate]

    assert (rate, len(sound)) == (AUDIO_RATE, 19 * rate)
    for heard_s, source_s in {0: 0, 1: 10, 2: 14, 4: 15, 7: 18}.items():
        assert np.abs(second(sound, heard_s) - second(source, source_s)).max() < 0.01
    assert not second(sound, 3).any()
    assert np.abs(np.diff(sound)).max() < 0.08  # The steepest slopes of the tone and of a cue make 0.07.


def test_back_never_sticks_and_forward_past_the_end_finishes(home):
    lines = simulate(home, "coarse-forward wait:3.5 fine-back wait:2 fine-back coarse-forward coarse-forward")
    assert [line["position_s"] for line in lines] == [10, 13.5, 10, 12, 6, 10, 0]
    assert lines[-1]["title"] == "Two"
    assert usage(home)["One"].verdict == "heard"
    assert usage(home)["One"].heard == ((10, 13.5),)


def test_each_recording_keeps_its_place_across_a_restart(home):
    simulate(home, "wait:7 next-part wait:5")
    assert places(device(home, "list", "--json")) == [("One", 7), ("Two", 5), ("Three", 0)]
    # Each resumes at the start of its sentence.
    assert places(simulate(home, "wait:0 previous-part restart")) == [("Two", 3), ("One", 6), ("One", 0)]


def test_a_dropped_recording_is_passed_over_until_it_is_kept(home):
    lines = simulate(home, "drop next-part previous-part previous-part keep")
    assert [line["title"] for line in lines] == ["Two", "Three", "Two", "One", "One"]
    assert lines[-1]["lcd"] == ["Radio: One     *", "Kept            "]
    assert (usage(home)["One"].verdict, usage(home)["One"].kept) == ("none", True)


def test_recordings_follow_each_other_and_a_new_one_wakes_a_waiting_box(home):
    with on_the_bench(home) as bench:
        script = perform(bench, parse("wait:25 wait:40 wait:0"))
        assert next(script)["title"] == "Two"
        assert next(script)["lcd"][0].strip() == "Nothing new"
        shelve(home, recording(home, "News"), *load_shelf(home).entries)
        assert next(script)["lcd"] == ["Radio: News     ", "1 new           "]
        assert bench.box.state.mode == "playing"
    assert home.playing.read_text().strip() == "News"


def test_a_replaced_bulletin_is_not_resumed(home):
    old, new = (recording(home, title, kind="updatable") for title in ("Old", "New"))
    shelve(home, old)
    simulate(home, "wait:2")
    shelve(home, new, old)
    assert places(simulate(home, "wait:0")) == [("New", 0)]


def test_an_empty_box_accepts_every_key(tmp_path):
    lines = simulate(make_box(tmp_path / "box"), " ".join(Key))
    assert {(line["title"], line["playing"]) for line in lines} == {(None, False)}


@pytest.mark.parametrize("content", [b"rubbish", opus(5.0), opus(7.0)[:8000]], ids=["junk", "short", "cut"])
def test_damaged_audio_is_skipped_and_does_not_count_as_heard(home, content):
    bad = recording(home, "Bad", duration_s=12.0)
    (home.media / bad.files["audio"].name).write_bytes(content)
    shelve(home, bad, recording(home, "Good"))
    assert simulate(home, "wait:8")[0]["title"] == "Good"
    assert usage(home).get("Bad", Listening()).verdict == "none"


def test_a_reflashed_card_gets_its_places_back(home):
    shelve(home, *load_shelf(home).entries, usage={"One": Listening(counter=70, position_s=8)}, counter=90)
    assert places(simulate(home, "wait:1")) == [("One", 7)]  # The sentence starts at 6.
    assert usage(home)["One"].counter > 90


def test_fresh_listening_on_a_restored_card_wins_and_the_rest_is_learnt(home):
    entries = load_shelf(home).entries
    simulate(home, "next-part wait:1 previous-part")
    shelve(home, *entries, usage=usage(home), counter=usage(home)["Two"].counter)
    simulate(home, "wait:3")
    server = {"One": Listening(counter=800, position_s=15), "Two": Listening(counter=900, position_s=12)}
    shelve(home, *entries, usage=server, counter=900)
    assert places(simulate(home, "wait:0")) == [("One", 3)]
    merged = merge_listenings(server, usage(home))
    assert (merged["One"].position_s, merged["Two"].position_s) == (3, 12)


def test_usage_is_forgotten_only_once_the_server_has_it(home, monkeypatch):
    monkeypatch.setattr("newscomm_device.player.history.REMEMBERED", 0)
    rest = load_shelf(home).entries[1:]
    simulate(home, "wait:1 drop")
    counter = usage(home)["One"].counter
    for seen, remembered in ((counter - 1, True), (counter, False)):
        shelve(home, *rest, counter=seen)
        simulate(home, "wait:1")
        assert ("One" in usage(home)) == remembered


def test_damaged_usage_is_replaced_and_newer_usage_is_not(home):
    home.usage.write_text("{")
    simulate(home, "wait:1")
    assert usage(home)["One"].position_s == 1
    home.usage.write_text(newer := '{"format": "newscomm-usage", "version": 99}')
    assert simulate(home, "wait:1")[0]["playing"]
    assert home.usage.read_text() == newer


class WatchedCells(bytearray):
    writes = 0

    def __setitem__(self, address, code):
        self.writes += 1
        super().__setitem__(address, code)


def test_only_changed_cells_are_sent_and_accents_are_made_plain(home, monkeypatch):
    cells = WatchedCells(b" " * 128)
    display = EmulatedDisplay()
    display._cells = cells
    monkeypatch.setattr("newscomm_device.simulator.bench.EmulatedDisplay", lambda: display)
    shelve(home, recording(home, "Été"))
    with on_the_bench(home) as bench:
        script = perform(bench, parse("wait:1 wait:1"))
        assert next(script)["lcd"][0] == "Radio: Ete      "
        before = cells.writes
        next(script)
        assert cells.writes == before + 1


def test_the_backlight_times_out_and_a_press_wakes_it(home):
    home.settings.write_text(home.settings.read_text().replace("# backlight_s = 0", "backlight_s = 5"))
    lines = simulate(home, "wait:4 wait:2 fine-forward")
    assert [line["backlight"] for line in lines] == [True, False, True]


def test_the_keys_without_a_default_pin_work(home):
    speed, mark, quieter, louder = simulate(home, "speed mark volume-down volume-up")
    assert speed["speed"] > 1
    assert (mark["lcd"][1].strip(), usage(home)["One"].bookmarks_s) == ("Marked", (0,))
    assert int(louder["lcd"][1].split()[1]) == int(quieter["lcd"][1].split()[1]) + 1
