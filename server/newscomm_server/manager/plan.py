"""Choose what one box should hold."""

import sqlite3
from datetime import datetime

from newscomm_server.library.database import Library
from newscomm_server.library.media import SUMMARY_ROLES, files_of
from newscomm_server.manager.announce import announcement, spoken
from newscomm_shared.toc import Entry

PARTS_AHEAD = 5


def plan(library: Library, box: str) -> tuple[Entry, ...]:
    """News first: each source's latest bulletin. Then the next unheard parts of each series."""
    rows = library.rows(
        """WITH rated AS (
            SELECT r.*, s.name AS source, s.kind, s.speed, s.shorten_pauses,
                coalesce(l.verdict, 'none') = 'none' AS unheard,
                coalesce(l.kept AND l.verdict != 'dropped', 0) AS kept, l.position_s
            FROM recordings r JOIN sources s ON s.id = r.source_id
            LEFT JOIN listenings l ON l.box = :box AND l.recording_id = r.id
        ), ranked AS (
            SELECT *, row_number() OVER (PARTITION BY source_id ORDER BY published DESC, arrival DESC) AS age,
                sum(unheard) OVER (PARTITION BY source_id ORDER BY place) AS ahead
            FROM rated
        )
        SELECT * FROM ranked
        WHERE kept OR unheard AND iif(kind = 'news', age = 1, ahead <= :parts OR position_s > 0)
        ORDER BY kind != 'news', kind = 'book', source, source_id, iif(kind = 'news', age, place)""",
        box=box,
        parts=PARTS_AHEAD,
    )
    return tuple(_entry(library, row) for row in rows)


def _entry(library: Library, row: sqlite3.Row) -> Entry:
    files = {role: file for role, file in files_of(library, row["id"]).items() if role not in SUMMARY_ROLES}
    words = announcement(row["source"], row["title"], row["kind"], datetime.fromtimestamp(row["published"]))
    if title := spoken(library, words):
        files["title"] = title
    return Entry(
        id=row["id"],
        source=row["source"],
        kind="updatable" if row["kind"] == "news" else "series",
        title=row["title"],
        duration_s=row["duration_s"],
        files=files,
        speed=row["speed"],
        shorten_pauses=bool(row["shorten_pauses"]),
    )
