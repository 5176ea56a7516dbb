"""What the admin may see of feeds: never more of an address than its host."""

import sqlite3
from typing import NamedTuple

from newscomm_server.feeds.addresses import host_of
from newscomm_server.library.database import Library
from newscomm_server.library.listing import Listed
from newscomm_server.library.removal import REASONS

_FEEDS = """SELECT f.*, s.name, s.kind, j.reason FROM feeds f JOIN sources s ON s.id = f.source_id
    LEFT JOIN jobs j ON j.stage = 'poll' AND j.subject = CAST(f.id AS TEXT)"""
_JOBS = """LEFT JOIN jobs d ON d.stage = 'download' AND d.subject = CAST(e.id AS TEXT)
    LEFT JOIN jobs t ON t.stage = 'take-episode' AND t.subject = CAST(e.id AS TEXT)"""


class Subscription(NamedTuple):
    source_id: int
    name: str
    kind: str
    host: str
    polled: float | None
    trouble: str | None


def feed_row(library: Library, feed_id: int) -> sqlite3.Row:
    return library.rows(f"{_FEEDS} WHERE f.id = ?", feed_id)[0]


def subscribed_rows(library: Library) -> list[sqlite3.Row]:
    return library.rows(f"{_FEEDS} WHERE f.address NOT NULL ORDER BY s.name COLLATE NOCASE, f.id")


def subscription_of(row: sqlite3.Row) -> Subscription:
    host = host_of(row["address"])
    return Subscription(row["source_id"], row["name"], row["kind"], host, row["polled"], row["reason"])


def subscriptions(library: Library) -> list[Subscription]:
    return [subscription_of(row) for row in subscribed_rows(library)]


def episodes(library: Library) -> list[Listed]:
    """The wanted episodes. Two that proved to be one recording are listed once."""
    rows = library.rows(
        f"""SELECT 'feed/' || f.id || '/' || min(e.id), s.name, coalesce(r.title, e.title), r.duration_s,
            iif(coalesce(t.state, d.state, 'done') = 'done', iif(r.id IS NULL, 'waiting', 'ready'),
                coalesce(t.state, d.state)),
            coalesce(t.reason, d.reason), r.id, r.removed
        FROM episodes e JOIN feeds f ON f.id = e.feed_id JOIN sources s ON s.id = f.source_id
        LEFT JOIN recordings r ON r.id = e.recording_id {_JOBS}
        WHERE e.wanted OR r.id NOT NULL GROUP BY f.id, coalesce(r.id, e.id) ORDER BY s.name, e.name_key"""
    )
    listed = []
    for *fields, removed in rows:
        one = Listed(*fields)
        is_gone = removed and one.state == "ready"
        listed.append(one._replace(state="removed", reason=REASONS[removed]) if is_gone else one)
    return listed


def troubles(library: Library) -> list[tuple[str, str]]:
    """Each troubled source's name and cause: the feed's own, else its last failing episode's."""
    rows = library.rows(
        f"""SELECT e.feed_id, e.title || ': ' || coalesce(t.reason, d.reason) FROM episodes e {_JOBS}
        WHERE e.wanted AND coalesce(t.reason, d.reason) NOT NULL ORDER BY e.name_key"""
    )
    failing = {row[0]: row[1] for row in rows}
    causes = [(row["name"], row["reason"] or failing.get(row["id"])) for row in subscribed_rows(library)]
    return [(name, cause) for name, cause in causes if cause]
