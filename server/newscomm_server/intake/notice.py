"""Bring the library's list of originals up to date with a watch folder."""

import os
from pathlib import Path

from newscomm_server.intake.folders import Sighting, WatchFolder
from newscomm_server.intake.titles import natural_key
from newscomm_server.library.database import Library
from newscomm_server.library.sources import ensure_source
from newscomm_server.work import jobs
from newscomm_server.work.jobs import Priority


def notice(library: Library, folder: WatchFolder, sighting: Sighting) -> None:
    """Queue what is new or changed, reading no file. Each change restarts the file's wait to settle."""
    found, prefix = sighting.stamps, os.fsencode(sighting.top)
    rows = library.rows(
        """SELECT path, stamp, present, kind FROM files JOIN sources ON sources.id = source_id
        WHERE path = ? OR path > ? AND path < ?""",
        *(prefix, prefix + b"/", prefix + b"0"),
    )
    # A folder that is given another kind takes its recordings along.
    stamps = {path: stamp for path, stamp, _, kind in rows if folder.kind in (None, kind)}
    changed = [Path(os.fsdecode(path)) for path, stamp in found.items() if stamps.get(path) != stamp]
    with library.transaction():
        flips = [(not present, path) for path, _, present, _ in rows if present != (path in found)]
        library.db.executemany("UPDATE files SET present = ? WHERE path = ?", flips)
        for path in sorted(changed, key=natural_key):
            _queue(library, folder, path, found[os.fsencode(path)])


def take_again(library: Library, recording_id: str) -> bool:
    """Queue a removed recording's original to be prepared under the same id, and say if there is one."""
    with library.transaction():
        file = library.row(
            """SELECT f.id, f.opening, j.state, s.kind FROM files f JOIN sources s ON s.id = f.source_id
            LEFT JOIN jobs j ON j.stage = ? AND j.subject = CAST(f.id AS TEXT)
            WHERE f.recording_id = ? AND f.present AND j.state IS NOT 'failed' ORDER BY f.id""",
            *(jobs.TAKE.name, recording_id),
        )
        if file and (file["opening"] is not None or file["state"] not in ("waiting", "working")):
            # `take` reads a file that has a recording but no opening as this request.
            library.run("UPDATE files SET opening = NULL WHERE id = ?", file["id"])
            priority = Priority.NEWS if file["kind"] == "news" else Priority.SERIES
            jobs.enqueue(library, jobs.TAKE, file["id"], priority, rank=-1)
    return file is not None


def _queue(library: Library, folder: WatchFolder, path: Path, stamp: str) -> None:
    source = folder.source_of(path)
    file_id = library.value(
        """INSERT INTO files (path, source_id, stamp) VALUES (?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp, source_id = excluded.source_id
        RETURNING id""",
        *(os.fsencode(path), ensure_source(library, source), stamp),
    )
    newest_first = -int(stamp.split()[1]) / 1e9
    priority, rank = (Priority.NEWS, newest_first) if source.kind == "news" else (Priority.SERIES, 0)
    jobs.enqueue(library, jobs.TAKE, file_id, priority, rank=rank, delay_s=library.home.settings.settle_s)
