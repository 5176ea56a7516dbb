"""A library and two boxes live through random days, and lose nothing. `model.py` says what is excused."""

import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from newscomm_device.home import Home as BoxHome
from newscomm_device.simulator.bench import on_the_bench
from newscomm_device.sync import exchange
from newscomm_server import daemon
from newscomm_server.stages import admit
from tests.keeping import witness
from tests.keeping.family import Family, attempt, json_in
from tests.keeping.model import BOXES, FRAGMENT_S, WHOLE_S, Model, Sound

TINY = "library_gb = 0.000001\n"
SLACK_S = 0.3
SENTENCE_S = 15  # Coming back to a recording may go back this far.
GESTURES = (
    "hear",
    "part",
    "most",
    "keep",
    "mark",
    "drop",
    "next",
    "previous",
    "next-part",
    "previous-part",
    "jump",
    "unjump",
    "undrop",
)

boxes, kinds = st.sampled_from(BOXES), st.sampled_from(["books", "podcasts", "radio"])
picks = st.integers(0, 11)  # Which of whatever there is by then.
gestures = st.lists(st.sampled_from([*GESTURES, "hear", "hear", "mark"]), min_size=2, max_size=6)
thens = st.sampled_from(["exchange", "sync", "nothing"])


def one_of(things, pick):
    return sorted(things)[pick % len(things)] if things else None


