"""Bring the library's list of originals up to date with the watch folders."""

import os
from pathlib import Path

from newscomm_server.folders.layout import Sighting, WatchFolder, watch_folders
from newscomm_server.library import jobs, originals, regrouping
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.sources import ensure_source
from newscomm_server.titles import natural_key


def notice(library: Library, folder: WatchFolder, sighting: Sighting) -> None:
    """Queue what is new or changed, reading no file. Each change restarts the file's wait to settle."""
    found, seen = sighting.stamps, originals.seen_under(library, sighting.top)
    # A folder that is given another kind brings its recordings along.
    stamps = {one.path: one.stamp for one in seen if folder.kind in (None, one.kind)}
    changed = {path for path, stamp in found.items() if stamps.get(path) != stamp}
    flips = {one.path: not one.present for one in seen if one.present != (one.path in found)}
    if not (changed or flips):
        return
    with library.transaction():
        # Where a recording has several originals, the first that is present says where it belongs.
        for path, recording_id in originals.set_presence(library, flips).items():
            if path in found:
                changed.add(path)
            else:
                import_again(library, recording_id)
        if any(flips.values()):
            regrouping.ask_for_untagged(library)
        for each in sorted((Path(os.fsdecode(path)) for path in changed), key=natural_key):
            _queue(library, folder, each, found[os.fsencode(each)])


def forget_unwatched(library: Library) -> None:
    """At start-up: a folder may have left the settings, and its files can no longer be counted on."""
    if gone := originals.present_outside(library, [one.path for one in watch_folders(library.home)]):
        originals.set_presence(library, dict.fromkeys(gone, False))


def import_again(library: Library, recording_id: str) -> bool:
    """Have a recording's first good original read again, and say if there is one."""
    with library.transaction():
        for file in originals.present_originals(library, recording_id):
            if jobs.state_of(library, Stage.IMPORT_FILE, file.id) == "failed":
                continue
            if jobs.state_of(library, Stage.IMPORT_FILE, file.id) not in ("waiting", "working"):
                priority = Priority.NEWS if file.kind == "news" else Priority.SERIES
                jobs.enqueue(library, Stage.IMPORT_FILE, file.id, priority, rank=-1)
            return True
    return False


def _queue(library: Library, folder: WatchFolder, path: Path, stamp: str) -> None:
    source = folder.source_of(path)
    file_id = originals.add_or_restamp(library, path, ensure_source(library, source), stamp)
    newest_first = -int(stamp.split()[1]) / 1e9
    priority, rank = (Priority.NEWS, newest_first) if source.kind == "news" else (Priority.SERIES, 0)
    delay_s = library.home.settings.settle_s
    jobs.enqueue(library, Stage.IMPORT_FILE, file_id, priority, rank=rank, delay_s=delay_s)
