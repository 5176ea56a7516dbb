"""What the admin does with feeds, from a command or the console."""

from typing import NamedTuple, get_args

from newscomm_server.feeds import selection
from newscomm_server.feeds.addresses import FeedError, host_of, typed
from newscomm_server.library import course, episodes, feeds, jobs, starts
from newscomm_server.library.database import Library
from newscomm_server.library.feeds import StoredFeed, feed_by_address, feed_by_id, subscribed_feeds
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.listing import last_failing_episodes
from newscomm_server.library.sources import NewSource, ensure_source, find_source, label_source
from newscomm_server.settings import SourceKind
from newscomm_server.titles import plain_text
from newscomm_shared.errors import NewsCommError

MOST_FEEDS = 2000


class Subscription(NamedTuple):
    """What the admin may see of a feed: never more of its address than the host."""

    source_id: int
    name: str
    kind: str
    host: str
    polled: float | None
    trouble: str | None


class Imported(NamedTuple):
    added: list[str]
    known: list[str]
    refused: list[tuple[str, str]]


def subscriptions(library: Library) -> list[Subscription]:
    return list(map(_shown, subscribed_feeds(library)))


def troubles(library: Library) -> list[tuple[str, str]]:
    """Each troubled source's name and cause: the feed's own, else its last failing episode's."""
    failing = last_failing_episodes(library)
    causes = [(feed.name, feed.trouble or failing.get(feed.id)) for feed in subscribed_feeds(library)]
    return [(name, cause) for name, cause in causes if cause]


def subscribe(
    library: Library, address: str, *, kind: SourceKind | None = None, name: str | None = None
) -> Subscription:
    """Fetch a feed and queue its first episodes. Subscribing again changes only what is given."""
    # Imported late, so that planning and listing do not load the parser and the HTTP client.
    from newscomm_server.feeds.catalogue import accept
    from newscomm_server.feeds.fetch import Fetched, fetch_feed
    from newscomm_server.feeds.streams import offering_a_station
    from newscomm_server.feeds.twins import twin_of
    from newscomm_server.feeds.web import Access

    address = typed(address)
    access = Access(address, host_of(address), library.home.settings.user_agent)

    def known_as(fetched: Fetched) -> StoredFeed | None:
        known = feed_by_address(library, address) or feed_by_address(library, fetched.access.address)
        return known or twin_of(library, address, fetched.feed, plain_text(name or ""))

    try:
        with offering_a_station(address, name):
            fetched = fetch_feed(access, kind=kind)
        assert fetched, "only a conditional request finds a feed unchanged"
        if fetched.feed.next_page and (known := known_as(fetched)):  # What it is says which pages it needs.
            in_order = course.goes_in_order(library, known)
            fetched = fetch_feed(access, kind=kind or known.kind, in_order=in_order) or fetched
    except FeedError as error:
        raise FeedError(f"not subscribed: {error}") from None
    with library.change():
        known = known_as(fetched)
        feed_id = _enrol(library, known, address, kind, plain_text(name or ""))
        accept(library, feed_id, fetched)
    return _shown(feed_by_id(library, feed_id))


def unsubscribe(library: Library, name: str) -> str:
    """Stop polling and forget the addresses. Recordings stay. Returns the source's name."""
    source = find_source(library, name)
    with library.change():
        feed = next((one for one in subscribed_feeds(library) if one.source_id == source.id), None)
        if not feed:
            raise NewsCommError(f"{source.name} is not a subscription")
        jobs.cancel(library, Stage.POLL, feed.id)
        if (start := starts.start_of(library, source.id)) and not start.recording_id:
            starts.clear_start(library, source.id)  # It can never be fetched now.
        for episode in episodes.episodes_of(library, feed.id):
            if episode.wanted:
                selection.unwant(library, episode.id)
        feeds.forget_addresses(library, feed.id)
    return source.name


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
            known = feed_by_address(library, address)
            if known and known.address:
                result.known.append(title or host_of(address))
                continue
            kind = next((one for one in get_args(SourceKind) if one == named_kind), None)
            feed_id = _enrol(library, known, address, kind, "" if title in given else title)
            jobs.enqueue(library, Stage.POLL, feed_id, Priority.POLL, rank=kind != "news")
            result.added.append(title or host_of(address))
    return result


def export_opml(library: Library) -> bytes:
    """The result holds whole addresses, with the secrets of private feeds."""
    from newscomm_server.feeds.opml import Outline, write_opml

    return write_opml(
        Outline(feed.name, feed.address, feed.kind if feed.kind_chosen else None)
        for feed in subscribed_feeds(library)
    )


def _shown(feed: StoredFeed) -> Subscription:
    return Subscription(
        feed.source_id, feed.name, feed.kind, host_of(feed.address), feed.polled, feed.trouble
    )


def _enrol(
    library: Library, known: StoredFeed | None, address: str, kind: SourceKind | None, name: str
) -> int:
    feed_id, host = known.id if known else feeds.add_feed(library, address), host_of(address)
    source_id = ensure_source(library, NewSource(f"feed/{feed_id}", host, "podcast"))
    label_source(library, source_id, name or None, kind)
    feeds.subscribe(library, feed_id, source_id, address, host, kind_chosen=kind is not None)
    if known:
        course.take_up_again(library, source_id, "unsubscribed")
        if kind:
            selection.follow_kind(library, feed_by_id(library, feed_id), known.kind)
    return feed_id
