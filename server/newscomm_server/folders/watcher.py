"""Look at one watch folder from a thread of its own, so that a share that hangs holds up nothing else."""

import errno
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from newscomm_server.folders.layout import PATIENCE_S, Sighting, WatchFolder, is_on_network, walk

log = logging.getLogger(__name__)
POLL_S = 60
RESCAN_S = 600  # The operating system drops events under load, and sends none through a link.
CHECK_S = 2  # How soon a folder that was remade or mounted is read.
GATHER_S = 0.25  # A copy sends an event for every write.

_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, folder: WatchFolder, *, once: bool = False) -> None:
        self.folder, self._poll_s = folder, folder.poll_s
        self._events: SimpleQueue[events.FileSystemEvent] = SimpleQueue()
        self._sightings: SimpleQueue[Sighting] = SimpleQueue()
        self._stopped, self._has_looked = threading.Event(), False
        self._heard_from = time.monotonic()
        threading.Thread(target=self._look_at_all if once else self._watch, daemon=True).start()

    def sightings(self) -> Iterator[Sighting]:
        return (self._sightings.get() for _ in range(self._sightings.qsize()))

    @property
    def is_hung(self) -> bool:
        return not self._has_looked and time.monotonic() > self._heard_from + PATIENCE_S

    @property
    def is_starting(self) -> bool:
        """Whether its first look is still to come, and worth waiting for."""
        return not (self._has_looked or self.is_hung)

    def stop(self) -> None:
        self._stopped.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._events.put(event)

    def _watch(self) -> None:
        was_there = True
        while not self._stopped.is_set():
            identity = self._identity()
            with ExitStack() as cleanup:
                poll_s = self._poll_s
                if poll_s is None:
                    poll_s = POLL_S if is_on_network(self.folder.path) else 0
                observer = self._observe(cleanup) if identity and not poll_s else None
                self._look_at_all(warn=was_there)
                self._follow(identity, observer, RESCAN_S if observer else poll_s or POLL_S)
            was_there = bool(identity)

    def _observe(self, cleanup: ExitStack) -> BaseObserver | None:
        observer = Observer()
        observer.schedule(self, str(self.folder.path), recursive=True, event_filter=_CHANGES)
        try:
            observer.start()
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EMFILE):
                self._poll_s = POLL_S
                log.warning("Polling %s: %s; raise it in sysctl fs.inotify", self.folder.path, error.strerror)
            return None
        cleanup.callback(observer.stop)
        return observer

    def _follow(self, identity: object, observer: BaseObserver | None, period_s: float) -> None:
        """Pass on changes until it is time to start afresh."""
        until = time.monotonic() + period_s
        while (left_s := until - time.monotonic()) > 0 and not self._stopped.is_set():
            with suppress(Empty):
                changes = [self._events.get(timeout=min(left_s, CHECK_S))]
                time.sleep(GATHER_S)
                changes += [self._events.get() for _ in range(self._events.qsize())]
                for path in {path for one in changes for path in (one.src_path, one.dest_path) if path}:
                    self._look(Path(os.fsdecode(path)))
                # watchdog is silent when it fails to watch a new folder, or one that was moved in.
                if any(isinstance(one, events.DirCreatedEvent) for one in changes):
                    until = min(until, time.monotonic() + 2 * CHECK_S)
            deaf = observer and not all(emitter.is_alive() for emitter in observer.emitters)
            if deaf or self._identity() != identity:
                return

    def _look_at_all(self, *, warn: bool = True) -> None:
        if warn and not self._identity():
            log.warning(
                "%s is not there; its recordings stay, and it is read when it returns", self.folder.path
            )
        self._look(self.folder.path)
        self._has_looked = True

    def _look(self, top: Path) -> None:
        if not self.folder.is_litter(top):
            stamps = {}
            for path, stamp in walk(top):
                stamps[path], self._heard_from = stamp, time.monotonic()
            self._sightings.put(Sighting(top, stamps))

    def _identity(self) -> tuple[int, int] | None:
        try:
            status = self.folder.path.stat()
        except OSError:
            return None
        return status.st_dev, status.st_ino
