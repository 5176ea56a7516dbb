"""Voice notes from the boxes. They are kept until they are deleted, here or on their box."""

import json
import time
from base64 import b64encode
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from newscomm_server.home import Home
from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.media import summary_files
from newscomm_server.library.note_lists import unless_removed
from newscomm_shared.errors import FormatError, NewsCommError
from newscomm_shared.files import copy_safely
from newscomm_shared.notes import id_of
from newscomm_shared.structure import Structure
from newscomm_shared.toc import is_summary, recording_id_of

ACKNOWLEDGED = 200
# A change here counts as sending. A box sends again what has dropped out of these, and so learns its fate.
_LATEST = f"SELECT id FROM notes WHERE box = ?1 AND NOT withdrawn ORDER BY sent DESC LIMIT {ACKNOWLEDGED}"


class StoredNote(NamedTuple):
    id: str
    box: str
    recording_id: str
    position_s: float
    received: float
    text: str | None
    title: str | None
    source: str | None
    list_name: str | None


def audio_of(library: Library, note_id: str) -> Path:
    return library.home.notes / f"{note_id}.flac"


def has_note(library: Library, note_id: str) -> bool:
    return bool(library.value("SELECT 1 FROM notes WHERE id = ? AND size", note_id))


def add_note(
    library: Library, note_id: str, box: str, entry_id: str, position_s: float, list_id: str | None = None
) -> None:
    """Enter a note whose audio is in place. One that its box had deleted returns to its list."""
    recording_id, position_s = recording_id_of(entry_id), max(position_s, 0)
    if is_summary(entry_id):
        position_s = _in_whole_s(library, recording_id, position_s)
    size, now = audio_of(library, note_id).stat().st_size, time.time()
    with library.transaction():
        library.run(
            """INSERT INTO notes (id, box, recording_id, position_s, received, sent, size, list_id)
            VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7)
            ON CONFLICT (id) DO UPDATE SET box = ?2, sent = ?5, size = ?6, withdrawn = 0 WHERE withdrawn""",
            *(note_id, box, recording_id, position_s, now, size, unless_removed(library, list_id)),
        )
        ask_for_texts(library)


def ask_for_texts(library: Library) -> None:
    """Queue each note that has no transcript, unless transcription is off."""
    query = """SELECT id FROM notes WHERE size AND text IS NULL
        AND id NOT IN (SELECT subject FROM jobs WHERE stage = 'note')"""
    for note_id in library.column(query) if library.home.settings.whisper else ():
        jobs.enqueue(library, Stage.TRANSCRIBE_NOTE, note_id, Priority.BOX_WORDS, rank=-1)


def _in_whole_s(library: Library, recording_id: str, position_s: float) -> float:
    file = summary_files(library, recording_id).get("structure")
    with suppress(OSError, FormatError):
        if file:
            return round(Structure.load(library.home.media / file.name).in_whole_s(position_s), 3)
    return 0.0


def acknowledge(library: Library, box: str, note_id: str, list_id: str) -> bool:
    """Have the next TOC name a note, if it is known. Only then does the box let go of it."""
    query = "UPDATE notes SET sent = ?, box = ?, list_id = ifnull(list_id, ?) WHERE id = ? AND NOT withdrawn"
    return bool(library.run(query, time.time(), box, unless_removed(library, list_id), note_id).rowcount)


def acknowledged(library: Library, box: str) -> tuple[str, ...]:
    return tuple(sorted(library.column(_LATEST, box)))


def places(library: Library, box: str) -> dict[str, str]:
    """Return the list id of each of a box's notes that is in a list, or is among its latest."""
    query = f"""SELECT id, list_id FROM notes
        WHERE box = ?1 AND size AND list_id NOT NULL AND (list_id != '' OR id IN ({_LATEST})) ORDER BY id"""
    return dict(library.rows(query, box))


def deleted_here(library: Library, box: str) -> tuple[str, ...]:
    return tuple(
        library.column(f"SELECT id FROM notes WHERE NOT size AND id IN ({_LATEST}) ORDER BY id", box)
    )


