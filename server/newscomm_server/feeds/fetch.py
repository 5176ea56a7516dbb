"""Fetch a feed, and learn whether it has moved."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError, is_downgrade, with_login
from newscomm_server.feeds.markup import LARGEST_BYTES
from newscomm_server.feeds.parse import Feed, parse_feed

LIMIT_S = 120
COMPRESSED = {"Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Fetched:
    feed: Feed
    access: web.Access  # To use from now on.
    etag: str | None
    modified: str | None


def fetch_feed(access: web.Access, etag: str | None = None, modified: str | None = None) -> Fetched | None:
    """Return None if the feed is unchanged. A new address is adopted only once it has served the feed."""
    conditions = {"If-None-Match": etag, "If-Modified-Since": modified}
    fetched = _fetch(access.address, access, {name: value for name, value in conditions.items() if value})
    if fetched:
        with suppress(FeedError):
            return _at_new_address(fetched) or fetched
    return fetched


def _fetch(address: str, access: web.Access, conditions: Mapping[str, str]) -> Fetched | None:
    with web.get(address, access, {**COMPRESSED, **conditions}, limit_s=LIMIT_S) as answer:
        if answer.response.status == 304 and conditions:
            return None
        if answer.response.status != 200:
            raise FeedError(f"the server answered {answer.response.status}, with no feed")
        content = b"".join(answer.chunks(LARGEST_BYTES))
    # A host once found in public may not turn its name towards this network later.
    own_host = None if answer.began_in_public else access.own_host
    headers = answer.response.headers
    return Fetched(
        parse_feed(content, answer.address),
        web.Access(with_login(answer.lasting_address, access.address), own_host),
        headers.get("ETag"),
        headers.get("Last-Modified"),
    )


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
