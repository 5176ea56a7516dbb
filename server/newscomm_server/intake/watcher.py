"""Learn from the operating system which paths have changed."""

import os
from pathlib import Path
from queue import SimpleQueue

from watchdog import events
from watchdog.observers import Observer

from newscomm_server.intake.folders import WatchFolder

_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, folder: WatchFolder) -> None:
        self.folder = folder
        self._paths: SimpleQueue[str | bytes] = SimpleQueue()
        self._observer = Observer()
        self._observer.schedule(self, str(folder.path), recursive=True, event_filter=_CHANGES)
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._paths.put(event.src_path)
        self._paths.put(event.dest_path)

    def changes(self) -> set[Path]:
        paths = {self._paths.get() for _ in range(self._paths.qsize())}
        return {Path(os.fsdecode(path)) for path in paths if path}

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()