def withdraw(library: Library, box: str, note_ids: Collection[str]) -> None:
    """Delete those of a box's own notes that it has deleted."""
    ids = json.dumps(list(note_ids))
    with library.transaction():
        query = "SELECT id FROM notes WHERE box = ? AND size AND id IN (SELECT value FROM json_each(?))"
        for note_id in (own := library.column(query, box, ids)):
            _strike_out(library, note_id, withdrawn=True)
        library.run("REPLACE INTO note_withdrawals SELECT name, ? FROM boxes WHERE name = ?", ids, box)
    for note_id in own:
        audio_of(library, note_id).unlink(missing_ok=True)


def withdrawals(library: Library, box: str) -> tuple[str, ...]:
    return tuple(json.loads(library.value("SELECT ids FROM note_withdrawals WHERE box = ?", box) or "[]"))


def count_and_bytes(library: Library, box: str) -> tuple[int, int]:
    count, size = library.rows("SELECT count(*), total(size) FROM notes WHERE box = ? AND size", box)[0]
    return count, int(size)


def save_text(library: Library, note_id: str, text: str) -> None:
    library.run("UPDATE notes SET text = ? WHERE id = ? AND size", text, note_id)


def list_notes(
    library: Library, limit: int = -1, offset: int = 0, *, list_id: str | None = None
) -> list[StoredNote]:
    """Newest first. An empty `list_id` asks for those in no list."""
    return library.records(
        StoredNote,
        """SELECT n.id, box, recording_id, position_s, received, text, title, s.name, l.name
        FROM notes n LEFT JOIN recordings r ON r.id = recording_id LEFT JOIN sources s ON s.id = r.source_id
        LEFT JOIN note_lists l ON l.id = list_id AND l.name NOT NULL
        WHERE size AND (?1 IS NULL OR ifnull(l.id, '') = ?1) ORDER BY n.rowid DESC LIMIT ?2 OFFSET ?3""",
        *(list_id, limit, offset),
    )


def move_note(library: Library, note_id: str, list_id: str) -> None:
    with library.change():
        query = "UPDATE notes SET list_id = ?, sent = ? WHERE id = ? AND size"
        if not library.run(query, list_id, time.time(), note_id).rowcount:
            raise NewsCommError("that note has been deleted")


def delete_note(library: Library, note_id: str) -> None:
    with library.change():
        is_known = _strike_out(library, note_id, withdrawn=False)
    if is_known:
        audio_of(library, note_id).unlink(missing_ok=True)


def _strike_out(library: Library, note_id: str, *, withdrawn: bool) -> bool:
    """The row stays, so that the box and the backup lose their copies too."""
    jobs.cancel(library, Stage.TRANSCRIBE_NOTE, note_id)
    query = "UPDATE notes SET size = 0, text = NULL, withdrawn = ?, sent = ? WHERE id = ?"
    return bool(library.run(query, withdrawn, time.time(), note_id).rowcount)


def damaged_files(library: Library) -> list[str]:
    paths = (audio_of(library, note_id) for note_id in library.column("SELECT id FROM notes WHERE size"))
    return [path.name for path in paths if not _is_whole(path)]


def deleted_files(library: Library) -> list[str]:
    return [audio_of(library, one).name for one in library.column("SELECT id FROM notes WHERE NOT size")]


def unknown_paths(library: Library) -> list[Path]:
    known = set(library.column("SELECT id FROM notes"))
    return [path for path in library.home.notes.glob("*.flac") if path.stem not in known and _is_whole(path)]


def copy_notes(source: Home, target: Home, only: Collection[str] | None = None) -> None:
    """Copy the whole ones that the target lacks."""
    for path in source.notes.glob("*.flac"):
        if (
            (only is None or path.name in only)
            and not _is_whole(target.notes / path.name)
            and _is_whole(path)
        ):
            target.notes.mkdir(exist_ok=True)
            copy_safely(path, target.notes / path.name)


def _is_whole(path: Path) -> bool:
    return path.is_file() and id_of(b64encode(path.read_bytes()).decode()) == path.stem
