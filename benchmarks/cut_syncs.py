"""Cut syncs short at random, and check after each that the box and its usage are whole."""

import argparse
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.garage import garage, isolate, run
from benchmarks.targets import Targets, heading, row
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.exchange import RESERVE_BYTES
from newscomm_shared.files import sha256_of
from newscomm_shared.usage import Listening, Usage, merge_listenings


def descendants(pid):
    with suppress(OSError):
        for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            yield from descendants(child)
            yield child


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@contextmanager
def box_killed(one, sync):
    kill(sync.pid, *descendants(sync.pid))
    yield


@contextmanager
def server_killed(one, sync):
    kill(*descendants(one.sshd.pid))
    yield


@contextmanager
def link_dropped(one, sync):
    run("ip", "link", "set", "lo", "down")
    yield
    run("ip", "link", "set", "lo", "up")


@contextmanager
def filled(path):
    with path.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    yield
    path.unlink()


CUTS = {
    "box killed": box_killed,
    "server killed": server_killed,
    "link dropped": link_dropped,
    "card full": lambda one, sync: filled(one.box.root / "filler"),
    "server's disk full": lambda one, sync: filled(one.server.boxes / "filler"),
}


def small_disks(one):
    for folder in (one.box.root, one.server.boxes):
        folder.mkdir(parents=True)
        run("mount", "-t", "tmpfs", "-o", f"size={RESERVE_BYTES + 30_000_000}", "tmpfs", folder)


class Life:
    """New audio, a listener who keeps things, and a server that is slow to read its inbox."""

    def __init__(self, one):
        self.one, self.parts, self.news = one, [], None
        self.listened, self.known, self.kept = {}, {}, None

    def go_on(self, turn):
        one = self.one
        if shelved := load_shelf(one.box).entries:
            if self.kept:
                self.listened[self.kept.id] = Listening(counter=2 * turn, verdict="heard")
            self.kept = one.random.choice(shelved)
            self.listened[self.kept.id] = Listening(counter=2 * turn + 1, position_s=turn, kept=True)
            Usage(recordings=self.listened).save(one.box.usage)
        self.news = one.recording(f"news {turn}", 60, "updatable")
        self.parts = [*self.parts[-3:], one.recording(f"part {turn}", one.random.randint(60, 400))]
        self.plan(read_inbox=one.random.random() < 0.5)

    def plan(self, read_inbox):
        if read_inbox and (self.one.inbox / "usage.json").exists():
            self.known = merge_listenings(self.known, Usage.load(self.one.inbox / "usage.json").recordings)
        entries = {entry.id: entry for entry in (self.news, *self.parts)}
        if self.kept and self.known.get(self.kept.id) == self.listened[self.kept.id]:
            entries[self.kept.id] = self.kept
        self.offered = set(entries)
        counter = max((one.counter for one in self.known.values()), default=0)
        self.one.offer(entries.values(), counter=counter)

    def faults(self):
        shelf = load_shelf(self.one.box)
        for file in shelf.files:
            path = self.one.box.media / file.name
            if not path.exists() or sha256_of(path) != file.sha256:
                yield "partial"
        if self.kept and self.kept not in shelf.entries:
            yield "lost"
        if (self.one.inbox / "usage.json").exists():
            Usage.load(self.one.inbox / "usage.json")  # Raises if it is torn.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=200)
    wanted = parser.parse_args().cuts
    isolate("benchmarks.cut_syncs", 5_000_000)
    cuts, failed, faults = Counter(), Counter(), Counter()
    with garage(timeout_s=1, prepare=small_disks) as one:
        life, turn, window_s = Life(one), 0, 1.5
        while cuts.total() < wanted:
            life.go_on(turn := turn + 1)
            sync, name = one.start_sync(), one.random.choice(list(CUTS))
            try:
                sync.wait(one.random.uniform(0.1, window_s))
                window_s *= 0.9  # It ended uncut, and does not count. The window follows a sync's length.
            except subprocess.TimeoutExpired:
                with CUTS[name](one, sync):
                    sync.wait(60)
                cuts[name] += 1
                failed[name] += sync.returncode != 0
                window_s *= 1.01
            faults["crash"] += "Traceback" in sync.communicate()[0]
            faults.update(life.faults())
            print(f"{cuts.total()} cuts, {len(one.shelved())} shelved", end="\r", file=sys.stderr)
        for _ in range(2):
            one.start_sync().communicate()
            life.plan(read_inbox=True)
        last = one.start_sync()
        outcome = last.communicate()[0].strip()
        litter = len([*one.box.media.iterdir(), *one.box.transit.iterdir()]) - 2 * len(life.offered)
        converged = last.returncode == 0 and set(one.shelved()) == life.offered and not litter
    heading("Cut", "Syncs", "Of which failed")
    for name in CUTS:
        row(name, cuts[name], failed[name])
    targets = Targets()
    targets.check(not faults["partial"], f"{faults['partial']} partial recordings were listed")
    targets.check(not faults["lost"], f"{faults['lost']} kept recordings were deleted")
    targets.check(not faults["crash"], f"{faults['crash']} syncs ended in a traceback")
    targets.check(life.known == life.listened, f"the server has all {len(life.listened)} listenings")
    targets.check(converged, f"left alone, the box holds the TOC and nothing else ({outcome})")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
