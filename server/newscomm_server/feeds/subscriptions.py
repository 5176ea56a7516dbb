"""What the admin does with feeds, from a command or the console."""

import hashlib
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

from newscomm_server.feeds import wanting
from newscomm_server.feeds.addresses import FeedError, host_of, typed
from newscomm_server.feeds.listing import Subscription, feed_row, subscribed_rows, subscription_of
from newscomm_server.intake.titles import plain_text
from newscomm_server.library.database import Library
from newscomm_server.library.sources import Source, SourceKind, ensure_source, find_source
from newscomm_server.work import jobs
from newscomm_shared.errors import NewsCommError

MOST_FEEDS = 2000


class Imported(NamedTuple):
    added: list[str]
    known: list[str]
    refused: list[tuple[str, str]]


def subscribe(
    library: Library, address: str, *, kind: SourceKind | None = None, name: str | None = None
) -> Subscription:
    """Fetch a feed and queue its first episodes. Subscribing again changes only what is given."""
    # Imported late, so that planning and listing do not load the parser and the HTTP client.
    from newscomm_server.feeds.fetch import fetch_feed
    from newscomm_server.feeds.poll import accept
    from newscomm_server.feeds.web import Access

    address = typed(address)
    try:
        fetched = fetch_feed(Access(address, host_of(address)))
    except FeedError as error:
        raise FeedError(f"not subscribed: {error}") from None
    assert fetched, "only a conditional request finds a feed unchanged"
    with library.change():
        known = _find(library, address) or _find(library, fetched.access.address)
        feed_id = _enrol(library, known, address, kind, plain_text(name or ""))
        accept(library, feed_id, fetched)
    return subscription_of(feed_row(library, feed_id))


def unsubscribe(library: Library, name: str) -> str:
    """Stop polling and forget the addresses. Recordings stay. Returns the source's name."""
    source = find_source(library, name)
    library.run("PRAGMA secure_delete = ON")
    with library.change():
        feed_id = library.value("SELECT id FROM feeds WHERE source_id = ? AND address NOT NULL", source["id"])
        if not feed_id:
            raise NewsCommError(f"{source['name']} is not a subscription")
        jobs.cancel(library, jobs.POLL, feed_id)
        for (episode_id,) in library.rows("SELECT id FROM episodes WHERE feed_id = ? AND wanted", feed_id):
            wanting.unwant(library, episode_id)
        library.run("DELETE FROM episodes WHERE feed_id = ? AND recording_id IS NULL", feed_id)
        library.run("UPDATE episodes SET address = '', chapters_address = '' WHERE feed_id = ?", feed_id)
        library.run("UPDATE feeds SET address = NULL, etag = NULL, modified = NULL WHERE id = ?", feed_id)
    return str(source["name"])


def import_opml(library: Library, content: bytes) -> Imported:
    """Subscribe to each feed without fetching it, so that a dead one holds up none of the rest."""
    from newscomm_server.feeds.opml import parse_opml

    outlines, result = parse_opml(content), Imported([], [], [])
    if not 0 < len(outlines) <= MOST_FEEDS:
        raise FeedError(f"the file lists {len(outlines)} feeds; it must have 1 to {MOST_FEEDS}")
    with library.change():
        for number, (title, given, named_kind) in enumerate(outlines, 1):
            try:
                address = typed(given)
            except FeedError as error:
                result.refused.append((title or f"feed {number}", str(error)))
                continue
            known = _find(library, address)
            if known and known["address"]:
                result.known.append(title or host_of(address))
                continue
            kind = next((one for one in get_args(SourceKind) if one == named_kind), None)
            feed_id = _enrol(library, known, address, kind, "" if title in given else title)
            jobs.enqueue(library, jobs.POLL, feed_id, jobs.Priority.POLL, rank=kind != "news")
            result.added.append(title or host_of(address))
    return result


def export_opml(library: Library) -> bytes:
    """The result holds whole addresses, with the secrets of private feeds."""
    from newscomm_server.feeds.opml import Outline, write_opml

    return write_opml(
        Outline(row["name"], row["address"], row["kind"] if row["kind_chosen"] else None)
        for row in subscribed_rows(library)
    )


def fetch_again(library: Library, recording_id: str) -> bool:
    """Queue the download of a recording whose media was removed. False if no subscription offers it."""
    with library.transaction():
        episode = library.row(
            "SELECT id, feed_id FROM episodes WHERE recording_id = ? AND address != '' ORDER BY listed DESC",
            recording_id,
        )
        if not episode:
            return False
        under_way = library.row(
            "SELECT 1 FROM jobs WHERE stage IN (?, ?) AND subject = ? AND state IN ('waiting', 'working')",
            *(jobs.DOWNLOAD.name, jobs.TAKE_EPISODE.name, str(episode["id"])),
        )
        if not under_way:
            wanting.want(library, feed_row(library, episode["feed_id"]), episode["id"])
    return True


def _fingerprint(address: str) -> str:
    return hashlib.sha256(address.partition("://")[2].rstrip("/").encode()).hexdigest()


def _find(library: Library, address: str) -> sqlite3.Row | None:
    query = "SELECT * FROM feeds WHERE fingerprint = ? OR address = ?"
    return library.row(query, _fingerprint(address), address)


def _enrol(
    library: Library, known: sqlite3.Row | None, address: str, kind: SourceKind | None, name: str
) -> int:
    for suffix in ("", "-wal", "-shm"):  # SQLite gives later journals the database's mode.
        with suppress(FileNotFoundError):
            Path(f"{library.home.database}{suffix}").chmod(0o600)
    query = "INSERT INTO feeds (fingerprint) VALUES (?) RETURNING id"
    feed_id: int = known["id"] if known else library.value(query, _fingerprint(address))
    source_id = ensure_source(library, Source(f"feed/{feed_id}", host_of(address), "podcast"))
    library.run(
        "UPDATE sources SET name = coalesce(?, name), kind = coalesce(?, kind) WHERE id = ?",
        *(name or None, kind, source_id),
    )
    library.run(
        """UPDATE feeds SET source_id = ?, address = ?, own_host = ?, kind_chosen = kind_chosen OR ?
        WHERE id = ?""",
        *(source_id, address, host_of(address), kind is not None, feed_id),
    )
    return feed_id
