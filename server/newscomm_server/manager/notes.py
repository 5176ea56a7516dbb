"""Voice notes from the boxes. They are kept until the admin deletes them."""

import sqlite3
import time
from base64 import b64decode
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_server.manager.history import read_untrusted
from newscomm_server.work import jobs
from newscomm_shared.errors import FormatError
from newscomm_shared.files import write_safely
from newscomm_shared.notes import Notes
from newscomm_shared.toc import INBOX, NOTES_FILE

MOST_BYTES_A_BOX, MOST_A_BOX = 2 * 10**9, 10_000  # A stolen box must not fill the disk.
ACKNOWLEDGED = 200


def inbox_file(library: Library, box: str) -> Path:
    return library.home.boxes / box / INBOX / NOTES_FILE


def audio_of(library: Library, note_id: str) -> Path:
    return library.home.notes / f"{note_id}.flac"


def read_inbox(library: Library, box: str) -> None:
    path = inbox_file(library, box)
    library.home.notes.mkdir(exist_ok=True)
    for note in read_untrusted(Notes, path).notes:
        # The box lets go of a note only when a TOC names it, and a TOC names those most lately sent.
        if library.run(
            "UPDATE notes SET sent = ? WHERE id = ? AND box = ?", time.time(), note.id, box
        ).rowcount:
            continue
        count, size = library.rows("SELECT count(*), total(size) FROM notes WHERE box = ? AND size", box)[0]
        if count >= MOST_A_BOX or size > MOST_BYTES_A_BOX:
            raise FormatError("it has too many notes here; delete some, and it will send the rest")
        try:
            write_safely(audio_of(library, note.id), content := b64decode(note.flac))
        except ValueError as error:
            raise FormatError(f"{path} holds a damaged note: {error}") from None
        with library.transaction():
            library.run(
                "INSERT OR IGNORE INTO notes VALUES (:id, :box, :recording, :at_s, :now, :now, :size, NULL)",
                id=note.id,
                box=box,
                recording=note.recording.removesuffix("-summary"),
                at_s=0 if note.recording.endswith("-summary") else max(note.position_s, 0),
                now=time.time(),
                size=len(content),
            )
            if library.home.settings.whisper:
                jobs.enqueue(library, jobs.NOTE, note.id, jobs.Priority.BOX_WORDS, rank=-1)


def held_for(library: Library, box: str) -> tuple[str, ...]:
    query = "SELECT id FROM notes WHERE box = ? ORDER BY sent DESC LIMIT ?"
    return tuple(sorted(row[0] for row in library.run(query, box, ACKNOWLEDGED)))


def list_notes(library: Library, limit: int = -1, offset: int = 0) -> list[sqlite3.Row]:
    return library.rows(
        """SELECT n.*, r.title, s.name AS source FROM notes n LEFT JOIN recordings r ON r.id = recording_id
        LEFT JOIN sources s ON s.id = r.source_id WHERE size ORDER BY n.rowid DESC LIMIT ? OFFSET ?""",
        *(limit, offset),
    )


def delete_note(library: Library, note_id: str) -> None:
    """The row stays, so that the box does not send it again."""
    if library.run("UPDATE notes SET size = 0, text = NULL WHERE id = ?", note_id).rowcount:
        jobs.cancel(library, jobs.NOTE, note_id)
        audio_of(library, note_id).unlink(missing_ok=True)
