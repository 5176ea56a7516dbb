"""Run a server, its console and two boxes together, with files, feeds, presses, syncs and kills.

The disk checks need the library to fill and the sweep to fall due, so a short run misses them.
"""

import os
import random
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import psutil

from benchmarks.places import BUILD, DATA
from benchmarks.targets import Targets, heading, row
from newscomm_device.home import Home
from newscomm_device.settings import DEFAULT_PINS
from newscomm_device.store.journal import load_history
from newscomm_device.store.shelf import load_shelf
from newscomm_server.delivery.dispatcher import SWEEP_EVERY_S
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.home import Home as ServerHome
from newscomm_server.library import media, removal
from newscomm_server.library.boxes import all_boxes
from newscomm_server.library.candidates import candidates, in_order
from newscomm_server.library.database import Library
from newscomm_server.library.history import listenings
from newscomm_server.library.jobs import Stage
from newscomm_shared.files import sha256_of
from newscomm_shared.toc import recording_id_of
from tests.null_sink import NullSink
from tests.running import NEWSCOMM, json_lines, newscomm
from tests.server.feeds.publisher import item, publishing, rss

LOG = BUILD / "household.log"
FOLDERS = ("radio/World", "radio/Local", "podcasts/Talk", "books/Tale")
ON_MOCK_PINS = [sys.executable, Path(__file__).with_name("mock_pins.py")]
# Small enough to fill in the first minutes, after which the server has to clear away as much as arrives.
LIBRARY_GB, BUDGET_MB = 0.002, 1
TOLERANCE_MB = 0.05  # Less than half of one recording.
MOMENT_S = 30  # For which a file may be ahead of its record, or behind it.
SWEPT_WITHIN_S = removal.IN_FLIGHT_S + SWEEP_EVERY_S + MOMENT_S
LONGEST_JOURNAL_MB = 8  # Twice the size at which SQLite starts its journal again.

# The parts of the server's disk, which add up to all of it but the originals.
IN_USE = "recordings that are kept, in progress, bookmarked or for a box"
PROTECTED = "other recordings that may not be cleared"
WITHIN_LIMIT, PAST_LIMIT = "spare recordings within the limit", "spare recordings past the limit"
SPEECH, OLD_SPEECH = "spoken prompts and titles", "speech that no TOC lists"
DATABASE, JOURNAL = "database", "database journal"
PAPERS, WORK = "settings, TOCs, inboxes and notes", "work in hand"
UNSWEPT, WASTE = "let go, and not yet due to be swept", "waste"
PARTS = (IN_USE, PROTECTED, WITHIN_LIMIT, PAST_LIMIT, SPEECH, OLD_SPEECH)
PARTS += (DATABASE, JOURNAL, PAPERS, WORK, UNSWEPT, WASTE)


