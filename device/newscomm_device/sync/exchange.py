"""The steps of one sync, each of which is safe to cut off."""

import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_device.home import Home
from newscomm_device.player.history import History
from newscomm_device.settings import SyncSettings
from newscomm_device.store import boot_time, notes
from newscomm_device.store.card import card_id
from newscomm_device.store.journal import load_history
from newscomm_device.store.shelf import load_shelf
from newscomm_device.store.sync_status import SyncStatus
from newscomm_device.sync.link import Link
from newscomm_device.sync.shelving import (
    as_meant_for,
    batched,
    batches,
    claimed,
    departed,
    is_foreign,
    is_whole,
    last_copies,
    minding_fragments,
    minding_summaries,
    only_for_links,
    reshelve,
    unacknowledged,
)
from newscomm_shared.errors import FormatError, NewsCommError
from newscomm_shared.files import move_safely, sha256_of, sole_use
from newscomm_shared.toc import NOTES_FILE, TOC_FILE, USAGE_FILE, Entry, MediaFile, Toc, files_in
from newscomm_shared.usage import Usage, merge_listenings

RESERVE_BYTES = 20_000_000  # Left free, so that the player can always save its place.
HEADROOM_BYTES = 50_000_000  # Left free by linked recordings, so that the next news need not evict them.
REPLAN_S = 1.0  # A running server has answered new usage with a new TOC by then.


def sync(home: Home, settings: SyncSettings, *, adopt: bool = False) -> str:
    """Run one exchange and return a sentence about it. `adopt` accepts another server's library."""
    for folder in (home.media, home.transit):
        folder.mkdir(exist_ok=True)
    with sole_use(home.transit), TemporaryDirectory(prefix="newscomm") as scratch:
        _report(home, SyncStatus("syncing"))
        try:
            outcome = _Exchange(home, Link(settings, Path(scratch)), Path(scratch)).run(adopt)
        except (NewsCommError, OSError) as error:
            _report(home, SyncStatus("failed", str(error)))
            raise
        _report(home, SyncStatus("done", outcome))
        boot_time.record(home, "sync")
        return outcome


def _report(home: Home, status: SyncStatus) -> None:
    with suppress(OSError):  # A full card must not stop the sync that would make room.
        status.save(home.sync_status)


def _load_usage(home: Home) -> History:
    try:
        return load_history(home)
    except (FormatError, OSError):
        return History()  # Absence erases nothing on the server.


def _has_size(folder: Path, file: MediaFile) -> bool:
    path = folder / file.name
    return path.is_file() and path.stat().st_size == file.size


def _is_intact(folder: Path, file: MediaFile) -> bool:
    return _has_size(folder, file) and sha256_of(folder / file.name) == file.sha256


