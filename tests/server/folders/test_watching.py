"""Watch folders that come, go and hang, and the running daemon."""

import errno
import shutil
import threading

import pytest
from platformdirs import user_cache_path

from newscomm_server.folders import watcher
from newscomm_server.folders.layout import Sighting, WatchFolder, is_on_network, walk, watch_folders
from newscomm_server.folders.notice import notice
from newscomm_server.folders.watcher import Watcher
from newscomm_server.home import Home
from newscomm_server.library import jobs
from newscomm_server.library.jobs import Priority
from newscomm_server.stages import import_file
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from tests.running import eventually, started, tone


def watch(server, path, kind):
    server.home.settings_file.write_text(
        f'settle_s = 0\nvoice = ""\n[[watch]]\npath = "{path}"\nkind = "{kind}"'
    )
    vars(server.home).pop("settings", None)


def sees(watching, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return eventually(lambda: any(bytes(path) in one.stamps for one in watching.sightings()), 30)


def running(server):
    return started("server", "run", "--home", server.home.root)


def jobs_in(server, state):
    return server.library.value("SELECT count(*) FROM jobs WHERE stage = 'take' AND state = ?", state)


def ready(server):
    return server.library.column("SELECT title FROM recordings")


def test_a_share_has_a_kind_and_loses_nothing_while_it_is_away(server, tmp_path):
    share = tone(tmp_path / "Emma/01.mp3").parent
    for kind in ("podcast", "book"):
        watch(server, share, kind)
        server.scan()
    query = "SELECT kind, name FROM recordings JOIN sources s ON s.id = source_id"
    assert server.library.rows(query) == [("book", "Emma")]
    share.rename(tmp_path / "away")
    server.scan()
    share.mkdir()
    server.scan()
    assert server.titles() == ["01"]


def test_a_share_that_hangs_holds_up_neither_the_daemon_nor_a_worker(server, tmp_path, monkeypatch):
    share, released = tmp_path / "share", threading.Event()
    watch(server, share, "news")
    tone(server.incoming / "radio/local.mp3")
    monkeypatch.setattr(watcher, "walk", lambda top: (top != share or released.wait()) and walk(top))
    monkeypatch.setattr(import_file, "_probe", lambda path: released.wait())
    for module in (watcher, import_file):
        monkeypatch.setattr(module, "PATIENCE_S", 1)
    try:
        for name in ("a.mp3", "b.mp3"):
            with pytest.raises(NewsCommError, match="does not answer"):
                import_file.check_that_it_answers(share, share / name)
        assert server.scan()["radio/local.mp3"].state == "ready"
    finally:
        released.set()


@pytest.mark.parametrize("poll_s", [None, 0.1])
def test_a_watch_folder_may_come_late_and_be_remade(tmp_path, monkeypatch, poll_s):
    monkeypatch.setattr(watcher, "CHECK_S", 0.1)
    folder = tmp_path / "watched"
    watching = Watcher(WatchFolder(folder, "book", poll_s))
    assert sees(watching, folder / "a.mp3")
    shutil.rmtree(folder)
    assert sees(watching, folder / "b.mp3")
    (tmp_path / "Moved/CD1").mkdir(parents=True)
    (tmp_path / "Moved").rename(folder / "Moved")
    assert sees(watching, folder / "Moved/CD1/c.mp3") and sees(watching, folder / "Moved/CD1/d.mp3")
    watching.stop()


def test_past_the_inotify_limit_a_folder_is_polled(tmp_path, monkeypatch, caplog):
    def refuse(_):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(watcher.Observer, "start", refuse)
    monkeypatch.setattr(watcher, "POLL_S", 0.1)
    watching = Watcher(WatchFolder(tmp_path))
    assert sees(watching, tmp_path / "a.mp3") and sees(watching, tmp_path / "b.mp3")
    watching.stop()
    assert caplog.text.count("limit reached") == 1


def test_network_mounts_are_told_from_local_ones(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text(
        "/dev/sda / ext4 rw 0 0\n//nas/a /mnt/my\\040nas cifs rw 0 0\n/dev/sdb /mnt/usb fuseblk rw 0 0"
    )
    found = [
        is_on_network(tmp_path / path, mounts) for path in ("/mnt/my nas/books", "/mnt", "/mnt/usb", "x")
    ]
    assert found == [True, True, False, False]


@pytest.mark.parametrize("path", ["relative", "{home}", "{home}/incoming/radio", "{home}/media"])
def test_a_wrong_watch_folder_is_refused(tmp_path, path):
    home = Home(tmp_path)
    home.settings_file.write_text(f'[[watch]]\nkind = "news"\npath = "{path.format(home=tmp_path)}"')
    with pytest.raises(NewsCommError, match=r"watch\.path"):
        _ = home.settings


def test_the_news_overtakes_2000_old_episodes(server, tmp_path):
    episode = tone(tmp_path / "x.wav").read_bytes()
    for number in range(2000):
        (server.incoming / f"podcasts/{number}.wav").write_bytes(episode[:-2] + number.to_bytes(2))
    with running(server):
        eventually(lambda: jobs_in(server, "working"))
        tone(tmp_path / "today.mp3", 300).rename(server.incoming / "radio/today.mp3")
        eventually(lambda: "today" in ready(server))
        assert jobs_in(server, "waiting") > 1000


def test_work_resumes_after_a_crash_and_a_vanished_file_harms_nothing(server):
    doomed = tone(server.incoming / "podcasts/a.mp3", 300)
    tone(server.incoming / "radio/b.mp3", 400)
    (folder,) = watch_folders(server.home)
    notice(server.library, folder, Sighting(folder.path, dict(walk(folder.path))))
    with sole_use(user_cache_path("newscomm", ensure_exists=True)), running(server) as daemon:
        eventually(lambda: jobs_in(server, "working"))  # It cannot finish while the models are locked.
        daemon.kill()
    assert jobs.claim(server.library, Priority.SERIES, one_pass=False) or jobs_in(server, "working") == 2
    doomed.unlink()
    with running(server):
        eventually(lambda: jobs_in(server, "done") == 2)
    assert ready(server) == ["b"]


def test_a_file_is_not_taken_until_it_settles(server):
    server.home.settings_file.write_text('settle_s = 3600\nvoice = ""\n')
    due = lambda: server.library.value("SELECT due FROM jobs WHERE stage = 'take' AND NOT attempts")  # noqa: E731
    with running(server):
        path = tone(server.incoming / "x.mp3")
        first = eventually(due)
        tone(path, 440, 4)
        eventually(lambda: due() > first)
    assert ready(server) == []
