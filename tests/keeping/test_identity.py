"""A recording is its audio, not its path."""

import os
import shutil
import subprocess
import time

import pytest

from newscomm_server.library.jobs import Stage
from newscomm_server.stages import analyze
from newscomm_shared.structure import Point, Structure
from tests.keeping.family import Family, wav


def test_a_preface_goes_in_and_the_rest_are_renumbered(family):
    for part in (1, 2, 3):
        family.drop(f"books/Emma/0{part}.wav", part)
    family.exchange()
    family.drive("wait:6")
    before = family.shelf()
    for part, seed in enumerate((9, 1, 2, 3), 1):
        family.drop(f"books/Emma/0{part}.wav", seed)
    assert family.exchange() == ["01", "03", "04"]
    after = family.shelf()
    assert after["01"]["position_s"] == 0
    assert (after["03"]["id"], after["03"]["position_s"]) == (before["02"]["id"], before["02"]["position_s"])
    assert after["04"]["id"] == before["03"]["id"]


def test_other_audio_under_a_heard_name_plays_and_replaces_the_part(family):
    for part in (1, 2):
        family.drop(f"books/Emma/{part}.wav", part)
    family.exchange()
    family.drive("wait:4.2 restart play")
    old = family.scan()["2"]["id"]
    for part in (1, 2):
        family.drop(f"books/Emma/{part}.wav", part + 5)
    assert family.exchange() == ["1", "2"]
    assert "written over" in family.admin("why", old)
    family.admin("send", old)
    family.exchange()
    assert len(family.toc().entries) == 3


