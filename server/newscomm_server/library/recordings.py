"""Recordings, and the place of each in its source."""

import re
import time
from dataclasses import dataclass
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.settings import SourceKind


class Recording(NamedTuple):
    id: str
    arrival: int
    source_id: int
    source: str
    kind: SourceKind
    title: str
    duration_s: float
    summary_s: float | None  # The length of its summary, once it has one.
    published: float
    added: float
    removed: str | None  # Why its media are gone: one of `removal.REASONS`.
    replaced: int  # Whether it is a book's part whose file has been written over.
    returned: int  # Whether it has been prepared a second time.


# What was cleared for a while is gone, for as long as no original or feed offers it.
REMOVED = """iif(r.removed IN ('room', 'returning') AND NOT EXISTS (
        SELECT 1 FROM files f WHERE f.recording_id = r.id AND present AND NOT EXISTS (
            SELECT 1 FROM jobs WHERE stage = 'take' AND subject = CAST(f.id AS TEXT) AND state = 'failed')
    ) AND NOT EXISTS (
        SELECT 1 FROM episodes e WHERE e.recording_id = r.id AND address != ''
        AND (listed OR r.removed = 'returning') AND NOT EXISTS (
            SELECT 1 FROM jobs WHERE stage IN ('download', 'take-episode') AND subject = CAST(e.id AS TEXT)
            AND (state = 'failed' OR reason NOT NULL AND NOT listed))
    ), 'gone', r.removed)"""
RECORDINGS = f"""SELECT r.id, arrival, source_id, s.name, kind, title, duration_s, summary_s, published,
    added, {REMOVED} AS absence, replaced, returned FROM recordings r JOIN sources s ON s.id = source_id"""
CLOCK_SLACK_S = 60


@dataclass(frozen=True, kw_only=True)
class Description:
    """What an original says of its recording. A move or a retag changes this, and nothing else."""

    source_id: int
    title: str
    name_key: str
    track_key: int | None


def recording_by_id(library: Library, recording_id: str | None) -> Recording | None:
    return library.record(Recording, f"{RECORDINGS} WHERE r.id = ?", recording_id)


def recording_by_arrival(library: Library, arrival: int) -> Recording | None:
    return library.record(Recording, f"{RECORDINGS} WHERE arrival = ?", arrival)


def count_playable(library: Library) -> int:
    return int(library.value("SELECT count(*) FROM recordings WHERE removed IS NULL"))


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
        demote_future_news(library, description.source_id)


def demote_future_news(library: Library, source_id: int | None = None) -> None:
    """A bulletin that came while the clock was ahead is older than any that has come since."""
    now, one_source = time.time(), "" if source_id is None else f"AND source_id = {source_id:d}"
    for arrival, published in library.rows(
        f"""SELECT arrival, (SELECT min(published) FROM recordings
            WHERE source_id = r.source_id AND arrival > r.arrival AND published <= ?1)
        FROM recordings r JOIN sources s ON s.id = source_id
        WHERE kind = 'news' AND published > ?1 {one_source}""",
        now + CLOCK_SLACK_S,
    ):
        if published is not None:
            with library.change():
                query = "UPDATE recordings SET published = ?, added = min(added, ?) WHERE arrival = ?"
                library.run(query, published - 1, now, arrival)


def set_replaced(library: Library, recording_id: str) -> None:
    library.run("UPDATE recordings SET replaced = 1 WHERE id = ?", recording_id)


def describe(library: Library, recording_id: str, description: Description) -> None:
    with library.change():
        library.run(
            """UPDATE recordings SET source_id = :source_id, title = :title, name_key = :name_key,
            track_key = :track_key WHERE id = :id""",
            id=recording_id,
            **vars(description),
        )
        put_in_order(library, description.source_id)


def set_name_key(library: Library, recording_id: str, source_id: int, name_key: str) -> None:
    query = "UPDATE recordings SET name_key = ? WHERE id = ? AND source_id = ?"
    library.run(query, name_key, recording_id, source_id)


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
    # Episodes are numbered if their file names agree up to the first digit.
    numbered = len({re.split(r"(?<=\d)", name.rpartition("/")[2])[0] for name in (first, last)}) == 1
    if origin.startswith("feed/"):
        column = "name_key"  # A feed makes this from what it knows of the order.
    elif tracks == count and _share_a_folder(library, source_id, first):
        column = "track_key"  # Separate folders may be separate books, each counting its own tracks.
    else:
        column = "name_key" if kind == "book" or numbered else "published"
    library.run(
        f"""UPDATE recordings SET place = due FROM (
            SELECT arrival AS one, row_number() OVER (ORDER BY {column}, name_key, arrival) - 1 AS due
            FROM recordings WHERE source_id = ?
        ) WHERE arrival = one AND place != due""",
        source_id,
    )


def _share_a_folder(library: Library, source_id: int, name_key: str) -> bool:
    folder = name_key[: name_key.rfind("/") + 1]
    return not library.value(
        """SELECT 1 FROM recordings WHERE source_id = :source
        AND (substr(name_key, 1, :length) != :folder OR instr(substr(name_key, :length + 1), '/')) LIMIT 1""",
        source=source_id,
        folder=folder,
        length=len(folder),
    )
