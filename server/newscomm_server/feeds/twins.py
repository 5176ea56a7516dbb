"""Know a feed again at another address, as when its publisher gives out a new token."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from newscomm_server.feeds.addresses import host_of
from newscomm_server.feeds.order import is_bulletins
from newscomm_server.feeds.parse import Episode, Feed
from newscomm_server.library.database import Library
from newscomm_server.library.episodes import StoredEpisode, episodes_of
from newscomm_server.library.feeds import StoredFeed, all_feeds
from newscomm_server.titles import NEWS_WORDS


def twin_of(library: Library, address: str, feed: Feed, name: str = "") -> StoredFeed | None:
    """A title proves nothing, nor does a GUID such as `1`. Nearly all of the episodes must agree as well."""
    for stored in all_feeds(library):
        is_same_path, is_same_name = (
            _path(stored.address) == _path(address),
            stored.name in (feed.title, name),
        )
        if is_same_path and is_same_name and urlsplit(stored.address).query == urlsplit(address).query:
            return stored  # Only the login differs.
        if not (is_same_path or is_same_name):
            continue
        # Two stations' bulletins can agree in title, hour and number, but not in where their audio is.
        is_news = stored.kind == "news" or bool(NEWS_WORDS.search(feed.title)) or is_bulletins(feed)
        is_elsewhere = _server(stored.address) not in ("", _server(address))
        strictly = is_news or is_elsewhere or (len(feed.episodes) == 1 and not is_same_path)
        known = [one for one in episodes_of(library, stored.id) if one.listed or not stored.address]
        # Of a feed that was unsubscribed, only the episodes that were downloaded are left.
        if _mostly_in(known, feed.episodes, strictly) and (
            not stored.address or _mostly_in(feed.episodes, known, strictly)
        ):
            return stored
    return None


def _mostly_in(
    these: Sequence[Episode | StoredEpisode], those: Sequence[Episode | StoredEpisode], strictly: bool
) -> bool:
    """Only the period that both cover is compared, since episodes come and go."""

    def mark(one: Episode | StoredEpisode) -> tuple[object, ...]:
        is_unique = len(one.guid) >= 20  # As a UUID or an address is.
        where = _path(one.address) if strictly and not is_unique else None
        return one.guid, one.title, one.published, where

    marks, dates = set(map(mark, those)), [one.published or 0 for one in those]
    first, last = min(dates, default=0), max(dates, default=0)
    compared = [mark(one) in marks for one in these if first <= (one.published or 0) <= last]
    return sum(compared) > 0.8 * len(compared)


def _server(address: str) -> str:
    return urlsplit(address).netloc.rpartition("@")[2].lower() if host_of(address) else ""


def _path(address: str) -> str:
    return (server := _server(address)) and server + urlsplit(address).path
