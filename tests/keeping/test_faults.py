"""One fault stops only what it touches."""

import os
import resource
import shutil
import sqlite3

import psutil
import pytest

from newscomm_server.delivery import outbox
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.library.database import Library
from newscomm_server.stages import admit
from tests.keeping.family import wav
from tests.running import eventually, started
from tests.server.feeds.publisher import item, rss


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"0" * 8)


def rot(path):
    """A failing disk changes no date."""
    before = path.stat()
    overwrite(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def lose(path):
    for link in path.parents[1].rglob(path.name):
        link.unlink()


@pytest.mark.parametrize("role", ["audio", "structure"])
@pytest.mark.parametrize("harm", [overwrite, lose, os.unlink])
@pytest.mark.parametrize("source", ["original", "feed", "backup"])
def test_a_damaged_file_is_mended(family, site, source, harm, role):
    if source == "feed":
        site.pages["/feed"] = rss(item(1))
        family.admin("feed", "add", f"{site.root}/feed")
    else:
        original = family.drop("podcasts/Talk/Episode 1.wav", 1)
    family.scan()
    if source == "backup":
        family.admin("backup", family.root / "backup")
        original.unlink()
    harm(family.stored("Episode 1", role))
    family.scan()
    assert "1 new" in family.sync()
    assert "all are whole" in family.admin("check")


def test_what_cannot_be_mended_is_named_and_the_rest_goes_on(family):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    original.unlink()
    lose(family.stored("One"))
    family.drop("radio/World/Noon.wav", 2)
    assert family.exchange() == ["Noon"]
    assert "Talk: One" in family.admin("backup", family.root / "backup")
    for words in (["status"], ["list"], ["why", "One"]):
        assert "no original, feed or backup has it" in family.admin(*words)
    code, text = family.attempt("check")
    assert code == 1 and "Talk: One" in text
    family.drop("podcasts/Talk/One.wav", 1)
    assert family.exchange() == ["Noon", "One"]


def test_a_box_keeps_its_copy_of_what_the_server_has_lost(family):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.exchange()
    original.unlink()
    lose(family.stored("One"))
    family.drop("radio/World/Noon.wav", 2)
    assert family.exchange() == ["Noon", "One"]


def test_silent_damage_is_found_by_a_box_or_by_check(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    rot(family.stored("One"))
    with pytest.raises(AssertionError, match="did not arrive whole"):
        family.sync()
    assert family.exchange() == ["One"]
    rot(family.stored("One"))
    assert "1 were damaged" in family.admin("check")
    assert "all are whole" in family.admin("check")


def test_a_damaged_file_never_replaces_its_good_copy_in_a_backup(family):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.admin("backup", family.root / "backup")
    original.unlink()
    rot(family.stored("One"))
    family.admin("backup", family.root / "backup")
    assert "1 of those had a good copy" in family.admin("check")
    assert family.exchange() == ["One"]


@pytest.mark.parametrize("harm", [overwrite, lose, lambda path: path.write_text("{")])
def test_damaged_annotations_are_made_again(family, harm):
    family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.sql("INSERT INTO transcripts SELECT recording_id, name FROM media WHERE role = 'audio'")
    family.sql("""UPDATE boxes SET interests = '["ferry"]', bleep_words = '["darn"]'""")
    family.scan()
    harm(family.stored("One", "marks-%"))
    assert family.exchange() == ["One"]


@pytest.mark.parametrize(
    "error", [sqlite3.OperationalError("database or disk is full"), RuntimeError("bad model")]
)
def test_the_machines_fault_never_fails_a_good_file(family, monkeypatch, error):
    def fail(*_, **__):
        raise error

    family.drop("podcasts/Talk/One.wav", 1)
    with monkeypatch.context() as patch:
        patch.setattr(admit, "prepare", fail)
        for _ in range(4):
            assert str(error) in family.attempt("scan").text
    assert family.exchange() == ["One"]


def test_a_file_that_an_earlier_release_gave_up_on_is_tried_again(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.sql(
        "UPDATE jobs SET state = 'failed', reason = 'work on it crashed with exit code 1', attempts = 3"
    )
    assert family.scan()["One"]["state"] == "ready"


def test_a_stray_file_in_drafts_is_cleared(family):
    (family.home.drafts / "stray").touch()
    (family.home.drafts / "link").symlink_to(family.home.incoming)
    family.scan()
    assert not list(family.home.drafts.iterdir())
    assert (family.home.incoming / "radio").exists()


def test_a_box_may_be_removed_while_the_daemon_goes_round(family, monkeypatch):
    family.admin("add-box", "van")
    plan = outbox.plan

    def remove_van_meanwhile(*arguments):
        family.sql("DELETE FROM boxes WHERE name = 'van'")
        shutil.rmtree(family.home.boxes / "van", ignore_errors=True)
        return plan(*arguments)

    monkeypatch.setattr(outbox, "plan", remove_van_meanwhile)
    with Library(family.home) as library:
        Dispatcher(library).tend()
    assert [path.name for path in family.home.boxes.iterdir()] == ["car"]


def test_the_daemon_outlasts_a_disk_that_takes_no_writes(family):
    with started("server", "run", "--home", family.home.root) as daemon:
        daemon.stdout.readline()
        process, unlimited = psutil.Process(daemon.pid), (resource.RLIM_INFINITY,) * 2
        process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        writes = process.io_counters().write_count
        family.drop("radio/World/Noon.wav", wav(1))
        eventually(lambda: daemon.poll() is not None or process.io_counters().write_count > writes + 1)
        process.rlimit(resource.RLIMIT_FSIZE, unlimited)
        eventually(lambda: daemon.poll() is not None or family.toc().entries)
        assert daemon.poll() is None


def test_good_audio_outlasts_its_structure_and_lost_audio_fails_the_check(family, site):
    site.pages["/feed"] = rss(item(1))
    family.admin("feed", "add", f"{site.root}/feed")
    family.scan()
    del site.pages["/1.wav"]
    lose(family.stored("Episode 1", "structure"))
    family.admin("check")
    assert [entry.title for entry in family.toc().entries] == ["Episode 1"]
    lose(family.stored("Episode 1"))
    code, text = family.attempt("check")
    assert code == 1 and "Show: Episode 1" in text


def test_a_later_backup_mends_an_earlier_one(family):
    family.drop("podcasts/Talk/One.wav", 1)
    family.scan()
    family.admin("backup", family.root / "backup")
    rot(family.root / "backup/media" / family.stored("One").name)
    assert "1 media files were new" in family.admin("backup", family.root / "backup")


@pytest.mark.parametrize("is_rot", [False, True])
def test_a_box_is_not_told_to_delete_the_last_good_copy(family, is_rot):
    original = family.drop("podcasts/Talk/One.wav", 1)
    family.exchange()
    original.unlink()
    family.drive("mark wait:5")
    family.sync()
    status = (audio := family.stored("One")).stat()
    audio.write_bytes(bytes(status.st_size))
    if is_rot:
        os.utime(audio, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert family.exchange() == ["One"]


@pytest.mark.parametrize(
    ("keys", "is_replaced", "stays"),
    [("wait:5", False, False), ("mark wait:5", True, True), ("wait:1", True, False)],
)
def test_why_knows_whether_a_box_keeps_what_the_library_has_lost(family, keys, is_replaced, stays):
    original = family.drop("radio/World/Six.wav", 1)
    family.exchange()
    original.unlink()
    family.drive(keys)
    family.sync()
    overwrite(family.stored("Six"))
    if is_replaced:
        family.drop("radio/World/Seven.wav", 2)
    family.scan()
    assert ("stays on car" if stays else "leaves car") in family.admin("why", "Six")
    assert ("Six" in family.exchange()) == stays


def test_a_lost_revision_fails_no_sync_of_a_box_that_has_the_earlier_one(family):
    whole = wav(1, 12)
    family.drop("podcasts/Talk/One.wav", whole[: len(whole) // 3])
    family.exchange()
    original = family.drop("podcasts/Talk/One.wav", whole)
    family.scan()
    original.unlink()
    lose(family.stored("One"))
    assert family.exchange() == ["One"]
