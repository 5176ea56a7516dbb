import os
import shutil
import sqlite3
import time

import numpy as np
import pytest

from newscomm_device.home import Home as BoxHome
from newscomm_device.store.notes import save_note
from newscomm_device.sync.ssh_keys import public_key
from newscomm_server.home import Home
from tests.keeping.family import Family, json_in, wav


@pytest.fixture
def backup(family):
    family.drop("books/Emma/One.wav", 1)
    family.exchange()
    family.admin("backup", folder := family.root / "backup")
    return folder


def by_command(family, backup):
    family.admin("restore", backup)


def by_hand(family, backup):
    shutil.copytree(backup, family.home.root, dirs_exist_ok=True)


def spoil(database):
    with database.open("r+b") as file:
        file.seek(database.stat().st_size // 4096 // 2 * 4096)
        file.write(b"\xff" * 12_000)


@pytest.mark.parametrize("restore", [by_command, by_hand])
def test_a_box_keeps_the_last_copies_and_still_reports_to_a_restored_server(family, backup, restore):
    for seed, name in enumerate(["radio/World/Noon", "podcasts/Talk/Heard", "podcasts/Talk/Unheard"], 2):
        os.utime(family.drop(f"{name}.wav", seed), (seed, seed))
    family.exchange()
    assert family.drive("keep wait:9.5")["title"] == "Unheard"
    family.exchange()
    shutil.rmtree(family.home.root)

    restore(family, backup)
    for budget_mb in range(10, 20):  # Its TOCs count on past those that the box has seen.
        family.drop(f"books/Emma/Part {budget_mb}.wav", 1)
        family.admin("source", "Emma", "--speed", budget_mb / 10)
    assert {"Noon", "Unheard"} <= set(family.exchange())
    assert any(family.drive("next")["source"] == "Emma" for _ in family.shelf())
    family.drive("keep")
    family.exchange()
    assert "because it was kept" in family.admin("why", "Emma")


def test_a_bulletin_newer_than_the_backup_stays_the_latest(family):
    os.utime(family.drop("radio/World/Six.wav", 1), (6000, 6000))
    family.exchange()
    family.admin("backup", family.root / "backup")
    seven = family.drop("radio/World/Seven.wav", 2)
    os.utime(seven, (7000, 7000))
    family.exchange()
    seven.unlink()
    by_command(family, family.root / "backup")
    assert family.exchange()[0] == "Seven"
    family.drop("radio/World/Eight.wav", 3)
    assert family.exchange() == ["Eight"]


def test_what_was_heard_and_noted_since_the_backup_is_known_again(family, backup):
    (entry,) = family.toc().entries
    family.drive("wait:5")
    save_note(BoxHome(family.root / "car"), np.arange(1600) % 50, 16_000, entry.id, 2)
    assert family.exchange() == []
    family.drive("wait:1")
    shutil.rmtree(family.root / "car/notes")
    shutil.rmtree(family.home.boxes)
    by_command(family, backup)
    family.sync()
    assert family.exchange() == []
    (note,) = json_in(family.admin("notes", "--json"))
    assert (note["title"], note["position_s"]) == ("One", 2)


@pytest.mark.parametrize("restore", [by_command, by_hand])
def test_a_crashed_homes_journal_is_not_replayed(family, backup, restore):
    crashed = sqlite3.connect(family.home.database, isolation_level=None)
    crashed.execute("UPDATE recordings SET title = 'Stale'")
    journal = family.home.root / "library.db-wal"
    stale = journal.read_bytes()
    crashed.close()
    journal.write_bytes(stale)
    restore(family, backup)
    assert family.sql("SELECT title FROM recordings") == [("One",)]


def test_a_damaged_database_is_named_and_never_replaces_a_good_backup(family, backup):
    good = (backup / "library.db").read_bytes()
    spoil(family.home.database)
    for words in (["backup", backup], ["check"]):
        code, text = family.attempt(*words)
        assert code == 1
        assert "damaged" in text or "malformed" in text
    assert (backup / "library.db").read_bytes() == good
    assert "before-restore-1" in family.admin("restore", backup)
    assert "all are whole" in family.admin("check")


def test_a_damaged_backup_restores_nothing(family, backup):
    spoil(backup / "library.db")
    for folder, cause in [(backup, "is damaged"), (family.root / "car", "is not a backup")]:
        assert cause in family.attempt("restore", folder).text
    assert family.exchange() == ["One"]


def test_a_restore_does_not_revive_revoked_keys(family):
    read, write = (public_key(family.root / name) for name in ("read", "write"))
    family.admin("add-box", "car", "--read-key", read, "--write-key", write)
    family.admin("backup", family.root / "backup")
    family.admin("remove-box", "car")
    by_command(family, family.root / "backup")
    assert read not in family.home.authorized_keys.read_text()


def test_a_password_in_a_subfolder_is_backed_up(family):
    (family.home.root / "secrets").mkdir()
    (family.home.root / "secrets/console").write_text("open sesame")
    family.configure('console.password_file = "secrets/console"')
    family.admin("backup", family.root / "backup")
    assert (family.root / "backup/secrets/console").read_text() == "open sesame"


@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b""), os.unlink], ids=["empty", "missing"])
def test_a_lost_database_sweeps_nothing(family, lose, clock):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    original.unlink()
    media = set(family.home.media.iterdir())
    lose(family.home.database)
    clock(1)
    assert "restore a backup" in family.attempt("scan").text
    family.attempt("init")
    family.attempt("scan")
    assert set(family.home.media.iterdir()) == media


