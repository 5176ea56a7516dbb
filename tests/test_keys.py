"""A box's restricted keys, through a real sshd and rrsync."""

import shlex
import subprocess
from dataclasses import replace

import pytest

from newscomm_device.home import Home as BoxHome
from newscomm_device.settings import Settings, SyncSettings
from newscomm_device.sync.exchange import sync
from newscomm_device.sync.ssh_keys import public_key
from newscomm_server.home import Home
from newscomm_shared.cli import main
from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import load_settings
from newscomm_shared.shapes import ShapeError
from newscomm_shared.usage import Usage
from tests.device.test_sync import Pair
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
    assert not keyed.rsync("write", got, f"{LOGIN}../outbox/toc.json")
    assert not keyed.rsync("write", "-r", f"{LOGIN}.", tmp_path / "inbox")
    assert not any(keyed.succeeds(*keyed.ssh(key), LOGIN[:-1], "ls") for key in ("read", "write"))
    assert (keyed.outbox / "toc.json").read_bytes() == toc


def test_the_inbox_keeps_nothing_but_one_file_of_bounded_size(keyed, tmp_path):
    junk = tmp_path / "junk"
    (junk / "usage.json").mkdir(parents=True)
    for number in range(300):
        (junk / "usage.json" / str(number)).touch()
    (junk / "link").symlink_to(keyed.home.database)
    assert keyed.rsync("write", "-rl", f"{junk}/", f"{LOGIN}.")
    assert not list(keyed.inbox.iterdir())
    (tmp_path / "usage.json").write_bytes(bytes(40_000_000))
    assert not keyed.rsync("write", "-z", tmp_path / "usage.json", f"{LOGIN}.")
    assert not list(keyed.inbox.iterdir())
    assert "2 new" in keyed.sync()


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
