"""Recordings, and the place of each in its source."""

import re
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
            """INSERT INTO recordings (id, source_id, title, name_key, track_key, duration_s, published)
            VALUES (:id, :source_id, :title, :name_key, :track_key, :duration_s, :published)
            ON CONFLICT (id) DO UPDATE SET duration_s = :duration_s""",
            id=recording_id,
            duration_s=duration_s,
            published=published,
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
    rows = library.rows(
        "SELECT arrival, place, name_key, track_key, published FROM recordings WHERE source_id = ?", source_id
    )
    tracks = {row["track_key"] for row in rows} - {None}
    # Episodes are numbered if their names agree up to the first digit.
    stems = {re.split(r"(?<=\d)", row["name_key"], maxsplit=1)[0] for row in rows}
    # Separate folders may be separate books, each counting its own tracks.
    one_folder = len({row["name_key"].rpartition("/")[0] for row in rows}) == 1
    if origin.startswith("feed/"):
        key = "name_key"  # A feed makes this key from what it knows of the order.
    elif len(tracks) == len(rows) and one_folder:
        key = "track_key"
    else:
        key = "name_key" if kind == "book" or len(stems) == 1 else "published"
    rows.sort(key=lambda row: (row[key], row["name_key"], row["arrival"]))
    moved = [(place, row["arrival"]) for place, row in enumerate(rows) if place != row["place"]]
    library.db.executemany("UPDATE recordings SET place = ? WHERE arrival = ?", moved)
