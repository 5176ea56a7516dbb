"""The files that have been seen in watch folders."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.settings import SourceKind


class Original(NamedTuple):
    id: int
    path: Path
    source_id: int
    kind: SourceKind
    stamp: str
    recording_id: str | None
    checksums: str | None  # They recognise a longer version of the same file.


class Seen(NamedTuple):
    """The little that a rescan needs of each file."""

    path: bytes
    stamp: str
    present: int
    kind: SourceKind


_ORIGINALS = """SELECT f.id, path, source_id, kind, stamp, recording_id, opening
    FROM files f JOIN sources s ON s.id = source_id"""


def original_by_id(library: Library, file_id: int) -> Original:
    return library.records(Original, f"{_ORIGINALS} WHERE f.id = ?", file_id)[0]


def present_originals(library: Library, recording_id: str) -> list[Original]:
    """The first that was seen comes first."""
    query = f"{_ORIGINALS} WHERE recording_id = ? AND present ORDER BY f.id"
    return library.records(Original, query, recording_id)


def has_any(library: Library, recording_id: str) -> bool:
    """Whether a file, present or not, was last found to hold this recording."""
    return bool(library.value("SELECT 1 FROM files WHERE recording_id = ?", recording_id))


def seen_under(library: Library, top: Path) -> list[Seen]:
    prefix = os.fsencode(top)
    return library.records(
        Seen,
        """SELECT path, stamp, present, kind FROM files JOIN sources ON sources.id = source_id
        WHERE path = ? OR path > ? AND path < ?""",
        *(prefix, prefix + b"/", prefix + b"0"),
    )


def add_or_restamp(library: Library, path: Path, source_id: int, stamp: str) -> int:
    file_id: int = library.value(
        """INSERT INTO files (path, source_id, stamp) VALUES (?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp, source_id = excluded.source_id
        RETURNING id""",
        *(os.fsencode(path), source_id, stamp),
    )
    return file_id


def restamp(library: Library, file_id: int, stamp: str) -> None:
    library.run("UPDATE files SET stamp = ? WHERE id = ?", stamp, file_id)


def set_presence(library: Library, changes: Iterable[tuple[bytes, bool]]) -> None:
    library.db.executemany("UPDATE files SET present = ?2 WHERE path = ?1", changes)


def set_vanished(library: Library, file_id: int) -> None:
    """With no stamp, it is queued again when it returns."""
    library.run("UPDATE files SET present = 0, stamp = '' WHERE id = ?", file_id)


def link(library: Library, file_id: int, recording_id: str | None, checksums: str | None) -> None:
    query = "UPDATE files SET recording_id = ?, opening = ? WHERE id = ?"
    library.run(query, recording_id, checksums, file_id)
