"""Find what a person means by a file's name or a few words of a title."""

import os
import sqlite3
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

_RECORDINGS = "SELECT r.*, s.name AS source, s.kind FROM recordings r JOIN sources s ON s.id = source_id"


def recording_by_id(library: Library, recording_id: str) -> sqlite3.Row | None:
    return library.row(f"{_RECORDINGS} WHERE r.id = ?", recording_id)


def matching_recordings(library: Library, wanted: str) -> list[sqlite3.Row]:
    """Return the closest kind of match, newest first: an id or a file, a whole title, or all the words."""
    path, tail = os.fsencode(Path(wanted).absolute()), os.fsencode(f"/{wanted}")
    if exact := library.rows(
        f"""{_RECORDINGS} WHERE r.id = ? OR r.id IN (
            SELECT recording_id FROM files WHERE present AND (path = ? OR substr(path, ?) = ?))""",
        *(os.fsencode(wanted).decode(errors="replace"), path, -len(tail), tail),
    ):
        return exact
    rows, folded = library.rows(f"{_RECORDINGS} ORDER BY published DESC, arrival DESC"), wanted.casefold()
    named = [(row, f"{row['source']}: {row['title']}".casefold()) for row in rows]
    whole = [row for row, name in named if folded in (name, row["title"].casefold())]
    return whole or [
        row for row, name in named if folded.strip() and all(word in name for word in folded.split())
    ]


def find_recording(library: Library, wanted: str) -> sqlite3.Row:
    found = matching_recordings(library, wanted)
    if not found:
        raise NewsCommError(f"no recording matches {wanted!r}; `newscomm server list` shows them all")
    if len(found) > 1:
        some = "; ".join(f"{row['id']} ({row['source']}: {row['title']})" for row in found[:5])
        raise NewsCommError(f"{len(found)} recordings match {wanted!r}; give more words, or an id: {some}")
    return found[0]
