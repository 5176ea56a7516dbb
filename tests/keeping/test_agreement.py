"""The box and the server must come to one view."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from newscomm_device.home import Home as BoxHome
from newscomm_device.store.notes import save_note
from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_shared.repeats import Repeat, heard_in
from newscomm_shared.structure import Excerpt, Span, Structure
from newscomm_shared.usage import Listening, Usage
from tests.keeping.family import json_in, succeed, wav


@pytest.mark.parametrize("scans", [True, False])
@pytest.mark.parametrize("keys", ["wait:5", "drop"])
def test_a_recording_that_is_sent_again_stays(family, keys, scans):
    family.drop("podcasts/Talk/One.wav", 1)
    family.exchange()
    for _ in range(2):
        family.drive(keys)
        family.exchange() if scans else family.sync()
        family.admin("send", "One")
        family.sync()
        assert family.drive("wait:0.5")["playing"]
        assert family.exchange() == ["One"]
    family.drive(keys)
    assert family.exchange() == []


def test_a_removed_recording_leaves_the_box_though_it_was_kept(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.sync()
    family.drive("keep")
    family.sync()
    family.admin("remove", "One")
    family.sync()
    assert family.shelf() == {}


def test_a_rebuilt_servers_bleep_list_holds_at_once(family):
    family.drop("podcasts/Talk/Old.wav", 1)
    family.exchange()
    shutil.rmtree(family.home.root)
    family.admin("init")
    family.admin("add-box", "car")
    family.admin("box", "--bleep-english")
    family.sync()
    assert family.shelf() == {}
    assert "1 held back" in succeed("device", "list", "--home", family.root / "car")


def test_a_jump_that_was_undone_passes_over_nothing():
    report = Repeat(0, 40, "a", 0)
    undone = Listening(position_s=3, heard=(Span(0, 3), Span(90, 91)))
    assert list(heard_in([report], [report], undone)) == [(0, 3)]
    assert list(heard_in([report], [report], Listening(position_s=91, heard=undone.heard))) == [(0, 40)]


@pytest.mark.parametrize("scans_between", [True, False])
def test_two_boxes_on_one_folder_remove_nothing_of_each_others(family, scans_between):
    for part in (1, 2):
        family.drop(f"podcasts/Talk/{part}.wav", part)
    family.exchange() if scans_between else (family.scan(), family.sync())
    family.add_box("van", folder="car")
    family.sync("van")
    family.drive("wait:5 play", "van")
    assert family.exchange("van") == ["2"]
    for _ in range(2):
        assert "Another box" in family.sync()
        assert family.exchange() == ["1", "2"]
        assert family.shelf()["1"]["verdict"] == "none"
        assert "two boxes" in family.admin("status")
        family.exchange("van")

    family.admin("add-box", "van")
    settings = family.root / "van/device.toml"
    settings.write_text(settings.read_text().replace("boxes/car", "boxes/van"))
    for box in ("van", "car"):
        family.sync(box, "--adopt")
        family.exchange(box)
        assert "Another box" not in family.sync(box)
    assert "two boxes" not in family.admin("status")


def test_a_reflashed_box_is_no_rival(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.exchange()
    family.drive("wait:2")
    family.exchange()
    shutil.rmtree(family.root / "car")
    family.add_box("car")
    assert "Another box" not in family.sync() + family.sync()
    assert family.shelf()["One"]["position_s"] > 1
    family.drive("wait:5")
    assert family.exchange() == []
    assert "two boxes" not in family.admin("status")


def test_a_note_in_a_summary_is_at_its_place_in_the_whole(family):
    family.drop("podcasts/Talk/One.wav", 1)
    recording_id = family.scan()["One"]["id"]
    summary = Structure(duration_s=11, excerpts=(Excerpt(0, 10, 15), Excerpt(6, 100, 105)))
    summary.save(draft := family.home.root / "summary.json")
    with Library(family.home) as library:
        media.attach(library, recording_id, {media.SUMMARY_STRUCTURE: media.store(library, draft)})
    save_note(BoxHome(family.root / "car"), np.arange(1600) % 50, 16_000, f"{recording_id}-summary", 8)
    family.exchange()
    assert json_in(family.admin("notes", "--json"))[0]["position_s"] == 102


def test_a_note_that_came_while_whisper_was_off_is_transcribed_later(family):
    save_note(BoxHome(family.root / "car"), np.arange(1600) % 50, 16_000, "", 0)
    family.exchange()
    family.home.settings_file.write_text('voice = ""')
    family.scan()
    assert json_in(family.admin("notes", "--json"))[0]["text"] is not None


def test_a_box_of_the_first_release_is_not_argued_with_for_ever(family):
    whole = wav(1, 12)
    for size in (len(whole) // 3, len(whole)):
        family.drop("podcasts/Talk/One.wav", whole[:size])
        recording_id = family.scan()["One"]["id"]
    heard = Listening(counter=5, position_s=4, verdict="heard")
    for _ in range(4):
        Usage(recordings={recording_id: heard}).save(family.home.boxes / "car/inbox/usage.json")
        family.scan()
        if amended := family.toc().usage.get(recording_id):  # Such a box takes it for a rewound card.
            heard = replace(heard, counter=heard.counter + amended.counter)
    assert heard.counter == 11


def test_a_keep_outlasts_a_send_that_the_box_had_not_seen(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.exchange()
    family.drive("drop")
    family.sync()
    family.admin("send", "One")
    family.drive("previous keep")
    family.exchange()
    assert family.shelf()["One"]["kept"]
