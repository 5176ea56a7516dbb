"""Find what a person means by a file's name or a few words of a title."""

import os
import sqlite3
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

MOST_WORDS = 30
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
    rows, folded = search_titles(library, wanted), wanted.casefold()
    whole = [
        row
        for row in rows
        if folded in (row["title"].casefold(), f"{row['source']}: {row['title']}".casefold())
    ]
    return whole or rows


def search_titles(library: Library, wanted: str, limit: int = -1, offset: int = 0) -> list[sqlite3.Row]:
    """Return the recordings whose source and title have all the words, newest first."""
    words = os.fsencode(wanted).decode(errors="replace").casefold().split()[:MOST_WORDS]
    has_all = " AND ".join(["instr(casefold(s.name || ': ' || title), ?)"] * len(words)) or "0"
    query = f"{_RECORDINGS} WHERE {has_all} ORDER BY published DESC, arrival DESC LIMIT ? OFFSET ?"
    return library.rows(query, *words, limit, offset)


def recordings_of(library: Library, source_id: int, limit: int, offset: int) -> list[sqlite3.Row]:
    """A book in its order, and anything else newest first."""
    order = "iif(kind = 'news', -published, iif(kind = 'book', place, -place)), arrival DESC"
    return library.rows(
        f"{_RECORDINGS} WHERE source_id = ? ORDER BY {order} LIMIT ? OFFSET ?", source_id, limit, offset
    )


def newest_recordings(library: Library, limit: int) -> list[sqlite3.Row]:
    return library.rows(f"{_RECORDINGS} WHERE removed IS NULL ORDER BY arrival DESC LIMIT ?", limit)


def find_recording(library: Library, wanted: str) -> sqlite3.Row:
    found = matching_recordings(library, wanted)
    if not found:
        raise NewsCommError(f"no recording matches {wanted!r}; `newscomm server list` shows them all")
    if len(found) > 1:
        some = "; ".join(f"{row['id']} ({row['source']}: {row['title']})" for row in found[:5])
        raise NewsCommError(f"{len(found)} recordings match {wanted!r}; give more words, or an id: {some}")
    return found[0]
