"""Bring a feed's known episodes up to date, though GUIDs, addresses and dates all change."""

import hashlib
import time
from collections import Counter
from collections.abc import Hashable, Sequence

from newscomm_server.feeds import chronology, order, selection
from newscomm_server.feeds.addresses import host_of
from newscomm_server.feeds.fetch import Fetched
from newscomm_server.feeds.parse import Episode, Feed
from newscomm_server.feeds.show_notes import as_text
from newscomm_server.library import episodes, feeds, jobs, recordings, starts
from newscomm_server.library.back_catalogue import save_notes
from newscomm_server.library.database import Library
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.feeds import StoredFeed, feed_by_id
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.sources import label_source

NEWS_EVERY_S, OTHERS_EVERY_S = 300, 1800


def accept(library: Library, feed_id: int, fetched: Fetched | None) -> None:
    """Act on a good answer, which is None if the feed is unchanged, and set the next poll."""
    if fetched:
        with library.change():
            known = sorted(episodes.episodes_of(library, feed_id), key=lambda one: one.id)
            _describe(library, before := feed_by_id(library, feed_id), fetched, known)
            if fetched.feed.episodes:  # A feed that is empty for a moment removes nothing.
                stored = feed_by_id(library, feed_id)
                _list(library, stored, fetched, known, reordered=stored.serial != before.serial)
    feed, now = feed_by_id(library, feed_id), time.time()
    feeds.set_polled(library, feed_id, now)
    selection.choose(library, feed)
    # Polls fall due together, so that one worker does them all. Each library has its own moment.
    every_s = NEWS_EVERY_S if feed.kind == "news" else OTHERS_EVERY_S
    delay_s = 60 + (int(library.id[:4], 16) - now - 60) % every_s
    jobs.enqueue(library, Stage.POLL, feed_id, Priority.POLL, rank=feed.kind != "news", delay_s=delay_s)


def alias_of(feed_id: int, guid: str, published: float | None) -> str:
    """The date is part of it because bulletins reuse a GUID. It is hashed because a GUID can be secret."""
    return f"feed/{feed_id}/" + hashlib.sha256(f"{guid} {published}".encode()).hexdigest()[:32]


def _describe(library: Library, stored: StoredFeed, fetched: Fetched, known: Sequence[StoredEpisode]) -> None:
    feed, kind = fetched.feed, stored.kind
    dates = [one.published for one in known if one.published]
    if not stored.kind_chosen and (not known or len(feed.episodes) == 1) and order.is_bulletins(feed, dates):
        kind = "news"
    # The name is then left alone, since the admin's commands and the listener's ear rely on it.
    name = feed.title if feed.title and stored.name == host_of(stored.address) else stored.name
    label_source(library, stored.source_id, name, kind)
    serial = bool(stored.own_serial) or feed.serial or _began_in_bulk(stored, feed, known)
    answered = stored._replace(
        address=fetched.access.address,
        own_host=fetched.access.own_host,
        etag=fetched.etag,
        modified=fetched.modified,
        filed_as_news=feed.filed_as_news,
        own_serial=serial,
        # An empty answer lists nothing, so the stored order stands.
        serial=(kind == "book" or (kind != "news" and serial)) if feed.episodes else stored.serial,
    )
    feeds.save_answer(library, answered)


def _began_in_bulk(stored: StoredFeed, feed: Feed, known: Sequence[StoredEpisode]) -> bool:
    """An older version mixed this up with the kind, so it is judged again by the first listing."""
    if known and (stored.own_serial is not None or not stored.serial):
        return False
    first = {one.guid for one in known if one.seen < known[0].seen + 60}
    return order.is_bulk_upload([one for one in feed.episodes if not known or one.guid in first])


def _list(
    library: Library, stored: StoredFeed, fetched: Fetched, known: Sequence[StoredEpisode], *, reordered: bool
) -> None:
    feed, start = fetched.feed, starts.start_of(library, stored.source_id)
    listed = list({(one.guid, one.address): one for one in reversed(feed.episodes)}.values())[::-1]
    dated = stored.kind == "news" or (len(listed) == 1 and not stored.serial)
    matches, now = _match(listed, known, dated=dated), time.time()
    seen = [min(matches[place].seen, now - 1) if place in matches else now for place in range(len(listed))]
    dates = chronology.believed_dates(listed, matches, known, now)
    name_keys = order.name_keys(listed, dates, serial=stored.serial)
    guids = Counter(episode.guid for episode in listed)
    for place, one in matches.items():  # A rerun of the episode that it starts at must not move the start.
        if start and start.episode_id == one.id and not (reordered or stored.serial):
            name_keys[place] = one.name_key
    if not fetched.is_partial:
        episodes.unlist_all(library, stored.id)
    if reordered:
        episodes.put_all_first(library, stored.id, stored.source_id)
    for place, episode in enumerate(listed):
        was, alias = matches.get(place), alias_of(stored.id, episode.guid, episode.published)
        now_is = StoredEpisode(
            id=was.id if was else 0,
            feed_id=stored.id,
            guid=episode.guid,
            address=episode.address,
            title=episode.title,
            published=episode.published,
            duration_s=episode.duration_s,
            seen=seen[place],
            name_key=name_keys[place],
            chapters=list(episode.chapters),
            chapters_address=episode.chapters_address,
            fetched_chapters=[],
            transcript_address=episode.transcript_address,
            recording_id=recordings.known_as(library, alias) if guids[episode.guid] == 1 else None,
        )
        save_notes(library, episodes.save_listed(library, now_is), as_text(episode.notes))
        if was and was.recording_id and (reordered or (stored.serial and was.name_key != now_is.name_key)):
            recordings.set_name_key(library, was.recording_id, stored.source_id, now_is.name_key)
        if was and was.wanted and _path(was.address) != _path(episode.address):
            selection.retry(library, stored, was.id)
    recordings.put_in_order(library, stored.source_id)


def _match(
    listed: Sequence[Episode], known: Sequence[StoredEpisode], *, dated: bool
) -> dict[int, StoredEpisode]:
    """Pair places in the feed with known episodes, by the surest clue that no two episodes share."""
    theirs, ours = [_clues(one, dated) for one in listed], [_clues(one, dated) for one in known]
    matches: dict[int, StoredEpisode] = {}
    for level in range(len(theirs[0])):
        paired = {one.id for one in matches.values()}
        free = {clues[level]: one for clues, one in zip(ours, known, strict=True) if one.id not in paired}
        counts = Counter(clues[level] for clues in theirs)
        for place, clue in enumerate(clues[level] for clues in theirs):
            if clue and place not in matches and clue in free and (counts[clue] == 1 or level == 0):
                matches[place] = free.pop(clue)
    return matches


def _clues(episode: Episode | StoredEpisode, dated: bool) -> list[Hashable]:
    """With `dated`, a new date makes a new episode. Its audio then shows if it is the old one after all."""
    guid, address, title, published = episode.guid, episode.address, episode.title, episode.published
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
