"""Move originals and their recordings between sources, which hand on what the admin chose for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from newscomm_server.library import jobs, starts
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.originals import stored_form
from newscomm_server.library.recordings import put_in_order
from newscomm_server.library.sources import NewSource, Source, ensure_source, source_by_id

_CHOICES = ", ".join(["kind", *Source._field_defaults])


class Member(NamedTuple):
    """An original that is present, or is the last trace of its recording."""

    id: int
    path: Path
    present: bool
    source_id: int
    origin: str
    title: str | None  # As tagged, or None if its tags have not been read.
    album: str | None
    recording_id: str | None
    is_imported: bool  # If not, it may hold other audio by now.
    described: str | None  # Its recording's title, if this is the original that speaks for it.


class Placing(NamedTuple):
    source: NewSource
    title: str | None = None
    name_key: str | None = None


class Named(NamedTuple):
    id: int
    origin: str
    name: str


def members(library: Library, source_id: int, beginning: Path | None = None) -> list[Member]:
    """Return the originals of a source, and all whose paths have that beginning."""
    prefix = stored_form(library, beginning) if beginning else None
    found = library.records(
        Member,
        """SELECT f.id, path, present, f.source_id, origin, tagged_title, tagged_album, r.id, state = 'done',
            iif(f.id = (SELECT id FROM files WHERE recording_id = r.id AND +source_id = f.source_id
                ORDER BY present DESC, iif(present, id, -id)) AND r.source_id = f.source_id, r.title, NULL)
        FROM files f JOIN sources s ON s.id = f.source_id LEFT JOIN recordings r ON r.id = f.recording_id
        LEFT JOIN jobs ON stage = 'take' AND subject = CAST(f.id AS TEXT)
        WHERE f.source_id = ? OR path > ? AND path < ? ORDER BY f.id""",
        *(source_id, prefix, prefix and prefix + b"\xff\xff"),
    )
    return [
        one._replace(path=library.home.root / one.path)
        for one in found
        if one.present or one.described is not None
    ]


def set_tags(library: Library, file_id: int, title: str, album: str) -> None:
    library.run("UPDATE files SET tagged_title = ?, tagged_album = ? WHERE id = ?", title, album, file_id)


def ask_for_untagged(library: Library) -> None:
    """Books whose share was away at an upgrade are sorted by their tags when it returns."""
    for source_id in library.column(
        """SELECT DISTINCT source_id FROM files JOIN sources s ON s.id = source_id
        WHERE origin LIKE 'book/%' AND present AND recording_id NOT NULL AND tagged_title IS NULL"""
    ):
        jobs.enqueue(library, Stage.REGROUP, source_id, Priority.SERIES, rank=-2)


def place(library: Library, placings: Mapping[Member, Placing]) -> None:
    """A source that is left with nothing goes."""
    with library.change():
        sources = sorted({one.source for one in placings.values()})
        ids = {one: ensure_source(library, one) for one in sources}
        query = "SELECT 1 FROM recordings WHERE source_id = ? LIMIT 1"
        fresh = {one for one in ids.values() if not library.value(query, one)}
        moves: dict[int, set[int]] = defaultdict(set)
        heirs: dict[int, set[int]] = defaultdict(set)
        for file, (source, title, name_key) in placings.items():
            old, new = file.source_id, ids[source]
            if old != new:
                library.run("UPDATE files SET source_id = ? WHERE id = ?", new, file.id)
                moves[old].add(new)
            if file.described is None:
                continue
            if old != new and new in fresh:
                fresh.remove(new)
                heirs[old].add(new)
                _inherit(library, old, new)
            _describe(library, file, new, title, name_key)
        for old, targets in moves.items():
            starts.follow_split(library, old, heirs[old])
            _retire(library, old, heirs[old], min(targets))
        for source_id in ids.values():
            put_in_order(library, source_id)


def _describe(library: Library, file: Member, source_id: int, title: str | None, key: str | None) -> None:
    old_key = library.value("SELECT name_key FROM recordings WHERE id = ?", file.recording_id)
    key = key if file.is_imported and key else old_key
    title = title if file.is_imported and title else file.described
    if (source_id, key, title) == (file.source_id, old_key, file.described):
        return
    query = "UPDATE recordings SET source_id = ?, name_key = ?, title = ? WHERE id = ?"
    library.run(query, source_id, key, title, file.recording_id)
    # What was written over has no original, and goes with the part that took its place.
    library.run(
        """UPDATE recordings SET source_id = ?, name_key = ? WHERE source_id = ? AND name_key = ?
        AND NOT EXISTS (SELECT 1 FROM files WHERE recording_id = recordings.id)""",
        *(source_id, key, file.source_id, old_key),
    )


def _inherit(library: Library, old: int, new: int) -> None:
    if (source := source_by_id(library, new)) and source == Source(*source[:5]):
        query = (
            f"UPDATE sources SET ({_CHOICES}) = (SELECT {_CHOICES} FROM sources WHERE id = ?) WHERE id = ?"
        )
        library.run(query, old, new)
    query = """INSERT OR IGNORE INTO favourites (box, source_id, rank)
        SELECT box, ?, rank FROM favourites WHERE source_id = ?"""
    library.run(query, new, old)


def _retire(library: Library, old: int, heirs: Iterable[int], successor: int) -> None:
    if library.value(
        """SELECT 1 FROM files WHERE source_id = ?1 AND present UNION ALL
        SELECT 1 FROM recordings WHERE source_id = ?1 AND NOT replaced AND removed IS NULL LIMIT 1""",
        old,
    ):
        put_in_order(library, old)
        return
    # The boxes know a programme by its token, so the book that was last heard carries on as that one.
    heir = library.value(
        f"""SELECT source_id FROM recordings LEFT JOIN listenings ON recording_id = id
        WHERE source_id IN ({", ".join(map(str, heirs))}) ORDER BY changed DESC, counter DESC LIMIT 1"""
    )
    query = "UPDATE sources SET token = (SELECT token FROM sources WHERE id = ?) WHERE id = ?"
    library.run(query, old, heir)
    for table in ("recordings", "files"):
        library.run(f"UPDATE {table} SET source_id = ? WHERE source_id = ?", heir or successor, old)
    library.run("DELETE FROM sources WHERE id = ?", old)


def stocked_sources(library: Library, kind: str) -> list[Named]:
    """Return those that have recordings and come from folders of one kind, the oldest first."""
    return library.records(
        Named,
        """SELECT id, origin, name FROM sources s WHERE origin LIKE ? || '/%'
        AND EXISTS (SELECT 1 FROM recordings WHERE source_id = s.id) ORDER BY id""",
        kind,
    )


def album_of(library: Library, source_id: int) -> str:
    query = "SELECT tagged_album FROM files WHERE source_id = ? AND tagged_album != '' ORDER BY id LIMIT 1"
    return str(library.value(query, source_id) or "")
