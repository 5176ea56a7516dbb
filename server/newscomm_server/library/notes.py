"""Voice notes from the boxes. They are kept until the admin deletes them."""

import time
from pathlib import Path
from typing import NamedTuple

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Stage

ACKNOWLEDGED = 200


class StoredNote(NamedTuple):
    id: str
    box: str
    recording_id: str
    position_s: float
    received: float
    text: str | None
    title: str | None
    source: str | None


def audio_of(library: Library, note_id: str) -> Path:
    return library.home.notes / f"{note_id}.flac"


def has_note(library: Library, note_id: str) -> bool:
    return bool(library.value("SELECT 1 FROM notes WHERE id = ? AND size", note_id))


def add_note(
    library: Library, note_id: str, box: str, recording_id: str, position_s: float, size: int
) -> None:
    library.run(
        "INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
        *(note_id, box, recording_id, position_s, now := time.time(), now, size),
    )


def acknowledge(library: Library, box: str, note_id: str) -> bool:
    """Have the next TOC name a note, if it is known. Only then does the box let go of it."""
    query = "UPDATE notes SET sent = ? WHERE id = ? AND box = ?"
    return bool(library.run(query, time.time(), note_id, box).rowcount)


def acknowledged(library: Library, box: str) -> tuple[str, ...]:
    query = "SELECT id FROM notes WHERE box = ? ORDER BY sent DESC LIMIT ?"
    return tuple(sorted(library.column(query, box, ACKNOWLEDGED)))


def count_and_bytes(library: Library, box: str) -> tuple[int, int]:
    count, size = library.rows("SELECT count(*), total(size) FROM notes WHERE box = ? AND size", box)[0]
    return count, int(size)


def save_text(library: Library, note_id: str, text: str) -> None:
    library.run("UPDATE notes SET text = ? WHERE id = ? AND size", text, note_id)


def list_notes(library: Library, limit: int = -1, offset: int = 0) -> list[StoredNote]:
    return library.records(
        StoredNote,
        """SELECT n.id, box, recording_id, position_s, received, text, title, name
        FROM notes n LEFT JOIN recordings r ON r.id = recording_id LEFT JOIN sources s ON s.id = r.source_id
        WHERE size ORDER BY n.rowid DESC LIMIT ? OFFSET ?""",
        *(limit, offset),
    )


def delete_note(library: Library, note_id: str) -> None:
    """The row stays, so that the box does not send it again."""
    if library.run("UPDATE notes SET size = 0, text = NULL WHERE id = ?", note_id).rowcount:
        jobs.cancel(library, Stage.TRANSCRIBE_NOTE, note_id)
        audio_of(library, note_id).unlink(missing_ok=True)
