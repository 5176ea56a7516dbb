"""The index by which a sound is looked up. Only the latest copy of a passage is listed."""

import json
from collections.abc import Iterable, Sequence

from newscomm_server.library.database import Library


def look_up(library: Library, hashes: Sequence[int]) -> list[tuple[int, int, int]]:
    """Return a place in `hashes`, a recording's arrival number and its frame, for each hit."""
    query = "SELECT j.key, arrival, frame FROM json_each(?) j CROSS JOIN landmarks l ON l.key = j.value"
    return library.rows(query, json.dumps(hashes))


def enter(library: Library, arrival: int, landmarks: Iterable[tuple[int, int]], most_holders: int) -> None:
    """List a recording's hashes, each with its frame."""
    library.db.executemany(
        f"""INSERT OR IGNORE INTO landmarks SELECT ?1, {arrival:d}, ?2
        WHERE (SELECT count(*) FROM landmarks WHERE key = ?1) < {most_holders:d}""",
        sorted(landmarks),
    )


def unlist_frames(library: Library, arrival: int, first: float, last: float) -> None:
    library.run("DELETE FROM landmarks WHERE arrival = ? AND frame BETWEEN ? AND ?", arrival, first, last)


def unlist(library: Library, recording_id: str) -> None:
    query = "DELETE FROM landmarks WHERE arrival = (SELECT arrival FROM recordings WHERE id = ?)"
    library.run(query, recording_id)
