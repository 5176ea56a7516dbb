"""Find what a person means by a file's name or a few words of a title."""

import os
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_server.library.originals import stored_form
from newscomm_server.library.recordings import RECORDINGS, Recording
from newscomm_server.titles import folded
from newscomm_shared.errors import NewsCommError

MOST_WORDS = 30


def matching_recordings(library: Library, wanted: str) -> list[Recording]:
    """Return the closest kind of match, newest first: an id or a file, a whole title, or all the words."""
    path, tail = stored_form(library, Path(wanted).absolute()), os.fsencode(f"/{wanted}")
    if exact := library.records(
        Recording,
        f"""{RECORDINGS} WHERE r.id = ? OR r.id IN (
            SELECT recording_id FROM files WHERE present AND (path = ? OR substr(path, ?) = ?))""",
        *(os.fsencode(wanted).decode(errors="replace"), path, -len(tail), tail),
    ):
        return exact
    found = search_titles(library, wanted)
    for fold in (str.casefold, folded):
        if whole := [
            one for one in found if fold(wanted) in (fold(one.title), fold(f"{one.source}: {one.title}"))
        ]:
            return whole
    return found


def search_titles(library: Library, wanted: str, limit: int = -1, offset: int = 0) -> list[Recording]:
    """Return the recordings whose source and title have all the words, newest first."""
    words = folded(os.fsencode(wanted).decode(errors="replace")).split()[:MOST_WORDS]
    has_all = " AND ".join(["instr(folded(s.name || ': ' || title), ?)"] * len(words)) or "0"
    query = f"{RECORDINGS} WHERE {has_all} ORDER BY published DESC, arrival DESC LIMIT ? OFFSET ?"
    return library.records(Recording, query, *words, limit, offset)


def recordings_of(library: Library, source_id: int, limit: int, offset: int) -> list[Recording]:
    """A book in its order, and anything else newest first."""
    order = "iif(kind = 'news', -published, iif(kind = 'book', place, -place)), arrival DESC"
    return library.records(
        Recording,
        f"{RECORDINGS} WHERE source_id = ? ORDER BY {order} LIMIT ? OFFSET ?",
        source_id,
        limit,
        offset,
    )


def newest_recordings(library: Library, limit: int) -> list[Recording]:
    return library.records(
        Recording, f"{RECORDINGS} WHERE removed IS NULL ORDER BY arrival DESC LIMIT ?", limit
    )


def find_recording(library: Library, wanted: str) -> Recording:
    found = matching_recordings(library, wanted)
    if not found:
        raise NewsCommError(f"no recording matches {wanted!r}; `newscomm server list` shows them all")
    if len(found) > 1:
        some = "; ".join(f"{one.id} ({one.source}: {one.title})" for one in found[:5])
        raise NewsCommError(f"{len(found)} recordings match {wanted!r}; give more words, or an id: {some}")
    return found[0]