class Audit:
    """Accounts for each byte of the server's home. Waste is what nothing has referred to for too long."""

    def __init__(self, home):
        self.home, self.samples = home, []
        self.unreferred_since, self.waste, self.swept_bytes = {}, {}, 0

    def take(self):
        now, parts, seen = time.monotonic(), Counter(dict.fromkeys(PARTS, 0)), set()
        with Library(self.home) as library:
            uses, loose = self.uses(library), set(library.column("SELECT name FROM loose"))
        before, self.unreferred_since = self.unreferred_since, {}
        for path, status in self.files():
            use = next((uses[one] for one in (path, *path.parents) if one in uses), None)
            if not use:
                since = before.get(path, (now,))[0]
                self.unreferred_since[path] = since, status.st_size
                is_loose = path.name in loose and path.parent in (self.home.media, self.home.damaged)
                use = WASTE if now - since > (SWEPT_WITHIN_S if is_loose else MOMENT_S) else UNSWEPT
            if status.st_ino not in seen:  # Outboxes link to the store.
                seen.add(status.st_ino)
                parts[use] += status.st_size
                if use == WASTE:
                    self.waste[str(path.relative_to(self.home.root))] = status.st_size
        for path, (since, size) in before.items():
            self.swept_bytes += size * (now - since > MOMENT_S and not path.exists())
        room = max(0, LIBRARY_GB * 1e9 - parts[IN_USE] - parts[PROTECTED])
        parts[WITHIN_LIMIT] = min(room, parts[PAST_LIMIT])
        parts[PAST_LIMIT] -= parts[WITHIN_LIMIT]
        self.samples.append({name: size / 1e6 for name, size in parts.items()})

    def files(self):
        """Yield the store first, so that a file with two names is judged by its name there."""
        found = []
        for folder, _, names in os.walk(self.home.root):
            if not Path(folder).is_relative_to(self.home.incoming):
                found += [Path(folder, name) for name in names]
        for path in sorted(found, key=lambda path: path.parent != self.home.media):
            with suppress(FileNotFoundError):
                yield path, path.lstat()

    def uses(self, library):
        """Return the part for each file or folder that something refers to."""
        home, boxes = self.home, all_boxes(library)
        tocs = {box.name: toc for box in boxes if (toc := published_toc(library, box.name))}
        listed = {file.name for toc in tocs.values() for file in toc.files}
        stored = {
            name: SPEECH if name in listed else OLD_SPEECH
            for name in library.column("SELECT name FROM speech WHERE name NOT NULL")
        }
        stored |= dict.fromkeys(library.column("SELECT name FROM media"), PAST_LIMIT)
        in_use = {recording_id_of(one) for box in boxes for one in (*box.planned, *box.holding)}
        in_use |= removal.treasured(library)  # What is kept or in progress is planned.
        for use, ids in ((PROTECTED, self.protected(library, boxes)), (IN_USE, in_use)):
            stored |= {file.name: use for one in ids for file in media.files_of(library, one).values()}
        uses = {folder / name: use for name, use in stored.items() for folder in (home.media, home.damaged)}
        uses |= {home.database: DATABASE} | dict.fromkeys(home.journals, JOURNAL)
        uses |= dict.fromkeys((home.settings_file, home.authorized_keys, home.notes), PAPERS)
        for box, toc in tocs.items():
            for name in ("outbox/toc.json", "inbox/usage.json", "inbox/notes.json"):
                uses[home.boxes / box / name] = PAPERS
            uses |= {home.boxes / box / "outbox/media" / file.name: IN_USE for file in toc.files}
        for job_id, stage, subject, state in library.rows(
            "SELECT id, stage, subject, state FROM jobs WHERE state IN ('waiting', 'working')"
        ):
            if state == "working":
                uses |= dict.fromkeys(home.drafts.glob(f"{job_id}-*"), WORK)
            if stage in (Stage.DOWNLOAD, Stage.IMPORT_EPISODE):
                uses[home.downloads / subject] = WORK
        return uses

    @staticmethod
    def protected(library, boxes):
        """Yield the latest bulletins, and what is unheard and cannot return, or has done so once."""
        everything = [one for box in boxes for some in candidates(library, box.name).values() for one in some]
        unheard = {one.id for one in everything if not one.finished}
        replaceable = removal.sure_to_return(library)
        for series in in_order(library).values():
            if series[0].kind == "news":
                yield series[0].id
            else:
                yield from (
                    one.id
                    for one in series
                    if one.id in unheard and (one.returned or one.id not in replaceable)
                )

    def report(self, targets):
        quarters = np.array_split(self.samples, 4)[1:]
        heading("The server's disk, MB: median of each later quarter", "Second", "Third", "Fourth")
        for name in PARTS:
            row(name, *(f"{np.median([one[name] for one in part]):.2f}" for part in quarters))
        row("all", *(f"{np.median([sum(one.values()) for one in part]):.2f}" for part in quarters))
        swept = f"the sweep, which waits {removal.IN_FLIGHT_S} s, deleted {self.swept_bytes / 1e6:.2f} MB"
        targets.check(self.swept_bytes > 0, swept)
        within = f"(at most {TOLERANCE_MB})"
        most = max(one[WASTE] for one in self.samples)
        examples = "".join(f"; {name}" for name in sorted(self.waste, key=self.waste.get, reverse=True)[:3])
        targets.check(most <= TOLERANCE_MB, f"waste reaches {most:.2f} MB {within}{examples}")
        # These build up between tidyings. A leak would raise the level to which they fall.
        for name in (PAST_LIMIT, OLD_SPEECH):
            least = min(one[name] for one in quarters[-1])
            targets.check(
                least <= TOLERANCE_MB, f"{name}: down to {least:.2f} MB in the last quarter {within}"
            )
        most = max(one[JOURNAL] for one in self.samples)
        text = f"the {JOURNAL} reaches {most:.1f} MB (at most {LONGEST_JOURNAL_MB})"
        targets.check(most <= LONGEST_JOURNAL_MB, text)