def test_a_moved_home_carries_on(family):
    read, write = (public_key(family.root / name) for name in ("read", "write"))
    family.admin("add-box", "car", "--read-key", read, "--write-key", write)
    for part in (1, 2):
        family.drop(f"books/Emma/0{part}.wav", part)
    family.scan()
    family.admin("remove", "02")
    family.home = Home(family.home.root.rename(family.root / "another place"))
    family.drop("books/Emma/03.wav", 3)
    family.admin("send", "02")
    family.scan()
    assert [entry.title for entry in family.toc().entries] == ["01", "02", "03"]
    assert len(json_in(family.admin("list", "--json"))) == 3
    assert family.home.authorized_keys.read_text().count("another place") == 2


def test_old_media_are_swept_within_minutes(family, monkeypatch):
    whole = family.drop("podcasts/Talk/One.wav", 1).read_bytes()
    for size in (len(whole) // 2, len(whole)):
        family.drop("podcasts/Talk/One.wav", whole[:size])
        family.scan()
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 400)
    family.scan()
    assert len(list(family.home.media.iterdir())) == family.sql("SELECT count(*) FROM media")[0][0]


def test_later_recordings_are_saved_from_the_database_that_is_replaced(family, backup):
    original = family.drop("podcasts/Talk/Later.wav", 2)
    family.scan()
    original.unlink()
    assert "1 recordings that are newer" in family.admin("restore", backup)
    assert "Later" in family.exchange()


def test_a_removal_from_before_the_backup_deletes_no_last_copy(family):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.admin("remove", "One")
    family.admin("backup", family.root / "backup")
    family.admin("send", "One")
    family.exchange()
    family.drive("keep")
    family.exchange()
    original.unlink()
    by_command(family, family.root / "backup")
    assert family.exchange() == ["One"]
    family.sync("car", "--adopt")
    assert list(family.shelf()) == ["One"]


def test_settings_are_set_aside_even_with_no_database(family, backup):
    family.configure("keep_news_days = 99")
    family.home.database.unlink()
    by_command(family, backup)
    assert "99" in (family.home.root / "before-restore-1/server.toml").read_text()


def test_another_librarys_home_gets_the_backups_keys_and_not_its_own(family, tmp_path):
    other = Family(tmp_path / "other")
    for one, box in ((family, "car"), (other, "van")):
        read, write = (public_key(one.root / name) for name in ("read", "write"))
        one.admin("add-box", box, "--read-key", read, "--write-key", write)
    family.admin("backup", family.root / "backup")
    by_command(other, family.root / "backup")
    assert [line.rpartition(":")[2] for line in other.home.authorized_keys.read_text().split("\n")] == [
        "car",
        "car",
        "",
    ]
    other.admin("remove-box", "van")


@pytest.mark.parametrize("keys", ["wait:0", "wait:7"])
def test_a_restored_fragment_does_not_displace_the_whole(family, keys):
    whole = wav(1, 12)
    family.drop("podcasts/Talk/One.wav", whole[: len(whole) // 3])
    family.scan()
    family.admin("backup", family.root / "backup")
    original = family.drop("podcasts/Talk/One.wav", whole)
    family.exchange()
    family.drive(keys)
    before = family.shelf()
    original.unlink()
    by_command(family, family.root / "backup")
    family.exchange()
    assert family.shelf() == before


def test_a_box_reminds_a_restored_server_of_a_send(family, backup):
    family.drive("wait:5")
    assert family.exchange() == []
    family.admin("backup", backup)
    family.admin("send", "One")
    family.sync()
    by_command(family, backup)
    assert family.exchange() == ["One"]
    assert family.shelf()["One"]["verdict"] == "none"


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_replaced_bulletin_leaves_though_its_source_has_a_new_name_and_id(family, backup, is_marked):
    six = family.drop("radio/World/Six.wav", 2)
    os.utime(six, (6000, 6000))
    family.exchange()
    shutil.rmtree(family.home.boxes)
    by_command(family, backup)
    six.parent.rename(six.parent.with_name("Globe"))
    family.drop("podcasts/Another/Two.wav", 3)  # It takes the id that World had.
    family.drop("radio/Globe/Seven.wav", 4)
    family.configure("library_gb = 0.000001")
    family.scan()
    family.sync()
    family.scan()
    assert "leaves car" in family.admin("why", "Six")
    if is_marked:
        assert any(family.drive("next")["title"] == "Six" for _ in family.shelf())
        family.drive("mark")
        family.sync()
    assert ("Six" in family.exchange()) == is_marked


def test_a_new_station_after_a_restore_replaces_no_other_stations_bulletin(family, backup):
    noon = family.drop("radio/World/Noon.wav", 2)
    family.exchange()
    noon.unlink()
    family.home.database.unlink()
    by_command(family, backup)
    family.drop("radio/Local/Traffic.wav", 3)
    assert {"Noon", "Traffic"} <= set(family.exchange())
