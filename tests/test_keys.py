"""A box's restricted keys, through a real sshd and rrsync."""

import shlex
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest

from newscomm_device.home import Home as BoxHome
from newscomm_device.settings import Settings, SyncSettings
from newscomm_device.sync.exchange import sync
from newscomm_device.sync.link import ALWAYS
from newscomm_device.sync.ssh_keys import public_key
from newscomm_server.delivery import ssh_keys
from newscomm_server.delivery.ssh_keys import public_keys
from newscomm_server.home import Home
from newscomm_shared.cli import main
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from newscomm_shared.notes import Notes
from newscomm_shared.settings import load_settings
from newscomm_shared.shapes import ShapeError
from newscomm_shared.usage import Usage
from tests.device.test_sync import Pair
from tests.running import eventually
from tests.sshd import LOGIN, sshd


class Keyed:
    def __init__(self, tmp_path, capsys):
        self.home, self.box = Home(tmp_path / "it's a server"), BoxHome(tmp_path / "100% my box")
        assert main(["device", "init", "--home", str(self.box.root), "--server", LOGIN]) == 0
        self.keys = shlex.split(capsys.readouterr().out.splitlines()[-1])[4:]
        assert self.server("init") == self.server("add-box", "van") == 0
        assert self.server("add-box", "car", *self.keys) == 0
        self.outbox, self.inbox = (self.home.boxes / "car" / name for name in ("outbox", "inbox"))
        self.pair = Pair(tmp_path)
        self.pair.exchange, self.pair.media = self.outbox.parent, self.outbox / "media"
        self.pair.offer("news1", "part1")

    def server(self, *words):
        return main(["server", *words, "--home", str(self.home.root)])

    def sync(self, **changes):
        settings = load_settings(self.box.settings, Settings).sync
        return sync(self.box, replace(settings, ssh_options=(f"Port={self.port}",), **changes))

    def ssh(self, key):
        hosts = ("-oStrictHostKeyChecking=accept-new", f"-oUserKnownHostsFile={self.box.root.parent}/hosts")
        return ["ssh", f"-p{self.port}", "-oBatchMode=yes", *hosts, "-i", f"{key}_key"]

    def succeeds(self, *command):
        return subprocess.run(command, cwd=self.box.root / "keys", capture_output=True).returncode == 0

    def rsync(self, key, *words):
        return self.succeeds("rsync", "-e", " ".join(self.ssh(key)), *words)


@pytest.fixture
def keyed(tmp_path, capsys):
    keyed = Keyed(tmp_path, capsys)
    with sshd(tmp_path / "sshd", keyed.home.authorized_keys) as (_, keyed.port):
        yield keyed


def test_a_box_syncs_with_the_printed_keys_until_it_is_removed(keyed):
    assert "2 new" in keyed.sync()
    assert Usage.load(keyed.inbox / "usage.json").holding == ("news1", "part1")
    assert keyed.server("add-box", "car") == 0
    assert len(keyed.home.authorized_keys.read_text().splitlines()) == 2
    assert keyed.server("remove-box", "car") == 0
    with pytest.raises(NewsCommError, match="refuses this box's keys"):
        keyed.sync()
    assert [path.name for path in keyed.home.boxes.iterdir()] == ["van"]


def test_each_key_does_only_its_own_job(keyed, tmp_path):
    got, toc = tmp_path / "got", (keyed.outbox / "toc.json").read_bytes()
    assert keyed.rsync("read", f"{LOGIN}toc.json", got)
    for other in ("../../van/outbox/toc.json", keyed.home.database):
        assert not keyed.rsync("read", f"{LOGIN}{other}", got)
    got.write_text("changed")
    assert not keyed.rsync("read", got, f"{LOGIN}toc.json")
    assert not keyed.rsync("write", *ALWAYS, got, f"{LOGIN}../outbox/toc.json")
    assert not keyed.rsync("write", "-r", f"{LOGIN}.", tmp_path / "inbox")
    assert not any(keyed.succeeds(*keyed.ssh(key), LOGIN[:-1], "ls") for key in ("read", "write"))
    assert (keyed.outbox / "toc.json").read_bytes() == toc


def sent(keyed):
    """Return the size of each file that the write key has left on the server."""
    files = [path for path in keyed.inbox.parent.rglob("*") if not path.is_dir()]
    return {path.name: path.lstat().st_size for path in files if keyed.outbox not in path.parents}