class Household:
    def __init__(self, folder, stack):
        self.folder, self.chance, self.log = folder, random.Random(1), stack.enter_context(LOG.open("w"))
        self.server, self.boxes = folder / "server", {name: Home(folder / name) for name in ("car", "van")}
        self.sink = stack.enter_context(NullSink(folder / "sink"))
        self.publisher = stack.enter_context(publishing("127.0.0.1"))
        self.running, self.titles, self.episodes, self.faults = {}, [], [], []
        self.audit = Audit(ServerHome(self.server))
        stack.callback(self.stop)
        self.admin("init")
        (self.server / "server.toml").write_text(f"library_gb = {LIBRARY_GB}\n[console]\nport = 0\n")
        for name, home in self.boxes.items():
            self.admin("add-box", name)
            self.admin("box", name, "--budget-mb", BUDGET_MB)
            newscomm("device", "init", "--home", home.root, "--server", self.server / "boxes" / name)
            self.restart(name)
        self.admin("box", "van", "--bleep-english")
        self.restart("server")

    def admin(self, *words):
        return newscomm("server", *words, "--home", self.server)

    def restart(self, name):
        if old := self.running.get(name):
            self.check(old.poll() is None, f"{name} had ended by itself")
            with old:
                old.kill()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.log, "bufsize": 0}
        if name == "server":
            new = subprocess.Popen([*NEWSCOMM, "server", "run", "--home", self.server], **pipes)
            self.address = new.stdout.readline().split()[-1].decode()
        else:
            command = [*ON_MOCK_PINS, "device", "run", "--home", self.boxes[name].root]
            new = subprocess.Popen(command, env=self.sink.env, **pipes)
        self.running[name] = new

    def stop(self, *names):
        for name in names or list(self.running):
            with self.running.pop(name) as process:
                self.check(process.poll() is None, f"{name} had ended by itself")
                process.terminate()

    def check(self, good, fault):
        if not good:
            self.faults.append(fault)

    def recording(self):
        """Return 40 s of a reader, at a pitch of its own so that no two are the same."""
        reader = self.chance.choice(sorted((DATA / "speakers").glob("*.opus")))
        pitch = f"asetrate={self.chance.randrange(44_000, 52_000)},aresample=24000"
        command = ["ffmpeg", "-nostdin", "-v", "error", "-i", reader, "-t", "40", "-af", pitch]
        return subprocess.check_output([*command, "-f", "mp3", "-"])

    def drop_file(self):
        self.titles.append(title := f"Part {len(self.titles)}")
        (folder := self.server / "incoming" / self.chance.choice(FOLDERS)).mkdir(exist_ok=True)
        (folder / f"{title}.mp3").write_bytes(self.recording())

    def publish(self):
        number = len(self.episodes) + 1
        self.publisher.pages[f"/{number}.wav"] = self.recording()
        self.episodes.append(item(number))
        self.publisher.pages["/feed"] = rss(*self.episodes)
        self.admin("feed", "add", f"{self.publisher.root}/feed", "--kind", "podcast")  # It polls at once.

    def press(self):
        with suppress(BrokenPipeError, ValueError):  # It may be in the middle of a restart.
            pin = self.chance.choice(list(DEFAULT_PINS.values()))
            self.running[self.chance.choice(list(self.boxes))].stdin.write(b"%d\n" % pin)

    def sync(self):
        command = [*NEWSCOMM, "device", "sync", "--home", self.chance.choice(list(self.boxes.values())).root]
        with subprocess.Popen(command, stdout=self.log, stderr=self.log) as process:
            if self.chance.random() < 0.3:
                time.sleep(self.chance.uniform(0.1, 1))
                process.kill()

    def browse(self):
        page = self.chance.choice(["", "library", "library?q=the", "boxes/car", "sources/1", "notes"])
        try:
            urlopen(self.address + page).close()
        except HTTPError as error:
            self.check(error.code < 500, f"/{page} gave {error.code}")
        except OSError:
            pass  # The server is being killed.

    def processes(self):
        """Return those that are never killed once the library is full, and the workers."""
        daemon = psutil.Process(self.running["server"].pid)
        lasting, workers = {"server": daemon, "car": psutil.Process(self.running["car"].pid)}, []
        for child in daemon.children():
            with suppress(psutil.Error):
                if "web.process" in " ".join(child.cmdline()):
                    lasting["console"] = child
                else:
                    workers.append(child)
        return lasting, workers

    def kill_worker(self):
        with suppress(IndexError, psutil.Error):
            self.chance.choice(self.processes()[1]).kill()

    def sample(self):
        figures = {}
        lasting, workers = self.processes()
        for name, process in lasting.items():
            figures[f"{name}, memory, MB"] = process.memory_info().rss / 1e6
            figures[f"{name}, open files"] = process.num_fds()
        figures["server, open files"] -= len(workers)  # It has a pipe to each.
        for name in self.boxes:
            size = subprocess.run(["du", "-sb", self.folder / name], capture_output=True).stdout.split()[0]
            figures[f"{name}, disk, MB"] = int(size) / 1e6
        figures["server, database, MB"] = ServerHome(self.server).database.stat().st_size / 1e6
        return figures

    def settle(self):
        """Stop the players, finish the work, and look for anything that was lost."""
        self.stop("car", "van", "server")
        self.admin("scan")
        listed = {one["title"]: one for one in json_lines("server", "list", "--json", "--home", self.server)}
        for title in [*self.titles, *(f"Episode {number + 1}" for number in range(len(self.episodes)))]:
            found = listed.get(title, {})
            self.check(found.get("state") in ("ready", "removed"), f"{title} was not taken in: {found}")
        for name, home in self.boxes.items():
            ours = load_history(home).recordings
            for _ in range(2):
                newscomm("device", "sync", "--home", home.root)
                self.admin("scan")
            with Library(ServerHome(self.server)) as library:
                theirs = listenings(library, name, ours)
            shelf = load_shelf(home)
            for key, one in ours.items():
                self.check(
                    key in theirs and one.merged(theirs[key]) == theirs[key], f"{name}: usage of {key}"
                )
                held = {entry.id for entry in shelf.entries} & {key, key.removesuffix("-summary")}
                self.check(held or not one.kept, f"{name}: {key} was kept, and is gone")
            for file in shelf.files:
                self.check(
                    sha256_of(home.media / file.name) == file.sha256, f"{name}: {file.name} is damaged"
                )
        self.check("Traceback" not in LOG.read_text(), f"there is a traceback in {LOG}")


