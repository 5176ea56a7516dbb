"""Two recordings of 20 s. The first's 3 to 10 s come again at 6 to 13 s of the second."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.simulator.bench import on_the_bench
from newscomm_device.simulator.script import parse, perform
from newscomm_shared.repeats import Repeat, Repeats, heard_in
from newscomm_shared.structure import Span, join_spans
from newscomm_shared.usage import Listening
from tests.device.boxes import make_box, recording, shelve, simulate, store


def episode(home, title, start_s, end_s, duration_s=20.0, **fields):
    entry = recording(home, title, duration_s=duration_s)
    file = store(home, Repeats(passages=(Repeat(start_s, end_s, "theme", 50),)).to_bytes(), "json")
    return replace(entry, files=entry.files | {"repeats": file}, **{"skip_repeats": True} | fields)


def pair(home, **fields):
    return episode(home, "One", 3, 10), episode(home, "Two", 6, 13, 20.5, **fields)


@pytest.fixture
def home(tmp_path):
    home = make_box(tmp_path / "box")
    shelve(home, *pair(home))
    return home


def place(home, keys, *options):
    last = simulate(home, keys, *options)[-1]
    return last["title"], round(last["position_s"])


@pytest.mark.parametrize(
    ("in_the_first", "position_s"),
    [
        ("wait:11", 14),
        ("wait:5 coarse-forward", 14),  # Jumped out of it.
        ("wait:2", 7),
        ("wait:5", 7),  # Left for another recording, having heard too little to skip.
        ("wait:1 coarse-forward coarse-forward wait:2", 7),  # Jumped over it unheard.
    ],
)
def test_only_what_was_heard_or_jumped_out_of_is_skipped(home, in_the_first, position_s):
    assert place(home, f"{in_the_first} next-part wait:7") == ("Two", position_s)


def test_hearing_a_recording_again_skips_nothing_of_it(home):
    assert place(home, "wait:11 restart wait:5") == ("One", 5)


def test_a_cue_tells_of_the_skip_and_the_sound_goes_on_from_its_end(home, tmp_path):
    simulate(home, "wait:11 next-part play")
    lines = simulate(home, "wait:7", "--record", tmp_path / "out.wav")
    sound, rate = soundfile.read(tmp_path / "out.wav")

    def strongest_hz(start_s, end_s, above_hz=0):
        spectrum = np.abs(np.fft.rfft(sound[int(start_s * rate) : int(end_s * rate)], rate))
        return above_hz + spectrum[above_hz:].argmax()

    assert "Heard before" in "".join(lines[-1]["lcd"])
    assert strongest_hz(6, 6.5, above_hz=700) == pytest.approx(784, abs=15)
    assert strongest_hz(6.5, 7) == pytest.approx(101 + 200 * 13.7 / 20.5, abs=4)


@pytest.mark.parametrize("back", ["wait:1 fine-back", "wait:6 coarse-back coarse-back coarse-back"])
def test_back_undoes_a_skip_for_good(home, back):
    assert place(home, f"wait:11 next-part wait:6 {back} play play wait:2") == ("Two", 8)


def test_a_skip_to_the_end_can_be_undone_too(home):
    shelve(home, episode(home, "One", 3, 10), episode(home, "Two", 13, 20, 20.5), recording(home, "Three"))
    lines = simulate(home, "wait:11 next-part wait:14 fine-back wait:2")
    assert [(line["title"], round(line["position_s"])) for line in lines[2::2]] == [("Three", 1), ("Two", 15)]


def test_most_of_a_recording_is_skipped_only_if_the_box_chose_it(tmp_path):
    for name, keys, position_s in [("box", "wait:23", 18), ("listener", "wait:19 next-part wait:3", 3)]:
        home = make_box(tmp_path / name)
        shelve(home, episode(home, "One", 2, 17), episode(home, "Two", 2, 17, 20.5))
        assert place(home, keys) == ("Two", position_s)


def test_switched_off_it_plays_and_its_ends_are_still_jump_points(home):
    shelve(home, *pair(home, skip_repeats=False))
    assert place(home, "wait:11 next-part wait:10.2 coarse-forward") == ("Two", 13)


def test_a_damaged_file_only_means_that_the_repeat_plays(home):
    _, two = pair(home)
    (home.media / two.files["repeats"].name).write_text("{")
    assert place(home, "wait:11 next-part wait:7") == ("Two", 7)


@pytest.mark.parametrize(("arrives_s", "position_s"), [(2, 16), (8, 9)])
def test_a_late_file_never_interrupts(home, arrives_s, position_s):
    shelve(home, pair(home)[0], recording(home, "Two", duration_s=20.5))
    with on_the_bench(home) as bench:
        list(perform(bench, parse(f"wait:11 next-part wait:{arrives_s}")))
        playing = bench.box.renderer.wanted
        shelve(home, *pair(home))
        list(perform(bench, parse("wait:0.5")))
        assert bench.box.renderer.wanted is playing
        assert round(list(perform(bench, parse(f"wait:{8.5 - arrives_s}")))[-1]["position_s"]) == position_s


spans = st.lists(st.integers(0, 60), min_size=2, max_size=2).map(lambda ends: Span(*sorted(ends)))


@given(spans, spans, st.integers(0, 60), st.lists(spans), st.integers(0, 60))
def test_nothing_outside_the_shared_passage_ever_counts_as_heard(ours, theirs, origin_s, heard, position_s):
    our, their = Repeat(*ours, "a", 30), Repeat(*theirs, "a", origin_s)
    listening = Listening(position_s=position_s, heard=join_spans(heard))
    assert not list(heard_in([our], [their._replace(origin="b")], listening))
    for start_s, end_s in heard_in([our], [their], listening):
        assert ours.start_s <= start_s < end_s <= ours.end_s
        assert any(one.start_s <= start_s + our.shift_s - their.shift_s < one.end_s for one in heard)
        assert end_s + our.shift_s - their.shift_s <= theirs.end_s