def test_an_upload_is_one_file_of_bounded_size(keyed, tmp_path):
    (junk := tmp_path / "junk").mkdir()
    for number in range(300):
        (junk / str(number)).write_bytes(Usage().to_bytes())
    (tmp_path / "link").symlink_to(keyed.home.database)
    (tmp_path / "usage.json").write_bytes(Usage().to_bytes() + bytes(40_000_000))
    (tmp_path / "notes.json").write_text("something else")
    for words in (
        ["-r", f"{junk}/"],
        list(junk.iterdir()),
        ["-l", tmp_path / "link"],
        [tmp_path / "link", "--partial-dir=kept"],
        [tmp_path / "usage.json"],
        [tmp_path / "notes.json"],
    ):
        assert not keyed.rsync("write", *ALWAYS, *words, f"{LOGIN}.")
        eventually(lambda: not sent(keyed))
    assert "2 new" in keyed.sync()


def test_notes_and_usage_each_reach_their_place_in_an_inbox_that_had_gone(keyed, tmp_path):
    keyed.inbox.rmdir()
    for name, document in {"notes.json": Notes(), "usage.json": Usage()}.items():
        document.save(tmp_path / name)
        assert keyed.rsync("write", *ALWAYS, tmp_path / name, f"{LOGIN}.")
        assert (keyed.inbox / name).read_bytes() == document.to_bytes()
    assert sent(keyed).keys() == {"notes.json", "usage.json"}


def test_dropped_links_leave_room_for_a_sync_but_uploads_at_once_are_few(keyed):
    keyed.sync()
    *others, last = sorted((keyed.inbox.parent / "uploads").iterdir())
    with ExitStack() as busy:
        for slot in others:
            busy.enter_context(sole_use(slot))
        keyed.sync()
        with sole_use(last), pytest.raises(NewsCommError, match="too many uploads"):
            keyed.sync()


def test_keys_of_the_first_release_work_in_a_moved_home(keyed):
    file, (_, read, _, write) = keyed.home.authorized_keys, keyed.keys
    read, write = public_keys(read, write)
    first_release = (
        f'restrict,command="rrsync -ro /old/boxes/car/outbox" {read} newscomm:car\n'
        'restrict,command="cd /old/boxes/car/inbox || exit; ulimit -f 31250; '
        "timeout 60 rrsync -wo -munge -no-del -no-lock .; code=$?; chmod -R u+rwX .; "
        "find . -mindepth 1 ! '(' '(' -path ./usage.json -o -path ./notes.json ')' -type f ')' -delete; "
        f'exit $code" {write} newscomm:car\n'
    )
    today, foreign = file.read_bytes(), b"# caf\xe9\r\n\nssh-ed25519 AAAA newscomm:car\n"
    file.write_bytes(foreign + first_release.encode())
    ssh_keys.refresh(keyed.home)
    assert file.read_bytes() == foreign + today
    assert "2 new" in keyed.sync()
    written = file.stat().st_ino
    ssh_keys.refresh(keyed.home)
    assert file.stat().st_ino == written


def test_a_home_without_keys_gets_no_file_of_them(tmp_path):
    ssh_keys.refresh(Home(tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_changed_host_key_stops_the_sync(keyed, tmp_path):
    keyed.sync()
    hosts = keyed.box.root / "keys" / "known_hosts"
    hosts.write_text(f"{hosts.read_text().split()[0]} {public_key(tmp_path / 'another')}\n")
    with pytest.raises(NewsCommError, match="host key has changed"):
        keyed.sync()
    with pytest.raises(ShapeError, match="trusts any server"):
        SyncSettings(server=LOGIN, ssh_options=("StrictHostKeyChecking=no",))


def test_an_ordinary_login_with_a_path_needs_no_restricted_keys(keyed, tmp_path):
    keyed.home.authorized_keys.write_text(public_key(tmp_path / "mine"))
    hosts = f"[127.0.0.1]:{keyed.port} {public_key(tmp_path / 'sshd/host_key')}\n"
    (tmp_path / "hosts").write_text(hosts)
    options = (f"Port={keyed.port}", f"IdentityFile={tmp_path}/mine", f"UserKnownHostsFile={tmp_path}/hosts")
    assert "2 new" in sync(
        keyed.box, SyncSettings(server=f"{LOGIN}{keyed.outbox.parent}", ssh_options=options)
    )


def test_wrong_keys_are_refused_and_change_nothing(tmp_path, capsys):
    keyed = Keyed(tmp_path, capsys)
    before, (_, read, _, write) = keyed.home.authorized_keys.read_text(), keyed.keys
    for box, one, other, message in [
        ("van", read, write, "box car already has"),
        ("car", read, read, "the same"),
        ("car", f"{read}\n{write}", write, "not a public key"),
        ("car", read, (keyed.box.root / "keys/write_key").read_text(), "not a public key"),
    ]:
        assert keyed.server("add-box", box, f"--read-key={one}", f"--write-key={other}") == 1
        assert message in capsys.readouterr().err
    assert keyed.home.authorized_keys.read_text() == before
