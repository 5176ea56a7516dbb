"""Fetch a feed, and learn whether it has moved."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlsplit

from newscomm_server.feeds import streams, web
from newscomm_server.feeds.addresses import FeedError, is_downgrade, with_login
from newscomm_server.feeds.markup import LARGEST_BYTES
from newscomm_server.feeds.order import is_bulletins
from newscomm_server.feeds.parse import Episode, Feed, parse_feed
from newscomm_server.settings import SourceKind

log = logging.getLogger(__name__)
LIMIT_S = 120
MOST_PAGES = 500
BACK_CATALOGUE_S = 30  # For the older pages of a feed that can do without them.
COMPRESSED = {"Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Fetched:
    feed: Feed
    access: web.Access  # To use from now on.
    etag: str | None
    modified: str | None
    is_partial: bool = False  # An older page did not come.


class Document(NamedTuple):
    content: bytes
    charset: str  # As its server names it.


def fetch_feed(
    access: web.Access,
    etag: str | None = None,
    modified: str | None = None,
    *,
    kind: SourceKind | None = None,
    in_order: bool = False,
) -> Fetched | None:
    """Return None if the feed is unchanged. A new address is adopted only once it has served the feed."""
    conditions = {"If-None-Match": etag, "If-Modified-Since": modified}
    fetched = _fetch(access.address, access, {name: value for name, value in conditions.items() if value})
    if not fetched:
        return None
    with suppress(FeedError):
        fetched = _at_new_address(fetched) or fetched
    if kind == "news" or (kind is None and is_bulletins(fetched.feed)):
        return fetched
    return _with_older_pages(fetched, needs_all=in_order or fetched.feed.serial or kind == "book")


def read_answer(answer: web.Answer) -> Document:
    """Return what should be a feed or an OPML file. Raises LiveStream as soon as it shows to be one."""
    headers, chunks, start = answer.response.headers, answer.chunks(LARGEST_BYTES), b""
    streams.refuse_broadcast(headers)
    while len(start) < 16 and (chunk := next(chunks, b"")):
        start += chunk
    streams.refuse_playlist(headers, start)
    streams.refuse_sound(headers, start)
    kind = Message()
    kind["Content-Type"] = headers.get("Content-Type", "")
    return Document(b"".join([start, *chunks]), kind.get_content_charset(""))


def _fetch(address: str, access: web.Access, conditions: Mapping[str, str]) -> Fetched | None:
    with web.get(address, access, {**COMPRESSED, **conditions}, limit_s=LIMIT_S) as answer:
        if answer.response.status == 304 and conditions:
            return None
        if answer.response.status != 200:
            raise FeedError(f"the server answered {answer.response.status}, with no feed")
        content, charset = read_answer(answer)
    # A host once found in public may not turn its name towards this network later.
    own_host = None if answer.began_in_public else access.own_host
    headers = answer.response.headers
    return Fetched(
        parse_feed(content, answer.address, charset),
        replace(access, address=with_login(answer.lasting_address, access.address), own_host=own_host),
        headers.get("ETag"),
        headers.get("Last-Modified"),
    )


def _with_older_pages(first: Fetched, *, needs_all: bool) -> Fetched:
    """A serial with a page missing would start at the wrong part. Other feeds make do with what came."""
    episodes = list(first.feed.episodes)
    marks = {(one.guid or one.address, one.published) for one in episodes}
    try:
        for page in _older_pages(first, LIMIT_S if needs_all else BACK_CATALOGUE_S):
            if not (more := [one for one in page if (one.guid or one.address, one.published) not in marks]):
                break
            episodes += more
            marks |= {(one.guid or one.address, one.published) for one in more}
    except FeedError as error:
        if needs_all:
            raise FeedError(f"its older episodes cannot be listed: {error}", error.wait_s) from None
        log.warning("%s goes without its oldest episodes: %s", first.feed.title, error)
        first = replace(first, etag=None, modified=None, is_partial=True)  # The next poll reads it whole.
    return replace(first, feed=replace(first.feed, episodes=tuple(episodes)))


def _older_pages(first: Fetched, limit_s: float) -> Iterator[tuple[Episode, ...]]:
    address, deadline, pages, size = first.feed.next_page, time.monotonic() + limit_s, 1, 0
    while address:
        if pages >= MOST_PAGES or size > LARGEST_BYTES:
            raise FeedError(f"more than the limit of {MOST_PAGES} pages or {LARGEST_BYTES // 10**6} MB")
        try:
            with web.get(address, first.access, COMPRESSED, limit_s=deadline - time.monotonic()) as answer:
                content, charset = read_answer(answer)
        except web.Missing:
            return  # Some publishers link to a next page from the last one too.
        page = parse_feed(content, answer.address, charset)
        yield page.episodes
        address, pages, size = page.next_page, pages + 1, size + len(content)


def _at_new_address(old: Fetched) -> Fetched | None:
    here, there = old.access.address, old.feed.new_address
    if not there or there == here or is_downgrade(here, there):
        return None
    # A private feed often names its public twin.
    before, after = urlsplit(here), urlsplit(with_login(there, here))
    if (before.username and not after.username) or (before.query and not after.query):
        return None
    new = _fetch(there, old.access, {})
    if not new or new.feed.new_address == here:
        return None
    latest = sorted(old.feed.episodes, key=lambda episode: -(episode.published or 0))[:3]
    carried = {episode.guid or episode.address for episode in new.feed.episodes}
    return new if carried and all((one.guid or one.address) in carried for one in latest) else None
