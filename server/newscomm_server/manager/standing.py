"""How each recording stands with one box's listener."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from newscomm_server.library.database import Library

SUMMARY = "-summary"  # Ends the id of a summary, whose usage is separate from the whole's.
CREDITS_SHARE, CREDITS_S, BOOK_CREDITS_S = 0.05, 120, 10  # A chapter's last minute is still the story.
COMES_BACK = ("room", "returning")  # Removed for a reason that ends when a box needs the recording.


class Use(NamedTuple):
    counter: int = 0
    position_s: float = 0.0
    verdict: str = "none"
    kept: bool = False
    changed: float = 0.0

    @property
    def held(self) -> bool:
        return self.kept and self.verdict != "dropped"


UNUSED = Use()


@dataclass(slots=True)
class Standing:
    row: sqlite3.Row
    whole: Use  # Its verdict is "heard" also if the listener left in the closing credits.
    summary: Use
    sent: bool

    @property
    def id(self) -> str:
        return str(self.row["id"])

    @property
    def finished(self) -> Use | None:
        """The use that ended the listener's interest, if any. To let a summary pass is to pass."""
        if self.whole.verdict != "none":
            return self.whole
        still_wanted = self.sent or self.summary.held or self.whole.position_s or self.whole.held
        return self.summary if self.summary.verdict != "none" and not still_wanted else None


def in_the_credits(position_s: float, recording: sqlite3.Row) -> bool:
    longest_s = BOOK_CREDITS_S if recording["kind"] == "book" else CREDITS_S
    return bool(
        recording["duration_s"] - position_s <= min(CREDITS_SHARE * recording["duration_s"], longest_s)
    )


def standings(library: Library, box: str, source_id: int | None = None) -> dict[int, list[Standing]]:
    """Return each source's recordings: a series in its order, and news newest first."""
    query = "SELECT recording_id, counter, position_s, verdict, kept, changed FROM listenings WHERE box = ?"
    sources = "1"
    if source_id is not None:
        sources = f"source_id = {source_id:d}"
        ids = f"SELECT id FROM recordings WHERE {sources}"
        query += f" AND recording_id IN ({ids} UNION ALL SELECT id || '{SUMMARY}' FROM ({ids}))"
    uses = {key: Use(*use) for key, *use in library.run(query, box)}
    sent = {row[0] for row in library.run("SELECT recording_id FROM sends WHERE box = ?", box)}
    rows = library.run(
        f"""SELECT r.id, source_id, title, duration_s, summary_s, published, added, removed, kind
        FROM recordings r JOIN sources s ON s.id = source_id
        WHERE {sources} AND coalesce(removed IN (?, ?), 1)
        ORDER BY source_id, iif(kind = 'news', -published, place), arrival DESC""",
        *COMES_BACK,
    )
    by_source = defaultdict(list)
    for row in rows:
        key = row["id"]
        whole = uses.get(key, UNUSED)
        if whole.position_s and whole.verdict == "none" and in_the_credits(whole.position_s, row):
            whole = whole._replace(verdict="heard")
        by_source[row["source_id"]].append(Standing(row, whole, uses.get(key + SUMMARY, UNUSED), key in sent))
    return by_source


def ranked_sources(library: Library, box: str) -> list[sqlite3.Row]:
    """Return the favourites in their order, then the rest by how much of them the listener finishes."""
    return library.rows(
        """WITH judged AS (
            SELECT source_id, count(*) AS count,
                sum(iif(verdict = 'heard', 1, min(position_s / duration_s, 1))) AS finished
            FROM listenings JOIN recordings ON id = recording_id
            WHERE box = :box AND verdict != 'none' GROUP BY source_id
        )
        SELECT s.*, f.rank IS NOT NULL AS favourite FROM sources s
        LEFT JOIN favourites f ON f.box = :box AND f.source_id = s.id
        LEFT JOIN judged j ON j.source_id = s.id
        -- An untried source starts at a half, and one recording does not decide everything.
        ORDER BY NOT favourite, f.rank, coalesce((finished + 1.0) / (count + 2), 0.5) DESC,
            kind = 'book', name COLLATE NOCASE, id""",
        box=box,
    )
