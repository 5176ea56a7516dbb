"""The stretch of a series that boxes may have: from its start, up to the first episode yet to be fetched."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.feeds import StoredFeed, feed_of
from newscomm_server.library.rhythm import plays_newest_first
from newscomm_server.library.sources import Source, source_by_id
from newscomm_server.library.starts import Start, start_of

Cause = Literal["unsubscribed", "order"]
CAUSES = {
    "unsubscribed": "you took it off the boxes when you unsubscribed",
    "order": "it was fetched for an order that you have since changed",
}
FIRST_KEY, LAST_KEY = "", "~"  # Every episode's `name_key` lies between them.


class Stretch(NamedTuple):
    """Of a feed's episodes, by `name_key`."""

    start: str
    gap: str  # The first that is not in it.
    gap_title: str = ""


class Course(NamedTuple):
    opening: str | None  # The recording that a box must go to, wherever it was.
    out_of_turn: dict[str, str]  # By recording: why it waits, even if it was begun.


def goes_in_order(library: Library, feed: StoredFeed) -> bool:
    """Whether a feed is fetched ahead of its listeners, and not from its newest end."""
    source = source_by_id(library, feed.source_id)
    if not source or feed.kind == "news" or plays_newest_first(library, source):
        return False
    is_serial = feed.serial and feed.former_kind != "book"
    return feed.kind == "book" or is_serial or start_of(library, feed.source_id) is not None


def stretch_of(library: Library, feed: StoredFeed) -> Stretch:
    """An episode that fails holds up nothing, unless it is the start. Nor does one slipped in later."""
    start = start_of(library, feed.source_id)
    start_key = (start and start.name_key) or FIRST_KEY
    gaps = library.rows(
        """SELECT name_key, title FROM episodes e
        WHERE feed_id = :feed AND name_key >= :start AND listed AND recording_id IS NULL AND seen <= :since
        AND (name_key = :start OR NOT EXISTS (SELECT 1 FROM jobs WHERE stage IN ('download', 'take-episode')
            AND subject = CAST(e.id AS TEXT) AND reason NOT NULL))
        ORDER BY name_key LIMIT 1""",
        feed=feed.id,
        start=start_key,
        since=feed.redirected,
    )
    return Stretch(start_key, *(gaps[0] if gaps else (LAST_KEY,)))


def courses(library: Library, source_id: int | None = None) -> dict[int, Course]:
    """Return those of the sources whose start or kind the admin has changed."""
    query = """SELECT source_id FROM (SELECT source_id FROM starts
        UNION SELECT source_id FROM feeds WHERE redirected) WHERE source_id = coalesce(?, source_id)"""
    sources = (source_by_id(library, one) for one in library.column(query, source_id))
    return {one.id: _course_of(library, one) for one in sources if one and one.kind != "news"}


def from_start_on(library: Library, source_id: int, start: Start) -> list[str]:
    """Return the recordings that do not come before it."""
    if start.name_key is not None:
        return list({one for one, key in _keys(library, source_id) if key >= start.name_key})
    query = """SELECT id FROM recordings WHERE source_id = ? AND NOT replaced
        AND place >= (SELECT place FROM recordings WHERE id = ?)"""
    return library.column(query, source_id, start.recording_id)


def _course_of(library: Library, source: Source) -> Course:
    feed, start = feed_of(library, source.id), start_of(library, source.id)
    opening, out_of_turn = None, dict[str, str]()
    if feed and goes_in_order(library, feed):
        stretch, keys = stretch_of(library, feed), _keys(library, source.id)
        reached = {one for one, key in keys if stretch.start <= key < stretch.gap}
        why = f"{stretch.gap_title!r} comes first, and has yet to be fetched"
        out_of_turn = {one: why for one, _ in keys if one not in reached}
        opening = library.value(  # A feed that has just become a book goes back to its first part.
            """SELECT r.id FROM recordings r WHERE added > ? AND r.id = (
                SELECT recording_id FROM episodes WHERE feed_id = ? AND listed ORDER BY name_key LIMIT 1)""",
            *(feed.redirected, feed.id),
        )
    if start:
        onward, opening = set(from_start_on(library, source.id, start)), start.recording_id
        ids = library.column("SELECT id FROM recordings WHERE source_id = ?", source.id)
        out_of_turn |= {one: f"you started its source at {start.title!r}" for one in ids if one not in onward}
    return Course(opening, out_of_turn)


def _keys(library: Library, source_id: int) -> list[tuple[str, str]]:
    """A recording has one for each time that its feed has run it."""
    query = """SELECT r.id, coalesce(e.name_key, r.name_key) FROM recordings r
        LEFT JOIN episodes e ON e.recording_id = r.id WHERE source_id = ?"""
    return library.rows(query, source_id)


def set_aside(library: Library, recording_ids: Sequence[str], cause: Cause) -> None:
    library.run("REPLACE INTO set_aside SELECT value, ? FROM json_each(?)", cause, json.dumps(recording_ids))


def take_up_again(library: Library, source_id: int, cause: Cause) -> None:
    query = """DELETE FROM set_aside
        WHERE cause = ? AND recording_id IN (SELECT id FROM recordings WHERE source_id = ?)"""
    library.run(query, cause, source_id)


def take_up(library: Library, recording_id: str) -> None:
    library.run("DELETE FROM set_aside WHERE recording_id = ?", recording_id)


def all_set_aside(library: Library) -> dict[str, str]:
    """Return why, by recording."""
    return {one: CAUSES[cause] for one, cause in library.rows("SELECT recording_id, cause FROM set_aside")}


def reopen(library: Library, recording_ids: Sequence[str]) -> None:
    """Have those that were cleared away as old or heard prepared again, once a box nears them."""
    query = """UPDATE recordings SET removed = 'room'
        WHERE removed IN ('old', 'heard') AND id IN (SELECT value FROM json_each(?))"""
    library.run(query, json.dumps(recording_ids))
