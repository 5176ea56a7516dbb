from dataclasses import replace

import numpy as np
import pytest
import soundfile

from newscomm_device.player.messages import Key
from newscomm_shared.annotations import ROLE, Annotations
from newscomm_shared.bleep import PITCH_HZ
from newscomm_shared.structure import Span
from newscomm_shared.toc import AUDIO_RATE
from tests.device.boxes import device, make_box, recording, shelve, simulate, store
from tests.device.test_player import BOOK, TALK, World, shelf_of


def annotated(home, title, annotations, checked="list", **changes):
    entry = recording(home, title)
    files = entry.files | {ROLE: store(home, annotations.to_bytes(), "json")}
    return replace(entry, files=files, checked=checked, **changes)


@pytest.mark.parametrize("speed", [0.8, 1, 2.5])
def test_a_bleep_leaves_nothing_of_the_sound_at_any_speed(tmp_path, speed):
    home = make_box(tmp_path / "box")
    shelve(home, annotated(home, "One", Annotations(bleeps=(Span(2, 3),)), speed=speed), bleep_list="list")
    simulate(home, "wait:5", "--record", tmp_path / "out.wav")
    samples = soundfile.read(tmp_path / "out.wav")[0]

    def power(start_s, end_s):
        part = samples[round(start_s / speed * AUDIO_RATE) : round(end_s / speed * AUDIO_RATE)]
        spectrum, hz = (
            np.abs(np.fft.rfft(part * np.hanning(len(part)))) ** 2,
            np.fft.rfftfreq(len(part), 1 / AUDIO_RATE),
        )
        return spectrum[hz < 300].sum(), spectrum[abs(hz - PITCH_HZ) < 100].sum()

    (source, tone), (source_after, tone_after) = power(2.1, 2.9), power(3.2, 3.9)
    assert source < tone / 1000
    assert tone_after < source_after / 1000


def test_only_what_was_checked_against_this_list_plays(tmp_path):
    home = make_box(tmp_path)
    old, good = (
        annotated(home, "Old", Annotations(), checked="old list"),
        annotated(home, "Good", Annotations(mentions_s={"word": (4.5,)})),
    )
    shelve(home, recording(home, "Unchecked"), old, good, bleep_list="list")
    shown = simulate(home, "wait:0.1 next previous coarse-forward")
    assert {one["title"] for one in shown} == {"Good"}
    assert "2 held back" in shown[0]["lcd"][1]
    assert shown[-1]["position_s"] == 4.5
    assert [one["title"] for one in device(home, "list", "--json")] == ["Good"]


def test_a_recording_whose_bleeps_are_damaged_never_plays(tmp_path):
    home = make_box(tmp_path / "box")
    shelve(home, entry := annotated(home, "One", Annotations()), bleep_list="list")
    (home.media / entry.files[ROLE].name).write_text("{")
    shown = simulate(
        home, "wait:1 play wait:1 restart wait:1 previous fine-back wait:1", "--record", tmp_path / "out.wav"
    )
    assert not any(one["playing"] for one in shown)
    assert np.abs(soundfile.read(tmp_path / "out.wav", start=AUDIO_RATE * 7 // 2)[0]).max() == 0


def test_a_new_list_stops_what_is_playing_and_says_so():
    world = World(shelf_of(TALK, BOOK)).do(20, Key.NEXT, Key.PREVIOUS, 5)
    world.do(replace(shelf_of(TALK, BOOK), bleep_list="list"))
    assert (world.state.mode, world.sound.entry) == ("waiting", None)
    assert "holding" in world.says
    assert world.do(Key.PLAY, Key.FINE_BACK, Key.RESTART).state.mode == "waiting"
