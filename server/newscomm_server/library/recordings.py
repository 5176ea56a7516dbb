"""Recordings, and the place of each in its source."""

import re
import time
from dataclasses import dataclass

from newscomm_server.library.database import Library


@dataclass(frozen=True, kw_only=True)
class Description:
    """What an original says of its recording. A move or a retag changes this, and nothing else."""

    source_id: int
    title: str
    name_key: str
    track_key: int | None


def known_as(library: Library, alias: str) -> str | None:
    recording_id: str | None = library.value("SELECT recording_id FROM aliases WHERE alias = ?", alias)
    return recording_id


def add_alias(library: Library, recording_id: str, alias: str) -> None:
    library.run("INSERT OR IGNORE INTO aliases VALUES (?, ?)", alias, recording_id)


def add_recording(
    library: Library, recording_id: str, description: Description, *, duration_s: float, published: float
) -> None:
    """Add a recording, or give a known one its new length."""
    with library.change():
        library.run(
            """INSERT INTO recordings (id, source_id, title, name_key, track_key, duration_s, published,
                added)
            VALUES (:id, :source_id, :title, :name_key, :track_key, :duration_s, :published, :now)
            ON CONFLICT (id) DO UPDATE SET duration_s = :duration_s, removed = NULL""",
            id=recording_id,
            duration_s=duration_s,
            published=published,
            now=time.time(),
            **vars(description),
        )
        describe(library, recording_id, description)


def describe(library: Library, recording_id: str, description: Description) -> None:
    with library.change():
        library.run(
            """UPDATE recordings SET source_id = :source_id, title = :title, name_key = :name_key,
            track_key = :track_key WHERE id = :id""",
            id=recording_id,
            **vars(description),
        )
        put_in_order(library, description.source_id)


def put_in_order(library: Library, source_id: int) -> None:
    """Number a source's recordings by track tags if those are sound, else by name or by date."""
    kind, origin = library.rows("SELECT kind, origin FROM sources WHERE id = ?", source_id)[0]
    if kind == "news":
        return
    # This runs for each arrival, so the rows stay inside SQLite.
    count, tracks, first, last = library.rows(
        """SELECT count(*), count(DISTINCT track_key), min(name_key), max(name_key)
        FROM recordings WHERE source_id = ?""",
        source_id,
    )[0]
    if not count:
        return
    # Episodes are numbered if their names agree up to the first digit.
    numbered = len({re.split(r"(?<=\d)", name, maxsplit=1)[0] for name in (first, last)}) == 1
    if origin.startswith("feed/"):
        key = "name_key"  # A feed makes this key from what it knows of the order.
    elif tracks == count and _share_a_folder(library, source_id, first):
        key = "track_key"  # Separate folders may be separate books, each counting its own tracks.
    else:
        key = "name_key" if kind == "book" or numbered else "published"
    library.run(
        f"""UPDATE recordings SET place = due FROM (
            SELECT arrival AS one, row_number() OVER (ORDER BY {key}, name_key, arrival) - 1 AS due
            FROM recordings WHERE source_id = ?
        ) WHERE arrival = one AND place != due""",
        source_id,
    )


def _share_a_folder(library: Library, source_id: int, name_key: str) -> bool:
    folder = name_key[: name_key.rfind("/") + 1]
    return not library.row(
        """SELECT 1 FROM recordings WHERE source_id = :source
        AND (substr(name_key, 1, :length) != :folder OR instr(substr(name_key, :length + 1), '/')) LIMIT 1""",
        source=source_id,
        folder=folder,
        length=len(folder),
    )
