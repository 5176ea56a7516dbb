"""Subscriptions. An address is secret, so a record that holds one is never shown."""

import hashlib
import time
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.sources import Source
from newscomm_server.settings import SourceKind
from newscomm_shared.errors import NewsCommError


class StoredFeed(NamedTuple):
    id: int
    source_id: int
    name: str
    kind: SourceKind
    kind_chosen: bool
    serial: bool  # Whether its episodes are in order of their numbers, as a book's are.
    address: str  # Empty once unsubscribed.
    own_host: str | None
    etag: str | None
    modified: str | None
    polled: float | None
    trouble: str | None
    filed_as_news: int | None
    own_serial: int | None  # Whether it is a serial, whatever its kind.
    former_kind: SourceKind | None
    redirected: float  # When the admin last changed its kind or its start.


_FEEDS = """SELECT f.id, source_id, name, kind, kind_chosen, serial, coalesce(address, ''), own_host, etag,
        modified, polled, reason, filed_as_news, own_serial, former_kind, redirected
    FROM feeds f JOIN sources s ON s.id = f.source_id
    LEFT JOIN jobs j ON j.stage = 'poll' AND j.subject = CAST(f.id AS TEXT)"""


def feed_by_id(library: Library, feed_id: int) -> StoredFeed:
    return library.records(StoredFeed, f"{_FEEDS} WHERE f.id = ?", feed_id)[0]


def feed_of(library: Library, source_id: int) -> StoredFeed | None:
    """This also finds one that was unsubscribed."""
    return library.record(StoredFeed, f"{_FEEDS} WHERE source_id = ?", source_id)


def find_feed(library: Library, source: Source) -> StoredFeed:
    if not (feed := feed_of(library, source.id)):
        raise NewsCommError(f"{source.name} is not a subscription")
    return feed


def feed_by_address(library: Library, address: str) -> StoredFeed | None:
    """This also finds one that was unsubscribed."""
    query = f"{_FEEDS} WHERE fingerprint = ? OR address = ?"
    return library.record(StoredFeed, query, _digest(address), address)


def subscribed_feeds(library: Library) -> list[StoredFeed]:
    return library.records(StoredFeed, f"{_FEEDS} WHERE address NOT NULL ORDER BY name COLLATE NOCASE, f.id")


def all_feeds(library: Library) -> list[StoredFeed]:
    """Those that were unsubscribed come last."""
    return library.records(StoredFeed, f"{_FEEDS} ORDER BY address IS NULL, f.id")


def add_feed(library: Library, address: str) -> int:
    return int(library.value("INSERT INTO feeds (fingerprint) VALUES (?) RETURNING id", _digest(address)))


def subscribe(
    library: Library, feed_id: int, source_id: int, address: str, own_host: str, *, kind_chosen: bool
) -> None:
    library.make_private()
    library.run(
        """UPDATE feeds SET source_id = ?, address = ?, own_host = ?, kind_chosen = kind_chosen OR ?
        WHERE id = ?""",
        *(source_id, address, own_host, kind_chosen, feed_id),
    )


def save_answer(library: Library, feed: StoredFeed) -> None:
    """Store what a feed's server has said of it."""
    library.run(
        """UPDATE feeds SET address = :address, own_host = :own_host, etag = :etag, modified = :modified,
        serial = :serial, own_serial = :own_serial, filed_as_news = :filed_as_news WHERE id = :id""",
        **feed._asdict(),
    )


def hold_kind(library: Library, feed_id: int) -> None:
    """No poll will guess it again."""
    library.run("UPDATE feeds SET kind_chosen = 1 WHERE id = ?", feed_id)


def set_former_kind(library: Library, feed_id: int, kind: SourceKind) -> None:
    """The next poll then reads the feed whole, since its order depends on its kind."""
    library.run("UPDATE feeds SET former_kind = ?, etag = NULL, modified = NULL WHERE id = ?", kind, feed_id)


def set_redirected(library: Library, feed_id: int) -> None:
    library.run("UPDATE feeds SET redirected = ? WHERE id = ?", time.time(), feed_id)


def set_polled(library: Library, feed_id: int, when: float) -> None:
    library.run("UPDATE feeds SET polled = ? WHERE id = ?", when, feed_id)


def forget_addresses(library: Library, feed_id: int) -> None:
    """Only the episodes that became recordings stay, so that subscribing again carries on."""
    library.run("PRAGMA secure_delete = ON")
    library.run("DELETE FROM episodes WHERE feed_id = ? AND recording_id IS NULL", feed_id)
    library.run(
        "UPDATE episodes SET address = '', chapters_address = '', transcript_address = '' WHERE feed_id = ?",
        feed_id,
    )
    library.run("UPDATE feeds SET address = NULL, etag = NULL, modified = NULL WHERE id = ?", feed_id)


def _digest(address: str) -> str:
    return hashlib.sha256(address.partition("://")[2].rstrip("/").encode()).hexdigest()
