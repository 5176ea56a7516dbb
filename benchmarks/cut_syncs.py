"""Cut syncs with a running server short at random, and check after each that nothing is lost. Needs root."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import closing, contextmanager, suppress
from operator import attrgetter
from pathlib import Path

from benchmarks.garage import garage, isolate, run
from benchmarks.places import BUILD
from benchmarks.targets import Targets, heading, row
from newscomm_device.player.state import State
from newscomm_device.store.journal import Journal
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.exchange import RESERVE_BYTES
from newscomm_server.daemon import TICK_S
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.library import media, recordings
from newscomm_server.library.database import Library
from newscomm_server.library.history import listenings
from newscomm_server.library.sources import NewSource, ensure_source
from newscomm_shared.files import sha256_of
from newscomm_shared.toc import Toc
from newscomm_shared.usage import Usage
from tests.running import NEWSCOMM

LOG = BUILD / "cut_syncs.log"
CARD_BYTES = RESERVE_BYTES + 30_000_000
# The disk has room for what arrives between two tidyings, and for a fraction of what arrives in a whole run.
LIBRARY_BYTES, DISK_BYTES = 2_000_000, 120_000_000
SETTINGS = f'library_gb = {LIBRARY_BYTES / 1e9}\nvoice = ""\nwhisper = ""\n[console]\nport = 0\n'
UNHEARD_PARTS, KEPT = 5, 3
SETTLE_S = 90  # A dropped upload can hold its place for a minute.
choices = attrgetter("position_s", "verdict", "kept")


def children(pid):
    with suppress(OSError):
        yield from map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())


def descendants(pid):
    for child in children(pid):
        yield from descendants(child)
        yield child


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Daemon:
    def __init__(self, home):
        self.home, self.ends = home, 0
        home.settings_file.write_text(SETTINGS)
        self.start()

    def start(self):
        command = [*NEWSCOMM, "server", "run", "--home", self.home.root]
        with LOG.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
        assert self.process.stdout.readline(), f"the daemon did not start; see {LOG}"

    def close(self):
        with self.process:
            self.process.kill()
        self.ends += self.process.returncode != -signal.SIGKILL

    def restart(self):
        self.close()
        self.start()

    def revive(self):
        if self.process.poll() is not None:
            self.ends += self.process.returncode == -signal.SIGKILL  # `close` counts any other end.
            self.restart()


@contextmanager
def box_killed(life, sync):
    kill(sync.pid, *descendants(sync.pid))
    yield


@contextmanager
def ssh_killed(life, sync):
    kill(*descendants(life.one.sshd.pid))
    yield


@contextmanager
def daemon_killed(life, sync):
    life.daemon.close()
    yield
    life.daemon.start()


@contextmanager
def link_dropped(life, sync):
    run("ip", "link", "set", "lo", "down")
    yield
    run("ip", "link", "set", "lo", "up")


@contextmanager
def filled(folder):
    with (folder / "filler").open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    yield
    (folder / "filler").unlink()


@contextmanager
def disk_full(life, sync):
    life.add("news", 60)  # So that the daemon has something to write.
    with filled(life.one.server.root):
        time.sleep(1.5 * TICK_S)
        yield


CUTS = {
    "box killed": box_killed,
    "server's ssh killed": ssh_killed,
    "daemon killed": daemon_killed,
    "link dropped": link_dropped,
    "card full": lambda life, sync: filled(life.one.box.root),
    "server's disk full": disk_full,
}


def small_disks(one):
    for folder, size in ((one.box.root, CARD_BYTES), (one.server.root, DISK_BYTES)):
        folder.mkdir(parents=True)
        run("mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder)


class Life:
    """New and revised recordings, and a listener who hears some, keeps some and later drops them.

    The library is never held open here, so a killed daemon has to recover its own database.
    """

    def __init__(self, one, daemon):
        self.one, self.daemon, self.faults = one, daemon, Counter()
        self.listened, self.kept, self.unheard, self.arrived = {}, deque(), [], set()
        self.added = self.added_bytes = self.fullest_bytes = 0

    def go_on(self):
        self.listen()
        self.add("news", 60)
        if self.unheard and self.one.random.random() < 0.2:
            with Library(self.one.server) as library:
                self.attach(library, self.one.random.choice(self.unheard), {"structure": 2000})
        # These have no original, so the server may clear one only after it is heard.
        if len(self.unheard) < UNHEARD_PARTS:
            self.unheard.append(self.add("podcast", self.one.random.randint(60, 400)))

    def add(self, kind, duration_s):
        self.added += 1
        name = f"{kind}{self.added:05}"
        with Library(self.one.server) as library, library.change():
            source_id = ensure_source(library, NewSource(f"{kind}/{kind}", kind, kind))
            about = recordings.Description(source_id=source_id, title=name, name_key=name, track_key=None)
            recordings.add_recording(library, name, about, duration_s=duration_s, published=time.time())
            self.attach(library, name, self.one.sizes(duration_s))
        return name

    def attach(self, library, name, sizes):
        for role, size in sizes.items():
            (draft := library.home.drafts / "random.bin").write_bytes(self.one.random.randbytes(size))
            media.attach(library, name, {role: media.store(library, draft)})
            self.added_bytes += size

    def listen(self):
        shelved, chance = self.one.shelved(), self.one.random
        if parts := [name for name in shelved if name in self.unheard]:
            self.change(parts[0], verdict="heard")
        if fresh := [name for name in shelved if name not in self.listened]:
            self.kept.append(name := chance.choice(fresh))
            self.change(name, kept=True, position_s=float(chance.randint(1, 50)))
        self.drop_all_but(KEPT)

    def drop_all_but(self, count):
        while len(self.kept) > count:
            self.change(self.kept.popleft(), verdict="dropped", kept=False)

    def change(self, name, **changes):
        """As the player does between power on and power off, which may or may not be orderly."""
        journal = Journal(self.one.box)
        history = journal.history.reconciled_with(load_shelf(self.one.box)).updating(name, **changes)
        journal.write(State(history=history), last=self.one.random.random() < 0.5)
        assert not journal.trouble, journal.trouble
        self.listened[name] = choices(history.of(name))
        if "verdict" in changes and name in self.unheard:
            self.unheard.remove(name)

    def check(self, sync):
        one, said = self.one, sync.communicate()[0].strip()
        if "Traceback" in said:
            self.fault("crash", said)
        shelf = load_shelf(one.box)
        for file in shelf.files:
            if not (path := one.box.media / file.name).exists() or sha256_of(path) != file.sha256:
                self.fault("partial", file.name)
        shelved = {entry.id for entry in shelf.entries}
        self.arrived |= shelved
        for name in set(self.kept) - shelved:
            self.fault("lost", name)
            self.kept.remove(name)
        if (one.inbox / "usage.json").exists():
            Usage.load(one.inbox / "usage.json")  # Raises if it is torn.
        self.fullest_bytes = max(self.fullest_bytes, shutil.disk_usage(one.server.root).used)
        self.daemon.revive()
        # As process 1, this inherits whatever a cut orphans.
        for pid in set(children(1)) - {one.sshd.pid, self.daemon.process.pid}:
            os.waitpid(pid, os.WNOHANG)
        return said

    def fault(self, kind, detail):
        self.faults[kind] += 1
        print(f"\n{kind}: {detail}", file=sys.stderr)

    def unknown_usage(self):
        with Library(self.one.server) as library:
            known = {name: choices(one) for name, one in listenings(library, "car", self.listened).items()}
        return self.listened.items() - known.items()

    def settle(self):
        """Sync until a whole one changes nothing. Return whether the box then has its TOC, and its words.

        It also holds on to what is kept, which the server may have cleared before it was told.
        """
        box, deadline = self.one.box, time.monotonic() + SETTLE_S
        while True:
            before = load_shelf(box)
            said = self.check(sync := self.one.start_sync())
            time.sleep(2 * TICK_S)
            shelf, toc = load_shelf(box), Toc.load(self.one.outbox / "toc.json")
            listed = {entry.id for entry in toc.entries}
            wanted = [*toc.entries, *(one for one in shelf.entries if one.id in set(self.kept) - listed)]
            files = {box.media / file.name for entry in wanted for file in entry.files.values()}
            agrees = (
                sync.returncode == 0
                and shelf == before
                and shelf.generation == toc.generation
                and set(self.unheard) <= listed
                and {one.id: one for one in shelf.entries} == {one.id: one for one in wanted}
                and {*box.media.iterdir(), *box.transit.iterdir()} == files
            )
            if (agrees and not self.unknown_usage()) or time.monotonic() > deadline:
                return agrees, said

    def surplus_bytes(self):
        """Return what a tidying leaves beyond the limit and the box's needs, or that the library forgot."""
        self.daemon.restart()  # It tidies at once, and then not for a minute.
        deadline = time.monotonic() + 10
        with Library(self.one.server) as library:
            allowed = max(LIBRARY_BYTES, sum(file.size for file in published_toc(library, "car").files))
            while (over := media.stored_bytes(library) - allowed) > 0 and time.monotonic() < deadline:
                time.sleep(TICK_S)
            return max(over, 0) + sum(path.stat().st_size for path in media.unknown_paths(library))