class Days(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack, self.ahead_s, now = ExitStack(), 0, time.time
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        for owner, name, value in [
            (time, "time", lambda: now() + self.ahead_s),
            (admit, "prepare", witness.prepare_once),
            (os, "fsync", lambda _: None),
            (exchange, "REPLAN_S", 0),  # There is no daemon to wait for, and no worker.
            (daemon, "TICK_S", 0.005),
        ]:
            self.stack.enter_context(patch.object(owner, name, value))
        self.family, self.model, self.backup = Family(root), Model(), root / "backup"
        self.family.add_box("van")
        self.home = self.family.home
        self.folders = {"books": "Emma", "podcasts": "Talk", "radio": "World"}
        self.ids = {}  # By seed, for the commands that take one.
        self.unseen_damage, self.rot = {}, {}  # The lengths of what was spoiled, by seed.
        self.in_step = set()  # The boxes of which the server knows everything.
        self.untold = set()

    def teardown(self):
        with self.stack:
            if not sys.exception():
                self.end()

    # What there is.

    def stored(self):
        rows = self.family.sql("SELECT recording_id, name FROM media WHERE role = 'audio'")
        self.ids |= {witness.sound_named(name).seed: recording_id for recording_id, name in rows}
        return witness.lengths_in(self.home.media / name for _, name in rows)

    def backed_up(self):
        return witness.intact(self.backup.glob("media/*.opus"))

    def listed(self):
        """Return the audio that the library believes that it has, intact or not."""
        rows = self.family.sql("SELECT name FROM media WHERE role = 'audio'")
        return {witness.sound_named(name) for (name,) in rows}

    def obtainable_s(self, seed):
        copies = self.stored(), dict(sorted(self.listed() & self.backed_up()))
        return max(self.model.original_s(seed), *(each.get(seed, 0) for each in copies))

    def held(self, box):
        """Return the length of each sound on a box, having checked its place, verdict and marks."""
        shelf = witness.shelf_of(self.family.root / box).values()
        return dict(sorted(one.sound for one in shelf)), shelf

    def check_uses(self, box, shelf):
        shelf = [one for one in shelf if one.sound.seed not in self.model.split]
        assert len({one.sound.seed for one in shelf}) == len(shelf), f"{box} has a sound twice"
        for one in shelf:
            use = self.model.uses[box, one.sound.seed]
            assert (one.kept, one.bookmarked) == (use.kept, use.bookmarked), f"{box} has {one}, not {use}"
            assert any(
                verdict == one.standing.verdict and abs(place_s - one.standing.place_s) < 0.01
                for verdict, place_s in use.standings
            ), f"{box} has {one}, not {use}"

    @contextmanager
    def losing_nothing(self):
        before = self.stored()
        yield
        after = self.stored()
        for seed, length_s in before.items():
            if after.get(seed, 0) < length_s:
                assert not (why := self.model.library_must_keep(seed)), f"{seed} was cleared, though {why}"

    # The folders.

    @initialize(
        parts=st.integers(1, 6),
        is_tiny=st.booleans(),
        stalls=st.booleans(),
        drives=st.tuples(gestures, gestures),
    )
    def begin(self, parts, is_tiny, stalls, drives):
        self.drop("radio", 1, stalls)
        self.drop("books", parts, stalls=False)
        self.drop("podcasts", 7 - parts, stalls=False)
        for box in BOXES:
            self.family.admin("box", box, "--hours-ahead", 0)  # Three of each series.
        self.limit(is_tiny)
        self.back_up()
        for box, drive in zip(BOXES, drives, strict=True):
            self.sync(box)
            self.listen(box, drive, "nothing")

    def write(self, path, sound):
        published = 10**9 + 3600 * sound.seed
        os.utime(self.family.drop(path, witness.content_of(sound)), (published, published))
        self.model.originals[path], self.model.kinds[sound.seed] = sound, path.partition("/")[0]

    def write_new(self, path, stalls):
        self.write(path, Sound(len(self.model.kinds), FRAGMENT_S if stalls else WHOLE_S))

    def move(self, old, new):
        (self.home.incoming / old).rename(self.home.incoming / new)
        self.model.originals[new] = self.model.originals.pop(old)

    def paths(self, kind):
        return sorted(path for path in self.model.originals if path.startswith(kind))

    def path(self, kind, number):
        return f"{kind}/{self.folders[kind]}/{number:02}.wav"

    def next_path(self, kind):
        return self.path(kind, max((int(Path(one).stem) for one in self.paths(kind)), default=0) + 1)

    @rule(kind=kinds, count=st.integers(1, 2), stalls=st.booleans())
    def drop(self, kind, count, stalls):
        for _ in range(count):
            self.write_new(self.next_path(kind), stalls)

    @rule(pick=picks, stalls=st.booleans())
    def overwrite(self, pick, stalls):
        if path := one_of(self.model.originals, pick):
            self.write_new(path, stalls)

    @rule(scans=st.booleans())
    def complete(self, scans):
        for path, sound in list(self.model.originals.items()):
            if sound.length_s == FRAGMENT_S:
                self.write(path, sound._replace(length_s=WHOLE_S))
        if scans:
            self.scan()

    @rule(pick=picks, count=st.sampled_from([1, 1, 3, 99]))
    def delete(self, pick, count):
        for _ in range(count):
            if path := one_of(self.model.originals, pick):
                (self.home.incoming / path).unlink()
                del self.model.originals[path]

    @rule(pick=picks)
    def rename(self, pick):
        if path := one_of(self.model.originals, pick):
            self.move(path, self.next_path(path.partition("/")[0]))

    @rule(kind=kinds, has_preface=st.booleans())
    def renumber(self, kind, has_preface):
        for path in (paths := self.paths(kind)):
            self.move(path, f"{path}.tmp")
        for number, path in enumerate(paths, 1 + has_preface):
            self.move(f"{path}.tmp", self.path(kind, number))
        if has_preface:
            self.write_new(self.path(kind, 1), stalls=False)

    @rule(kind=kinds)
    def rename_folder(self, kind):
        old = self.folders[kind]
        new = self.folders[kind] = old.removeprefix("The ") if old.startswith("The ") else f"The {old}"
        (self.home.incoming / kind / old).rename(self.home.incoming / kind / new)
        for path in self.paths(kind):
            self.model.originals[path.replace(old, new)] = self.model.originals.pop(path)

    # The server.

    @rule()
    def scan(self):
        with self.losing_nothing():
            self.family.admin("scan")
            self.model.scanned()
        for one in json_in(self.family.admin("list", "--json")):  # Some are cleared as soon as they come.
            if sound := self.model.originals.get(os.path.relpath(one["path"], self.home.incoming)):
                assert one["id"], f"{one} was not taken"
                self.ids[sound.seed] = one["id"]
        self.unseen_damage, self.in_step = {}, set(BOXES) - self.untold

    @rule(is_tiny=st.booleans())
    def limit(self, is_tiny):
        self.family.configure(TINY * is_tiny)
        self.scan()

    @rule(days=st.sampled_from([1, 8, 40]))
    def wait(self, days):
        self.ahead_s += days * 86400
        self.scan()

    def known(self):
        return self.model.ledger.lengths_s.keys() & self.ids.keys() - self.model.split

    @rule(box=boxes, pick=picks)
    def send(self, box, pick):
        if (seed := one_of(self.known(), pick)) is not None:
            self.send_to(box, seed)

    def send_to(self, box, seed):
        with self.losing_nothing():
            code, text = self.family.attempt("send", self.ids[seed], "--box", box)
        if code:
            assert ("its original is gone" in text or "cannot be sent" in text) and seed not in self.stored()
        else:
            self.model.sent(box, seed)
        self.in_step.clear()

    @rule(pick=picks)
    def remove(self, pick):
        if (seed := one_of(self.known(), pick)) is not None:
            with self.losing_nothing():
                self.family.admin("remove", self.ids[seed])
                self.model.ledger.removed.add(seed)
                self.model.read_inboxes()
            self.in_step.clear()

    @rule(
        pick=picks,
        suffix=st.sampled_from(["opus", "opus", "json"]),
        how=st.sampled_from(["lose", "overwrite", "rot"]),
    )
    def damage(self, pick, suffix, how):
        if (seed := one_of(stored := self.stored(), pick)) is None:
            return
        query = "SELECT name FROM media WHERE recording_id = ? AND role IN ('audio', 'structure')"
        names = [name for (name,) in self.family.sql(query, self.ids[seed]) if name.endswith(suffix)]
        if not (names and (path := self.home.media / names[0]).exists()):
            return
        status = path.stat()
        if how == "lose":
            path.unlink()
        else:
            with path.open("r+b") as file:
                file.seek(status.st_size // 2)
                file.write(b"spoiled")
        if how == "rot":
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        (self.rot if how == "rot" else self.unseen_damage)[seed] = stored[seed]
        self.in_step.clear()

    @rule()
    def check(self):
        self.scan()  # Else `check` might scan or might not.
        ledger, saved = self.model.ledger, self.backed_up()
        listed = self.listed()
        with self.losing_nothing():
            code, text = self.family.attempt("check")
        self.rot.clear()
        lost = listed - witness.intact(self.home.media.glob("*.opus"))
        gone = [seed for seed in self.ids.keys() - self.stored().keys() if not self.model.original_s(seed)]
        if "no longer has it" in text:  # A fragment that was split from its whole has no original either.
            gone += [seed for seed in self.model.split if (seed, FRAGMENT_S) not in listed]
        assert not code or ((lost or gone) and "could not be mended" in text), text
        for seed, length_s in lost:
            is_mendable = (seed, length_s) in saved or self.model.original_s(seed) >= length_s
            is_owed = any(ledger.told[box, seed].kept for box in BOXES) and not self.model.is_excused(seed)
            assert not (is_mendable and is_owed), f"{seed} was not mended"

    @rule()
    def back_up(self):
        before = self.backed_up()
        with self.losing_nothing():
            self.family.admin("backup", self.backup)
        self.model.backed_up()
        saved = self.backed_up()
        assert saved >= self.stored().items()
        assert saved >= self.listed() & before  # Damage never costs a good copy.
        self.in_step.clear()

    @rule(after=st.sampled_from(["nothing", "an empty database", "a spoiled database", "a lost disk"]))
    def restore(self, after):
        database, saved = self.home.database, self.backed_up()
        if after == "a lost disk":  # The originals were on another.
            for path in set(self.home.root.iterdir()) - {self.home.incoming}:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            self.model.inbox.clear()
            self.untold = set(BOXES)
        elif after != "nothing":
            whole, media = database.read_bytes(), set(self.home.media.iterdir())
            spoiled = whole[:8192] + b"\xff" * (len(whole) - 8192)
            database.write_bytes(b"" if after == "an empty database" else spoiled)
            for words in (["scan"], ["check"], ["backup", self.backup]):
                assert self.family.attempt(*words).code == 1
            assert set(self.home.media.iterdir()) == media
        self.family.admin("restore", self.backup)
        self.model.restored()
        assert self.listed() & witness.intact(self.home.media.glob("*.opus")) >= saved == self.backed_up()
        self.unseen_damage, self.rot = {}, {}
        self.in_step.clear()

    # The boxes.

    @rule(box=boxes)
    def sync(self, box):
        model, (before, _) = self.model, self.held(box)
        answers = self.ask_why(box) if box in self.in_step and not self.rot else {}
        code, text = attempt("device", "sync", "--home", self.family.root / box)
        assert not code or ((self.rot or self.unseen_damage) and "did not arrive whole" in text), text
        after, shelf = self.held(box)
        for seed, length_s in before.items():
            if after.get(seed, 0) < length_s:
                assert seed not in after or seed in model.split, f"{seed} gave way to its fragment"
                trusted_s = max(self.unseen_damage.get(seed, 0), self.rot.get(seed, 0))
                is_last_copy = max(self.obtainable_s(seed), trusted_s) < length_s
                why = model.box_must_keep(box, seed, is_last_copy=is_last_copy)
                assert not why, f"{seed} left {box}, though {why}"
        offered = witness.offered_in(self.home.boxes / box)
        model.synced(box, after, {seed for seed, _ in offered & after.items()})
        self.check_uses(box, shelf)
        for seed, answer in answers.items():
            self.check_answer(box, seed, answer, was_on=seed in before, is_on=seed in after)
        self.untold.discard(box)
        self.in_step.discard(box)

    @rule(box=boxes)
    def exchange(self, box):
        self.sync(box)
        self.scan()
        self.sync(box)

    def ask_why(self, box):
        return {seed: self.family.admin("why", self.ids[seed], "--box", box) for seed in sorted(self.known())}

    def check_answer(self, box, seed, answer, *, was_on, is_on):
        model, use = self.model, self.model.ledger.told[box, seed]
        verb = re.search(f"' (is on|goes to|stays on|leaves|is not on) {box}", answer)[1]
        expected = verb in ("is on", "stays on", "leaves"), verb in ("is on", "stays on", "goes to")
        assert (was_on, is_on) == expected, f"of {seed}, it said {answer}"
        length_s = model.ledger.lengths_s[seed]
        is_lost = "no original" in answer and self.obtainable_s(seed) < length_s
        for words, is_true in {
            "it was kept": use.kept,
            "it was heard": True in use.finished(length_s) or model.is_rolled_back(use, seed),
            "it was dropped": any(one.verdict == "dropped" for one in use.standings),
            "a newer bulletin": model.is_replaced(seed),
            "an old bulletin": model.is_replaced(seed),
            "you removed it": seed in model.ledger.removed,
            "written over": seed in model.ledger.written_over,
            "prepared again": model.original_s(seed),
            "no longer has it": not model.original_s(seed),
            "no original, feed or backup": is_lost,
        }.items():
            assert is_true or words not in answer, f"of {seed}, it said {answer}"

    @rule(box=boxes, gestures=gestures, then=thens)
    def listen(self, box, gestures, then, seed=None):
        _, shelf = self.held(box)
        for one in shelf:  # The player settles any race, and stores the outcome.
            use = self.model.uses[box, one.sound.seed]
            use.standings, use.amended_from = {one.standing}, set()
        with on_the_bench(BoxHome(self.family.root / box)) as bench:
            drive = Drive(self.model, box, witness.Driver(bench), [one.sound.seed for one in shelf])
            drive.look_for(seed)
            for gesture in gestures:
                drive.make(gesture)
        self.check_uses(box, self.held(box)[1])
        self.untold.add(box)
        self.in_step.discard(box)
        if then != "nothing":
            getattr(self, then)(box)

    # Chains of the above, which chance alone would seldom put together.

    @rule(kind=kinds, stalls=st.booleans(), box=boxes, gestures=gestures, then=thens)
    def hear_something_new(self, kind, stalls, box, gestures, then):
        self.drop(kind, 1, stalls)
        self.scan()
        self.send_to(box, len(self.model.kinds) - 1)
        self.sync(box)
        self.listen(box, gestures, then, seed=len(self.model.kinds) - 1)

    @rule(box=boxes, pick=picks, gestures=gestures, then=thens)
    def send_again(self, box, pick, gestures, then):
        finished = {
            seed for (name, seed), use in self.model.uses.items() if name == box and True in use.finished(0)
        }
        if (seed := one_of(finished & self.known(), pick)) is not None:
            self.sync(box)
            self.send_to(box, seed)
            self.sync(box)
            self.listen(box, gestures, then)

    def end(self):
        """Whatever came before, it must stand a full disk, a long time, and the loss of much else."""
        self.complete(scans=False)
        self.drop("radio", 1, stalls=False)
        self.family.configure(TINY)
        self.everything_due_arrives()
        self.wait(40)
        self.delete(0, 99)
        self.restore("nothing")
        for box in BOXES:
            self.exchange(box)

    def everything_due_arrives(self):
        """With room for everything, a box gets all that it has not finished and that can still be had."""
        self.check()
        for box in BOXES:
            self.family.admin("box", box, "--hours-ahead", 20)
            self.exchange(box)
            held, _ = self.held(box)
            for seed, length_s in self.model.ledger.lengths_s.items():
                if self.model.is_due(box, seed) and self.obtainable_s(seed) >= length_s:
                    assert held.get(seed, 0) >= length_s, f"{seed} never reached {box}"


class Drive:
    """One spell at the wheel. The model follows the keys and the sound, not the box's records."""

    def __init__(self, model, box, driver, seeds):
        self.model, self.box, self.driver, self.seeds = model, box, driver, seeds
        self.arrive()

    def use(self, sound):
        self.model.touched(self.box, sound.seed)
        return self.model.uses[self.box, sound.seed]

    def arrive(self, played_s=0.0):
        """A recording goes on from its place, and the box falls silent only when all has been heard."""
        driver, model = self.driver, self.model
        if driver.is_playing:
            ((_, place_s),) = (use := self.use(driver.sound)).standings
            place_s = 0 if place_s >= driver.sound.length_s else place_s
            is_there = place_s - SENTENCE_S <= driver.place_s <= place_s + played_s + 0.01
            assert is_there or driver.sound.seed in model.split, f"{driver.sound} began at {driver.place_s}"
            use.change(place_s=driver.place_s)
        else:
            for seed in set(self.seeds) - model.split:
                assert not model.is_unheard(model.uses[self.box, seed], seed) or (
                    model.uses[self.box, seed].length_s < model.ledger.lengths_s.get(seed, 0)
                ), f"{seed} was passed over"

    def look_for(self, seed):
        """Go back through the programmes to its own, and then through that one's parts."""
        state = self.driver.state
        wanted = next(
            (entry for entry, one in zip(state.entries, self.seeds, strict=True) if one == seed), None
        )
        for key in ("previous", "next-part", "previous-part") if wanted else ():
            for _ in self.seeds:
                current = self.driver.state.current
                if not current or (
                    current.programme != wanted.programme if key == "previous" else current != wanted
                ):
                    self.make(key)

    def finish(self, sound):
        ((verdict, _),) = (use := self.use(sound)).standings
        use.change(place_s=sound.length_s, verdict="dropped" if verdict == "dropped" else "heard")

    def make(self, gesture):
        driver, sound = self.driver, self.driver.sound
        if not driver.is_playing and not (sound and gesture in ("keep", "mark")):
            gesture = "previous"
        elif gesture == "jump" and driver.state.current.book:
            gesture = "part"  # Jumps do not finish a book, which test_choosing.py holds.
        left_s = sound.length_s - driver.place_s if sound else 0
        match gesture:
            case "next" | "previous" | "next-part" | "previous-part":
                driver.press(gesture)
                self.arrive()
            case "part" | "most":
                wait_s, from_s = max(0, min(2.5 if gesture == "part" else 16.5, left_s - 0.7)), driver.place_s
                driver.press(f"wait:{wait_s:.1f}")
                assert driver.sound == sound and abs(driver.place_s - from_s - wait_s) < SLACK_S
                self.use(sound).change(place_s=driver.place_s)
            case "hear":
                driver.press(f"wait:{left_s + SLACK_S:.1f}")
                self.finish(sound)
                self.arrive(played_s=2 * SLACK_S)
            case "keep":
                driver.press("keep")
                ((verdict, _),) = (use := self.use(sound)).standings
                use.kept = True
                use.change(verdict="none" if verdict == "dropped" else verdict)
            case "mark":
                driver.press("mark")
                self.use(sound).bookmarked = True
            case "drop":
                driver.press("drop")
                self.use(sound).change(verdict="dropped")
                self.use(sound).kept = False
                self.arrive()
            case "jump":
                driver.press("fine-forward")
                if driver.is_playing and driver.sound == sound and driver.place_s:
                    self.use(sound).change(place_s=driver.place_s)
                else:
                    assert left_s <= SENTENCE_S
                    self.finish(sound)
                    self.arrive()
            case "unjump" | "undrop":
                from_s = driver.place_s
                driver.press("coarse-forward" if gesture == "unjump" else "drop")
                if driver.sound != sound and driver.is_playing:
                    ((_, place_s),) = (visited := self.use(driver.sound)).standings
                    self.arrive()
                    visited.change(place_s=place_s)  # The undo puts that back too.
                driver.press("coarse-back" if gesture == "unjump" else "drop")
                assert driver.sound == sound and from_s - SENTENCE_S <= driver.place_s <= from_s
                self.use(sound).change(place_s=driver.place_s)
        if gesture in ("drop", "jump") and driver.is_playing:
            driver.press("play play")  # Or the next press might undo it.


def test_check_names_a_cleared_fragment_whose_file_was_completed_and_moved_at_once():
    days = Days()
    with days.stack:
        days.begin(parts=1, is_tiny=True, stalls=False, drives=([], []))
        days.drop("podcasts", 1, stalls=True)
        days.scan()
        fragment = days.ids[seed := len(days.model.kinds) - 1]
        days.send_to("car", seed)
        days.complete(scans=False)
        days.renumber("podcasts", has_preface=True)
        days.check()
        assert "07: its audio has left the library" in days.family.attempt("check").text
        days.family.admin("remove", fragment)
        days.family.admin("check")
        days.send_to("car", seed)
        days.scan()
        days.sync("car")
        assert days.held("car")[0][seed] == WHOLE_S


def test_nothing_that_the_listener_owns_is_lost():
    is_long = not settings.default.derandomize
    run_state_machine_as_test(
        Days,
        settings=settings(
            max_examples=60 if is_long else 9,
            stateful_step_count=50 if is_long else 25,
            phases=[Phase.generate],  # Shrinking would take hours.
            suppress_health_check=list(HealthCheck),
        ),
    )
