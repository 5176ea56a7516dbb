"""After a restore, save what can still be read of the database that it replaced."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from newscomm_server.library import arrivals, history, media, recordings
from newscomm_server.library.boxes import box_names
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import is_intact
from newscomm_server.library.recordings import Description
from newscomm_server.library.sources import NewSource, ensure_source
from newscomm_shared.toc import MediaFile


def library_id(database: Path) -> str | None:
    """Return None if it is missing, or too damaged to tell."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as db:
            return str(db.execute("SELECT id FROM library").fetchone()[0])
    except sqlite3.DatabaseError, TypeError:
        return None


def salvage(library: Library, database: Path) -> int:
    """Add the later recordings whose audio is still in the store, and the later history. Return their count.

    It reads only columns that every release has, and stops at the first damage.
    """
    count = 0
    with closing(sqlite3.connect(database)) as old, library.change():
        try:
            for recording_id, *fields in old.execute(
                """SELECT r.id, origin, name, kind, title, name_key, track_key, duration_s, published
                FROM recordings r JOIN sources s ON s.id = source_id WHERE removed IS NULL ORDER BY arrival"""
            ):
                if not recordings.recording_by_id(library, recording_id):
                    count += _add(library, old, recording_id, *fields)
            for box in box_names(library):
                rows = old.execute("SELECT recording_id, listening FROM listenings WHERE box = ?", [box])
                history.merge_in(library, box, {one: history.parse_listening(text) for one, text in rows})
        except sqlite3.DatabaseError, ValueError:
            pass  # What was read before the damage stays.
    return count


def _add(library: Library, old: sqlite3.Connection, recording_id: str, *fields: Any) -> bool:
    origin, name, kind, title, name_key, track_key, duration_s, published = fields
    query = "SELECT role, name, size FROM media WHERE recording_id = ? AND role IN (?, ?)"
    files = {role: MediaFile(*file) for role, *file in old.execute(query, [recording_id, *media.ESSENTIAL])}
    query = "SELECT alias FROM aliases WHERE recording_id = ? AND alias NOT LIKE 'feed/%'"
    aliases = old.execute(query, [recording_id]).fetchall()
    if len(files) < 2 or not all(is_intact(library.home.media / one.name, one) for one in files.values()):
        return False
    if origin.startswith("feed/") and not library.value("SELECT 1 FROM sources WHERE origin = ?", origin):
        # The subscription is gone, and its number will be used again. Another may have had the same name.
        origin = f"{kind}/{name}/{origin}"
    source_id = ensure_source(library, NewSource(origin, name, kind))
    description = Description(source_id=source_id, title=title, name_key=name_key, track_key=track_key)
    recordings.add_recording(library, recording_id, description, duration_s=duration_s, published=published)
    for (alias,) in aliases:
        recordings.add_alias(library, recording_id, alias)
    media.attach(library, recording_id, files)
    arrivals.queue_extras(library, recording_id, duration_s)
    return True