def test_another_encoding_of_a_part_keeps_its_place(family):
    path = family.drop("books/Emma/1.audio", wav(1, 12))
    family.exchange()
    family.drive("wait:5")
    before = family.shelf()["1"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", path, family.root / "x.mp3"], check=True)
    shutil.copy(family.root / "x.mp3", path)
    assert family.exchange() == ["1"]
    assert [family.shelf()["1"][name] for name in ("id", "position_s")] == [
        before["id"],
        before["position_s"],
    ]


@pytest.mark.parametrize("syncs_first", [True, False])
def test_a_fragment_that_was_heard_goes_on_from_its_end(family, syncs_first):
    whole = wav(1, 12)
    family.drop("podcasts/Talk/One.wav", whole[: len(whole) // 3])
    family.exchange()
    family.drive("wait:5")
    if syncs_first:
        assert family.exchange() == []
    family.drop("podcasts/Talk/One.wav", whole)
    assert family.exchange() == ["One"]
    assert family.shelf()["One"]["position_s"] == pytest.approx(4, abs=0.1)
    family.drive("wait:13")
    assert family.exchange() == []


def test_a_fragment_of_a_known_recording_hands_over_its_place(family):
    family.drop("podcasts/Talk/One.wav", whole := wav(1, 12))
    family.scan()
    family.drop("podcasts/Also/Copy.wav", whole[: len(whole) // 2])
    family.exchange()
    assert family.drive("wait:3 mark")["title"] == "Copy"
    family.exchange()
    family.drop("podcasts/Also/Copy.wav", whole)
    assert family.exchange() == ["One"]
    (listening,) = family.toc().usage.values()
    assert listening.position_s > 2 and listening.bookmarks_s


def test_a_digit_in_a_folder_does_not_number_the_episodes(tmp_path):
    family = Family(tmp_path / "disk 2")
    for seed, name in enumerate(["Zebras", "Apes", "Moles"], 1):
        os.utime(family.drop(f"podcasts/Radio 4 Comedy/{name}.wav", seed), (seed, seed))
    family.scan()
    assert [entry.title for entry in family.toc().entries] == ["Zebras", "Apes", "Moles"]


def copy_then_delete(family, old, new):
    shutil.copytree(old, new)
    family.scan()
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [lambda _, old, new: old.rename(new), copy_then_delete])
def test_a_renamed_folder_keeps_its_settings_both_ways(family, move):
    family.drop("podcasts/Another/One.wav", 1)
    old = family.drop("podcasts/Talk/Two.wav", 2).parent
    family.scan()
    family.admin("source", "Talk", "--speed", "1.5")
    family.admin("box", "--favourites", "Talk")
    family.exchange()
    assert family.drive("speed")["speed"] == 1.75
    for name in ("Zed", "Talk"):
        move(family, old, old := old.with_name(name))
        family.exchange()
        assert [(one.source, one.speed) for one in family.toc().entries] == [(name, 1.5), ("Another", 1)]
        assert family.drive("wait:0.1")["speed"] == 1.75
        assert len(family.admin("sources").splitlines()) == 2


def test_a_clock_that_was_a_year_ahead_holds_nothing_up(family, clock):
    clock(365)
    os.utime(family.drop("radio/World/Wrong.wav", 1), (time.time(), time.time()))
    family.scan()
    family.sql("UPDATE jobs SET state = 'waiting', due = ? WHERE stage = 'summarize'", time.time())
    clock(0)
    family.drop("radio/World/Right.wav", 2)
    assert family.exchange() == ["Right"]


def test_a_better_analysis_reaches_the_box_with_no_new_audio(family, monkeypatch):
    family.drop("podcasts/Talk/One.wav", wav(1, 8))
    family.exchange()
    family.drive("wait:3")
    (family.home.incoming / "podcasts/Talk/One.wav").unlink()
    place, (before,) = family.shelf()["One"]["position_s"], family.toc().entries
    monkeypatch.setattr(analyze, "analyze", lambda *_, **__: Structure(duration_s=8, points=(Point(6, 1),)))
    for stage in Stage:
        monkeypatch.setattr(stage, "version", stage.version + 1)
    family.exchange()
    assert family.toc().entries[0].files["audio"] == before.files["audio"]
    assert family.shelf()["One"]["position_s"] == place
    assert family.drive("coarse-forward")["position_s"] == 6
    stale = [
        stage
        for stage, version in family.sql("SELECT stage, version FROM jobs")
        if version < Stage(stage).version
    ]
    assert stale == ["take"]


@pytest.mark.parametrize("target", ["radio/World", "radio/New", "podcasts/Other"])
def test_moving_a_folders_last_file_merges_no_sources(family, target):
    first, last = (family.drop(f"podcasts/Talk/{name}.wav", seed) for seed, name in enumerate("ab", 1))
    family.scan()
    family.drop("radio/World/Noon.wav", 3)
    family.drop("podcasts/Other/c.wav", 4)
    family.scan()
    family.drop(f"{target}/b.wav", last.read_bytes())
    shutil.rmtree(first.parent)
    assert family.scan()["a"]["source"] == "Talk"


def test_a_download_that_begins_again_and_stalls_keeps_the_place(family):
    whole = wav(1, 24)
    family.drop("podcasts/Talk/One.wav", whole[: len(whole) // 2])
    family.exchange()
    family.drive("wait:8")
    for share in (0.2, 0.3, 1):
        family.drop("podcasts/Talk/One.wav", whole[: round(len(whole) * share)])
        assert family.exchange() == ["One"]
        assert family.shelf()["One"]["position_s"] == pytest.approx(8, abs=0.2)
    assert family.shelf()["One"]["duration_s"] == 24


def test_the_whole_waits_until_the_server_knows_that_its_fragment_was_heard(family):
    whole = wav(1, 12)
    family.drop("podcasts/Talk/One.wav", whole[: len(whole) // 3])
    family.exchange()
    family.drive("wait:5")
    family.drop("podcasts/Talk/One.wav", whole)
    family.scan()
    family.sync()
    family.drive("play wait:6")  # In the whole, this would pass for a second hearing.
    assert family.exchange() == ["One"]
    assert [family.shelf()["One"][name] for name in ("duration_s", "verdict")] == [12, "none"]