class _Exchange:
    def __init__(self, home: Home, link: Link, scratch: Path) -> None:
        self.home, self.link, self.scratch = home, link, scratch
        self.shelf, self.card = load_shelf(home), card_id(home)
        self.arrived_damaged: set[str] = set()
        # The server's own changes, which the player may not have stored yet, and a restore may have undone.
        self.amendments = {entry_id: one for entry_id, one in self.shelf.usage.items() if one.amended}
        # Hashing a whole card needs minutes, so only what the player has tripped over is checked again.
        damaged = _load_usage(home).damaged
        suspects = files_in(entry for entry in self.shelf.entries + self.shelf.linked if entry.id in damaged)
        self.held = {
            file.name
            for file in self.shelf.files
            if (_is_intact if file in suspects else _has_size)(home.media, file)
        }

    def run(self, adopt: bool) -> str:
        before = self.shelf
        if adopt:
            self.shelf = replace(self.shelf, contested=False)
        try:
            self.send_usage()
            sent = True
        except NewsCommError:
            sent = False  # A server with a full disk can still hand out the news.
        answered = time.monotonic() + REPLAN_S
        toc = self.fetch_toc(adopt)
        self.fetch_recordings(toc)
        # The first TOC predates the usage just sent, and the outbox may have changed during a long fetch.
        if stale := sent and (unacknowledged(_load_usage(self.home), toc) or self.unmentioned(toc)):
            time.sleep(max(0, answered - time.monotonic()))
        if (stale or self.late(toc)) and (newer := self.fetch_toc(adopt)) != toc:
            self.fetch_recordings(toc := newer)
        self.send_notes(toc)
        if self.shelf != before or self.arrived_damaged or not sent:
            self.send_usage()
        with suppress(NewsCommError, OSError):  # The box does without them until the next sync.
            self.fetch_linked(toc)
        if late := self.late(toc):
            raise NewsCommError(
                f"{len(late)} of {len(toc.entries)} recordings did not arrive whole, such as "
                f"{late[0].title!r}; the next sync tries again"
            )
        old, new = ({entry.id for entry in shelf.entries} for shelf in (before, self.shelf))
        outcome = f"Synced: {len(new - old)} new, {len(old - new)} removed, {len(new)} on the box."
        if is_foreign(self.shelf, toc):
            outcome += " This is another library, so it may not remove anything; `sync --adopt` lets it."
        if self.shelf.contested:
            outcome += (
                " Another box syncs with this folder, so this one removes only what it has finished."
                " Give each its own with `newscomm server add-box`, then run `sync --adopt` on both."
            )
        return outcome

    def late(self, toc: Toc) -> list[Entry]:
        return [entry for entry in toc.entries if not is_whole(entry, self.held)]

    def unmentioned(self, toc: Toc) -> set[str]:
        """Return what stays on the shelf though the TOC leaves it out, perhaps for want of our usage."""
        mentioned = {*(toc.dismissed or ()), *(entry.id for entry in toc.entries)}
        return set() if toc.dismissed is None else {entry.id for entry in self.shelf.entries} - mentioned

    def send_usage(self) -> None:
        usage = Usage(
            recordings=merge_listenings(_load_usage(self.home).recordings, self.amendments),
            library=self.shelf.library,
            generation=self.shelf.generation,
            holding=tuple(entry.id for entry in self.shelf.entries),
            arrived_damaged=tuple(sorted(self.arrived_damaged - self.held)),
            free_bytes=self.free_bytes() + sum(file.size for file in only_for_links(self.shelf, self.shelf)),
            card=self.card,
            contested=self.shelf.contested,
        )
        (self.scratch / USAGE_FILE).write_bytes(usage.to_bytes())
        self.link.send(self.scratch / USAGE_FILE)

    def send_notes(self, toc: Toc) -> None:
        held = {*toc.notes, *toc.filing.places}
        # The shelf has not followed a foreign or older TOC, and no more may the notes.
        if (toc.library, toc.generation) == (self.shelf.library, self.shelf.generation):
            notes.forget(self.home, held, toc.filing)
        if (unsent := notes.unsent(self.home, held)).notes or unsent.deleted:
            (self.scratch / NOTES_FILE).write_bytes(unsent.to_bytes())
            self.link.send(self.scratch / NOTES_FILE)
            notes.mark_sent(self.home, unsent)

    def fetch_toc(self, adopt: bool) -> Toc:
        path = self.scratch / TOC_FILE
        path.write_bytes(self.shelf.to_bytes())  # Nearly the same text, so rsync sends only the difference.
        self.link.fetch_toc(path)
        toc = Toc.from_bytes(path.read_bytes(), origin="the server's TOC")
        if not adopt:
            toc = as_meant_for(self.card, self.shelf, toc)
            unseen = unacknowledged(_load_usage(self.home), toc)
            toc = minding_fragments(self.shelf, toc, self.held, unseen)
            return minding_summaries(self.shelf, toc, self.held, unseen)
        # The old library's recordings go, though the new one knows nothing of them.
        dismissed = None if is_foreign(self.shelf, toc) else toc.dismissed
        self.shelf = replace(self.shelf, library=toc.library, generation=0)
        return replace(toc, dismissed=dismissed, contested=False)

    def fetch_recordings(self, toc: Toc) -> None:
        # A cut-off sync can leave whole files that the shelf does not list yet.
        unlisted = [file for file in toc.files if file.name not in self.held]
        self.held |= {file.name for file in unlisted if _is_intact(self.home.media, file)}
        if toc.bleep_list != self.shelf.bleep_list:
            # A changed list comes into force together with the small files that let the recordings play on.
            begun = (entry for entry in toc.entries if entry.files["audio"].name in self.held)
            with suppress(NewsCommError):  # Without them it is still enforced, by holding recordings back.
                self.fetch_files(self.lacking(files_in(begun)))
        self.shelve(toc)
        # Prompts and changed links are tiny, and ride with the first batch.
        riders = files_in(entry for entry in toc.entries if is_whole(entry, self.held))
        for batch in [*batches(toc, self.held), []]:
            if missing := self.lacking({*files_in(batch), *toc.prompts.values(), *riders}):
                if self.room_for(missing) < 0:
                    self.evict_linked(toc)
                self.fetch_files(missing)
                self.shelve(toc)
            riders = set()

    def fetch_linked(self, toc: Toc) -> None:
        """They are a cache, so they come last, and only while there is room to spare."""
        if (toc.library, toc.generation) != (self.shelf.library, self.shelf.generation):
            return
        reported = set(self.arrived_damaged)
        for batch in batched(toc.linked, self.held):
            if self.room_for(missing := self.lacking(files_in(batch))) >= HEADROOM_BYTES:
                self.fetch_files(missing)
                self.shelve(toc)
        if self.arrived_damaged != reported:
            self.send_usage()

    def evict_linked(self, toc: Toc) -> None:
        playing = tuple(entry for entry in self.shelf.linked if entry.id in self.home.playing_now())
        spare = {file.name for file in only_for_links(self.shelf, toc) - files_in(playing)}
        if spare:
            self.held -= spare
            self.shelve(toc)
        for name in spare:
            for folder in (self.home.media, self.home.transit):
                (folder / name).unlink(missing_ok=True)

    def lacking(self, files: set[MediaFile]) -> set[MediaFile]:
        return {file for file in files if file.name not in self.held}

    def room_for(self, files: set[MediaFile]) -> int:
        """Return the bytes that would be left."""
        begun = (path.stat().st_size for file in files if (path := self.home.transit / file.name).exists())
        return self.free_bytes() + sum(begun) - sum(file.size for file in files)

    def fetch_files(self, files: set[MediaFile]) -> None:
        transit = self.home.transit
        begun = [transit / file.name for file in files if (transit / file.name).exists()]
        if (room := self.room_for(files)) < 0:
            needed = self.free_bytes() - room
            raise NewsCommError(f"the card is full: the next recording needs {needed / 1e6:.1f} MB")
        self.link.fetch_media(sorted(file.name for file in files), transit)
        for file in files:
            if _is_intact(transit, file):
                move_safely(transit / file.name, self.home.media / file.name)
                self.held.add(file.name)
            else:
                self.arrived_damaged.add(file.name)
                (transit / file.name).unlink(missing_ok=True)
        # A power cut can leave rubbish in a part file, so a resumed one gets a fresh try.
        if again := {file for file in files if file.name not in self.held and transit / file.name in begun}:
            self.fetch_files(again)

    def shelve(self, toc: Toc) -> None:
        """Publish what is playable, and only then delete what nothing lists."""
        history = _load_usage(self.home)
        unseen = unacknowledged(history, toc)
        known = history.reconciled_with(self.shelf).reconciled_with(
            toc, in_use=[e.id for e in self.shelf.entries]
        )
        spared = {
            *claimed(self.shelf, unseen),
            *last_copies(self.shelf, toc, known),
            *self.home.playing_now(),
        }
        shelf = reshelve(self.shelf, toc, self.held, spared)
        shelf = replace(shelf, departed=departed(self.shelf, shelf, unseen))
        if shelf != self.shelf:
            shelf.save(self.home.shelf)
            self.shelf = shelf
        wanted = {file.name for file in shelf.files | toc.files}
        for path in [*self.home.media.iterdir(), *self.home.transit.iterdir()]:
            if path.name not in wanted:
                path.unlink()
                self.held.discard(path.name)  # A later TOC may ask for it again.

    def free_bytes(self) -> int:
        return max(0, shutil.disk_usage(self.home.media).free - RESERVE_BYTES)
