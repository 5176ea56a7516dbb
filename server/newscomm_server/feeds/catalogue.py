"""Bring a feed's known episodes up to date, though GUIDs, addresses and dates all change."""

import hashlib
import json
import sqlite3
import time
from collections import Counter
from collections.abc import Hashable, Sequence

from newscomm_server.feeds import order, wanting
from newscomm_server.feeds.addresses import host_of
from newscomm_server.feeds.fetch import Fetched
from newscomm_server.feeds.listing import feed_row
from newscomm_server.feeds.parse import Episode, Feed
from newscomm_server.library import recordings
from newscomm_server.library.database import Library


def update(library: Library, feed_id: int, fetched: Fetched) -> None:
    with library.change():
        rows = library.rows("SELECT * FROM episodes WHERE feed_id = ? ORDER BY id", feed_id)
        _describe(library, feed_row(library, feed_id), fetched, rows)
        if fetched.feed.episodes:  # A feed that is empty for a moment takes nothing away.
            _record(library, feed_row(library, feed_id), fetched.feed, rows)


def alias_of(feed_id: int, guid: str, published: float | None) -> str:
    """The date is part of it because bulletins reuse a GUID. It is hashed because a GUID can be secret."""
    return f"feed/{feed_id}/" + hashlib.sha256(f"{guid} {published}".encode()).hexdigest()[:32]


def _describe(library: Library, known: sqlite3.Row, fetched: Fetched, rows: Sequence[sqlite3.Row]) -> None:
    feed, kind = fetched.feed, known["kind"]
    dates = [row["published"] for row in rows if row["published"]]
    if not known["kind_chosen"] and (not rows or len(feed.episodes) == 1) and order.is_bulletins(feed, dates):
        kind = "news"
    # The name is then left alone, since the admin's commands and the listener's ear rely on it.
    name = feed.title if feed.title and known["name"] == host_of(known["address"]) else known["name"]
    library.run("UPDATE sources SET name = ?, kind = ? WHERE id = ?", name, kind, known["source_id"])
    serial = known["serial"] or feed.serial or (not rows and order.is_bulk_upload(feed.episodes))
    library.run(
        "UPDATE feeds SET address = ?, own_host = ?, etag = ?, modified = ?, serial = ? WHERE id = ?",
        *(fetched.access.address, fetched.access.own_host, fetched.etag, fetched.modified),
        *(kind == "book" or (kind != "news" and serial), known["id"]),
    )


def _record(library: Library, known: sqlite3.Row, feed: Feed, rows: Sequence[sqlite3.Row]) -> None:
    episodes = list({(one.guid, one.address): one for one in reversed(feed.episodes)}.values())[::-1]
    dated = known["kind"] == "news" or (len(episodes) == 1 and not known["serial"])
    matches, now = _match(episodes, rows, dated=dated), time.time()
    # A date in the future would make an episode the latest for ever.
    seen = [matches[place]["seen"] if place in matches else now for place in range(len(episodes))]
    dates = [min(one.published or first, first + 86400) for one, first in zip(episodes, seen, strict=True)]
    keys = order.name_keys(episodes, dates, serial=known["serial"])
    guids = Counter(episode.guid for episode in episodes)
    library.run("UPDATE episodes SET listed = 0 WHERE feed_id = ?", known["id"])
    for place, episode in enumerate(episodes):
        row, alias = matches.get(place), alias_of(known["id"], episode.guid, episode.published)
        taken = recordings.known_as(library, alias) if guids[episode.guid] == 1 else None
        library.run(
            """INSERT INTO episodes (id, feed_id, guid, address, title, published, seen, name_key, chapters,
                chapters_address, recording_id)
            VALUES (:id, :feed_id, :guid, :address, :title, :published, :now, :name_key, :chapters,
                :chapters_address, :taken)
            ON CONFLICT (id) DO UPDATE SET guid = :guid, address = :address, title = :title,
                published = :published, name_key = :name_key, chapters = :chapters,
                chapters_address = :chapters_address, listed = 1""",
            **{**vars(episode), "chapters": json.dumps(episode.chapters)},
            id=row and row["id"],
            feed_id=known["id"],
            name_key=keys[place],
            now=now,
            taken=taken,
        )
        if row and row["recording_id"] and known["serial"] and row["name_key"] != keys[place]:
            query = "UPDATE recordings SET name_key = ? WHERE id = ? AND source_id = ?"
            library.run(query, keys[place], row["recording_id"], known["source_id"])
        if row and row["wanted"] and _path(row["address"]) != _path(episode.address):
            wanting.retry(library, known, row["id"])
    recordings.put_in_order(library, known["source_id"])


def _match(
    episodes: Sequence[Episode], rows: Sequence[sqlite3.Row], *, dated: bool
) -> dict[int, sqlite3.Row]:
    """Pair places in the feed with known rows, by the surest mark that no two episodes share."""
    theirs = [_marks(one.guid, one.address, one.title, one.published, dated) for one in episodes]
    ours = [_marks(row["guid"], row["address"], row["title"], row["published"], dated) for row in rows]
    matches: dict[int, sqlite3.Row] = {}
    for level in range(len(theirs[0])):
        paired = {row["id"] for row in matches.values()}
        free = {marks[level]: row for marks, row in zip(ours, rows, strict=True) if row["id"] not in paired}
        counts = Counter(marks[level] for marks in theirs)
        for place, mark in enumerate(marks[level] for marks in theirs):
            if mark and place not in matches and mark in free and (counts[mark] == 1 or level == 0):
                matches[place] = free.pop(mark)
    return matches


def _marks(guid: str, address: str, title: str, published: float | None, dated: bool) -> list[Hashable]:
    """With `dated`, a new date makes a new episode. Its audio then shows if it is the old one after all."""
    date = published if dated else None
    return [
        (guid, address, published),
        guid and (guid, date),
        published and (_path(address), published),
        published and (title, published),
        (published or not dated or not guid) and (_path(address), title, date),
    ]


def _path(address: str) -> str:
    return address.partition("?")[0]
