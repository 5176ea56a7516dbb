"""Make the paths in `incoming` relative to the home, and a recording's sort name relative to its source."""

import os
import sqlite3
from collections import defaultdict
from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.library.history import parse_listening, save_listening
from newscomm_server.library.recordings import put_in_order
from newscomm_server.titles import natural_key


def migrate(library: Library) -> None:
    db, home = library.db, library.home
    rows = db.execute("SELECT id, path, recording_id FROM files ORDER BY present, id DESC").fetchall()
    files = [(file_id, Path(os.fsdecode(path)), recording_id) for file_id, path, recording_id in rows]
    watched = [one.folder for one in home.settings.watch] if files else []
    unwatched = [path for _, path, _ in files if not any(map(path.is_relative_to, watched))]
    incomings = _places_of_incoming(home, unwatched)
    names = {}
    for file_id, path, recording_id in files:
        if not (top := next(filter(path.is_relative_to, [*watched, *incomings]), None)):
            continue
        parts = path.relative_to(top).parts
        if top in incomings:
            _rename(db, file_id, Path("incoming", *parts))
            parts = parts[len(parts) > 1 and parts[0].lower() in ("radio", "podcasts", "books") :]
        names[recording_id] = natural_key(Path(*parts[1:] or parts))

    unplaced: dict[int, dict[str, str]] = defaultdict(dict)
    for recording_id, source_id, name in db.execute(
        """SELECT r.id, source_id, name_key FROM recordings r JOIN sources s ON s.id = source_id
        WHERE origin NOT LIKE 'feed/%'"""
    ):
        if recording_id not in names:
            unplaced[source_id][recording_id] = name
    for old in unplaced.values():  # Their files are unknown, but they had a folder in common.
        folder_length = os.path.commonprefix([*old.values()]).rfind("/") + 1  # noqa: RUF071
        names |= {recording_id: name[folder_length:] for recording_id, name in old.items()}
    db.executemany(
        """UPDATE recordings SET name_key = ?2
        WHERE id = ?1 AND source_id IN (SELECT id FROM sources WHERE origin NOT LIKE 'feed/%')""",
        names.items(),
    )
    _unhear_replaced_parts(library)
    for (source_id,) in db.execute("SELECT id FROM sources").fetchall():
        put_in_order(library, source_id)


def _unhear_replaced_parts(library: Library) -> None:
    """A part's fingerprint was queued when its audio came. An earlier verdict is not its own."""
    for box, recording_id, stored in library.rows(
        """SELECT box, recording_id, listening FROM listenings
        JOIN jobs ON stage = 'fingerprint' AND subject = recording_id
        WHERE verdict != 'none' AND changed < due AND recording_id IN (SELECT recording_id FROM stale)"""
    ):
        afresh = parse_listening(stored).amending(verdict="none", position_s=0.0)
        save_listening(library, box, recording_id, afresh)


def _places_of_incoming(home: Home, paths: list[Path]) -> set[Path]:
    """The home may have been moved. A folder was its `incoming` if one of the files is there now."""
    places = {home.incoming}
    for path in (path for path in paths if not path.is_relative_to(home.incoming)):
        for folder in (one for one in path.parents if one.name == "incoming" and one not in places):
            if (home.incoming / path.relative_to(folder)).exists():
                places.add(folder)
    return places


def _rename(db: sqlite3.Connection, file_id: int, path: Path) -> None:
    """After a move a file may have two rows, and the later one is right."""
    for (twin,) in db.execute("SELECT id FROM files WHERE path = ?", [bytes(path)]).fetchall():
        db.execute("DELETE FROM files WHERE id = ?", [stale := min(twin, file_id)])
        db.execute("DELETE FROM jobs WHERE stage = 'take' AND subject = ?", [str(stale)])
    db.execute("UPDATE files SET path = ? WHERE id = ?", [bytes(path), file_id])