def live(house, seconds):
    """Return a sample every 5 s. The server is killed only in the first quarter, so that leaks show."""
    began_s, samples = time.monotonic(), []

    def every(gap_s, act, share=1.0):
        while time.monotonic() + gap_s < began_s + seconds * share:
            time.sleep(gap_s * house.chance.uniform(0.5, 1.5))
            act()

    def watch():
        time.sleep(seconds / 4 + 30)
        every(5, lambda: samples.append(house.sample()))

    habits = [
        (25, house.drop_file),
        (90, house.publish),
        (1, house.press),
        (6, house.sync),
        (1, house.browse),
        (3, house.audit.take),
    ]
    habits += [(60, house.kill_worker), (45, lambda: house.restart("van"))]
    with ThreadPoolExecutor(len(habits) + 2) as pool:
        tasks = [pool.submit(every, *habit) for habit in habits]
        tasks += [pool.submit(every, 60, lambda: house.restart("server"), 0.25), pool.submit(watch)]
    for task in tasks:
        task.result()
    return samples


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    args, targets = parser.parse_args(), Targets()
    BUILD.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        house = Household(Path(scratch), stack)
        samples = live(house, args.minutes * 60)
        house.settle()
    heading("Median of each later quarter", "Second", "Third", "Fourth")
    for name in samples[0]:
        medians = [np.median(part) for part in np.array_split([one[name] for one in samples], 3)]
        row(name, *(f"{median:.1f}" for median in medians))
        targets.check(medians[2] <= medians[0] * 1.05 + 2, f"{name} grows by at most 5% and 2")
    house.audit.report(targets)
    arrived = f"{len(house.titles)} files and {len(house.episodes)} episodes"
    targets.check(not house.faults, "; ".join(house.faults) or f"nothing was lost of {arrived}")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