def cut_syncs(life, wanted):
    """Return how many there were of each cut, and how many of those failed."""
    one, cuts, failed, window_s = life.one, Counter(), Counter(), 1.5
    while cuts.total() < wanted:
        if life.fullest_bytes > 0.9 * DISK_BYTES:
            sys.exit(f"MISSED: the server has filled its own disk after {cuts.total()} cuts")
        life.go_on()
        sync, name = one.start_sync(), one.random.choice(list(CUTS))
        try:
            sync.wait(one.random.uniform(0.1, window_s))
            window_s *= 0.9  # It ended uncut, and does not count. The window follows a sync's length.
        except subprocess.TimeoutExpired:
            with CUTS[name](life, sync):
                sync.wait(60)
            cuts[name] += 1
            failed[name] += sync.returncode != 0
            window_s *= 1.01
        life.check(sync)
        print(f"{cuts.total()} cuts, {len(life.arrived)} recordings arrived", end="\r", file=sys.stderr)
    return cuts, failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=1000)
    wanted = parser.parse_args().cuts
    isolate("benchmarks.cut_syncs", 5_000_000)
    BUILD.mkdir(exist_ok=True)
    LOG.write_text("")
    with garage(timeout_s=1, prepare=small_disks) as one, closing(Daemon(one.server)) as daemon:
        life = Life(one, daemon)
        cuts, failed = cut_syncs(life, wanted)
        settled, said = life.settle()
        life.drop_all_but(0)
        if settled:
            settled, said = life.settle()
        unknown, surplus = life.unknown_usage(), life.surplus_bytes()
    heading("Cut", "Syncs", "Of which failed")
    for name in CUTS:
        row(name, cuts[name], failed[name])
    targets, faults, log = Targets(), life.faults, LOG.read_text()
    arrived = len(life.arrived)
    targets.check(arrived >= wanted / 4, f"{arrived} recordings arrived, at least one for every four cuts")
    targets.check(not faults["partial"], f"{faults['partial']} partial recordings were listed")
    targets.check(not faults["lost"], f"{faults['lost']} kept recordings were deleted")
    targets.check(not faults["crash"], f"{faults['crash']} syncs ended in a traceback")
    targets.check("Traceback" not in log, f"{log.count('Traceback')} tracebacks are in {LOG.name}")
    full = log.count("No space left") + log.count("disk is full")
    targets.check(full > 0 or not cuts["server's disk full"], f"the daemon met a full disk {full} times")
    targets.check(not daemon.ends, f"the daemon ended by itself {daemon.ends} times")
    targets.check(not unknown, f"the library lacks {len(unknown)} of {len(life.listened)} listenings")
    targets.check(settled, f"left alone, the box holds the TOC and nothing else ({said})")
    space = f"{life.added_bytes / 1e6:.0f} MB came in, the server used at most {life.fullest_bytes / 1e6:.0f}"
    targets.check(not surplus, f"{space}, and tidying leaves {surplus} bytes too many")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
