"""A box and a real sshd in namespaces of their own, with an outbox of random bytes. Needs root."""

import hashlib
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_device.home import Home as BoxHome
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.ssh_keys import public_key
from newscomm_server.delivery.boxes import add_box
from newscomm_server.delivery.ssh_keys import SshKeys
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_shared.toc import Entry, MediaFile, Toc
from tests.running import NEWSCOMM, newscomm
from tests.sshd import LOGIN, sshd

BYTES_PER_S = 3000  # Of Opus at 24 kbit/s.


def run(*words):
    return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True).stdout


def isolate(module, rate_bytes_s):
    """Start again with a network, mounts and processes that all end with this run."""
    if os.getpid() != 1:
        apart = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
        os.execvp("unshare", [*apart, sys.executable, "-m", module, *sys.argv[1:]])
    run("ip", "link", "set", "lo", "up", "mtu", 1500)
    run(*f"tc qdisc add dev lo root tbf rate {rate_bytes_s}bps burst 32kb latency 100ms".split())


class Garage:
    def __init__(self, root):
        self.root, self.server, self.box = root, Home(root / "server"), BoxHome(root / "box")
        self.outbox, self.inbox = (self.server.boxes / "car" / name for name in ("outbox", "inbox"))
        self.random, self.generation = random.Random(1), 0

    @staticmethod
    def sizes(duration_s):
        return {"audio": duration_s * BYTES_PER_S, "structure": duration_s * 20}

    def recording(self, name, duration_s, kind="series"):
        files = {}
        for role, size in self.sizes(duration_s).items():
            content = self.random.randbytes(size)
            files[role] = MediaFile(f"{hashlib.sha256(content).hexdigest()}.bin", size)
            (self.outbox / "media" / files[role].name).write_bytes(content)
        return Entry(id=name, source=kind, kind=kind, title=name, duration_s=duration_s, files=files)

    def offer(self, entries, **fields):
        self.generation += 1
        toc = Toc(library="ours", generation=self.generation, entries=tuple(entries), **fields)
        toc.save(self.outbox / "toc.json")
        for path in (self.outbox / "media").iterdir():
            if path.name not in {file.name for file in toc.files}:
                path.unlink()

    def start_sync(self):
        command = [*NEWSCOMM, "device", "sync", "--home", self.box.root]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        env = os.environ | {"TMPDIR": str(self.root)}  # A sync that is killed leaves its scratch folder.
        return subprocess.Popen(command, env=env, text=True, start_new_session=True, **pipes)

    def shelved(self):
        return [entry.id for entry in load_shelf(self.box).entries]


@contextmanager
def garage(timeout_s=20, prepare=lambda garage: None):
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        one = Garage(Path(folder))
        prepare(one)
        one.server.create()
        newscomm("device", "init", "--home", one.box.root, "--server", LOGIN)
        keys = SshKeys(*(public_key(one.box.root / "keys" / name) for name in ("read_key", "write_key")))
        with Library(one.server, create=True) as library:
            add_box(library, "car", keys)
        with sshd(one.root / "sshd", one.server.authorized_keys) as one.sshd:
            link = f'[sync]\nssh_options = ["Port={one.sshd.port}"]\ntimeout_s = {timeout_s}'
            one.box.settings.write_text(one.box.settings.read_text().replace("[sync]", link))
            yield one
