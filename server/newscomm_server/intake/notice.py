"""Bring the library's list of originals up to date with a watch folder."""

import os
from pathlib import Path

from newscomm_server.intake.folders import WatchFolder, walk
from newscomm_server.intake.titles import natural_key
from newscomm_server.library.database import Library
from newscomm_server.library.sources import ensure_source
from newscomm_server.work import jobs
from newscomm_server.work.jobs import Priority


def notice(library: Library, folder: WatchFolder, top: Path) -> None:
    """Queue what is new or changed at or under `top`. Each change restarts the file's wait to settle."""
    if folder.is_litter(top):
        return
    found = dict(walk(top))
    prefix = os.fsencode(top)
    rows = library.rows(
        "SELECT path, stamp, present FROM files WHERE path = ? OR path > ? AND path < ?",
        *(prefix, prefix + b"/", prefix + b"0"),
    )
    stamps = {path: stamp for path, stamp, _ in rows}
    changed = [Path(os.fsdecode(path)) for path, stamp in found.items() if stamps.get(path) != stamp]
    with library.transaction():
        flips = [(not present, path) for path, _, present in rows if present != (path in found)]
        library.db.executemany("UPDATE files SET present = ? WHERE path = ?", flips)
        for path in sorted(changed, key=natural_key):
            _queue(library, folder, path, found[os.fsencode(path)])


def _queue(library: Library, folder: WatchFolder, path: Path, stamp: str) -> None:
    source = folder.source_of(path)
    file_id = library.value(
        """INSERT INTO files (path, source_id, stamp) VALUES (?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp RETURNING id""",
        *(os.fsencode(path), ensure_source(library, source), stamp),
    )
    newest_first = -int(stamp.split()[1]) / 1e9
    priority, rank = (Priority.NEWS, newest_first) if source.kind == "news" else (Priority.SERIES, 0)
    jobs.enqueue(library, jobs.TAKE, file_id, priority, rank=rank, delay_s=library.home.settings.settle_s)
