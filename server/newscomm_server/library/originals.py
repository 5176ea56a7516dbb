"""The files that have been seen in watch folders. Those in the home are stored relative to it."""

import os
from collections.abc import Mapping, Sequence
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
    present: bool
    recording_id: str | None
    checksums: str | None  # They recognise a longer version of it. None if it has only part of its recording.


class Seen(NamedTuple):
    """The little that a rescan needs of each file."""

    path: bytes
    stamp: str
    present: int
    kind: SourceKind


def stored_form(library: Library, path: Path | bytes) -> bytes:
    name, home = os.fsencode(path), library.home
    is_inside = (name + b"/").startswith(bytes(home.incoming) + b"/")
    return name.removeprefix(bytes(home.root) + b"/") if is_inside else name


def _originals(library: Library, condition: str, value: object) -> list[Original]:
    query = f"""SELECT f.id, path, source_id, kind, stamp, present, recording_id, opening
        FROM files f JOIN sources s ON s.id = source_id WHERE {condition} ORDER BY f.id"""
    return [
        one._replace(path=library.home.root / one.path) for one in library.records(Original, query, value)
    ]


def original_by_id(library: Library, file_id: int) -> Original:
    return _originals(library, "f.id = ?", file_id)[0]


def originals_of(library: Library, recording_id: str) -> list[Original]:
    """Return the files that were last found to hold a recording. The first that was seen comes first."""
    return _originals(library, "recording_id = ?", recording_id)


def present_originals(library: Library, recording_id: str) -> list[Original]:
    return [one for one in originals_of(library, recording_id) if one.present]


def in_folder(library: Library, folder: Path) -> list[Original]:
    under = _originals(library, "present AND instr(path, ?) = 1", stored_form(library, folder) + b"/")
    return [one for one in under if one.path.parent == folder]


def seen_under(library: Library, top: Path) -> list[Seen]:
    prefix = stored_form(library, top)
    home = bytes(top).removesuffix(prefix)
    rows = library.run(
        """SELECT path, stamp, present, kind FROM files JOIN sources ON sources.id = source_id
        WHERE path = ? OR path > ? AND path < ?""",
        *(prefix, prefix + b"/", prefix + b"0"),
    )
    return [Seen(home + path, stamp, present, kind) for path, stamp, present, kind in rows]


def present_outside(library: Library, folders: Sequence[Path]) -> list[bytes]:
    prefixes = tuple(stored_form(library, folder) + b"/" for folder in folders)
    paths = library.column("SELECT path FROM files WHERE present")
    return [path for path in paths if not path.startswith(prefixes)]


def add_or_restamp(library: Library, path: Path, source_id: int, stamp: str) -> int:
    """A source that is still to be regrouped keeps its files until then, so as to hand on its settings."""
    file_id: int = library.value(
        """INSERT INTO files (path, source_id, stamp) VALUES (?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp, source_id = iif(EXISTS (
            SELECT 1 FROM jobs WHERE stage = 'regroup' AND subject = CAST(files.source_id AS TEXT)
            AND state IN ('waiting', 'working')), files.source_id, excluded.source_id)
        RETURNING id""",
        *(stored_form(library, path), source_id, stamp),
    )
    return file_id


def restamp(library: Library, file_id: int, stamp: str) -> None:
    library.run("UPDATE files SET stamp = ? WHERE id = ?", stamp, file_id)


def set_presence(library: Library, present: Mapping[bytes, bool]) -> dict[bytes, str]:
    """Return those of the files that are not their recording's only original, each with its id."""
    shared = {}
    with library.change() if present else library.transaction():  # What can come back has changed.
        for path, is_present in present.items():
            query = "UPDATE files SET present = ? WHERE path = ? RETURNING recording_id"
            recording_id = library.value(query, is_present, stored_form(library, path))
            if library.value("SELECT count(*) > 1 FROM files WHERE recording_id = ?", recording_id):
                shared[path] = recording_id
    return shared


def set_vanished(library: Library, file_id: int) -> None:
    """With no stamp, it is queued again when it returns."""
    with library.change():
        library.run("UPDATE files SET present = 0, stamp = '' WHERE id = ?", file_id)


def link(library: Library, file_id: int, recording_id: str, checksums: str | None) -> None:
    with library.change():
        query = "UPDATE files SET recording_id = ?, opening = ? WHERE id = ?"
        library.run(query, recording_id, checksums, file_id)
        library.run("UPDATE recordings SET replaced = 0 WHERE id = ?", recording_id)
