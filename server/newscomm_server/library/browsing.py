"""What the console offers to listen to."""

import json
from collections.abc import Collection

from newscomm_server.library.database import Library
from newscomm_server.library.recordings import RECORDINGS, Recording


def latest_of_each_source(library: Library, count: int) -> list[Recording]:
    """Return those that can be played: news, then podcasts, then books, each newest first."""
    return library.records(
        Recording,
        f"""{RECORDINGS} WHERE arrival IN (
            SELECT latest.arrival FROM sources one JOIN recordings latest ON latest.arrival IN (
                SELECT arrival FROM recordings WHERE source_id = one.id AND removed IS NULL
                ORDER BY published DESC, arrival DESC LIMIT ?))
        ORDER BY kind != 'news', kind = 'book', published DESC, arrival DESC""",
        count,
    )


def links_among(library: Library, story_ids: Collection[int]) -> list[tuple[int, int, float]]:
    """Return each link between two of these stories once, with its sureness."""
    # The plus keeps SQLite from looking up every pair.
    return library.rows(
        """WITH ids AS (SELECT value FROM json_each(?)) SELECT story_id, other_id, sureness FROM links
        WHERE story_id IN ids AND other_id > story_id AND +other_id IN ids""",
        json.dumps(list(story_ids)),
    )


def stories_around(library: Library, from_time: float, to_time: float) -> tuple[float | None, float | None]:
    """Return when the last story before a period was published, and the first after it."""
    told = """FROM recordings r WHERE removed IS NULL
        AND EXISTS (SELECT 1 FROM stories WHERE recording_id = r.id)"""
    return (
        library.value(f"SELECT max(published) {told} AND published < ?", from_time),
        library.value(f"SELECT min(published) {told} AND published >= ?", to_time),
    )
