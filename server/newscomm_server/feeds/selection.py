"""Which of a feed's episodes to download."""

from pathlib import Path

from newscomm_server.library import course, episodes, feeds, jobs, starts
from newscomm_server.library.database import Library
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.feeds import StoredFeed, feed_by_id
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.rhythm import NEWEST_FEW, plays_newest_first
from newscomm_server.library.sources import source_by_id
from newscomm_server.settings import SourceKind
from newscomm_shared.errors import NewsCommError

FIRST_FEW = 3
AHEAD = 7  # Of each listener to a serial: a week's worth.
MOST_AT_ONCE = 20  # A feed that redates its archive must not bring all of it.
_STAGES = (Stage.DOWNLOAD, Stage.IMPORT_EPISODE)


def download_path(library: Library, episode_id: int) -> Path:
    return library.home.downloads / str(episode_id)


def transcript_path(library: Library, episode_id: int) -> Path:
    return download_path(library, episode_id).with_suffix(".transcript")


def discard_download(library: Library, episode_id: int) -> None:
    transcript_path(library, episode_id).unlink(missing_ok=True)
    download_path(library, episode_id).unlink(missing_ok=True)


def choose(library: Library, feed: StoredFeed, *, afresh: bool = False) -> None:
    """Queue what is wanted now, and forget what no longer is. `afresh` chooses as for a new subscription."""
    if not feed.address:
        return
    known = episodes.episodes_of(library, feed.id)
    listed = [one for one in known if one.listed]
    source, start = source_by_id(library, feed.source_id), starts.start_of(library, feed.source_id)
    newest_first = source is not None and plays_newest_first(library, source)
    in_order = course.goes_in_order(library, feed)
    if feed.kind == "news":
        chosen = listed[-1:]
    elif newest_first:
        chosen = sorted(listed, key=lambda one: one.believed_date)[::-1][:NEWEST_FEW]
    elif in_order:
        chosen = _next_parts(library, feed, listed)
    else:
        latest = max(
            (one.name_key for one in known if one.wanted and one.wanted_for != "order"), default=None
        )
        since = [one for one in listed if latest and one.name_key > latest and not afresh]
        chosen = since[-MOST_AT_ONCE:] if len(since) > FIRST_FEW else listed[-FIRST_FEW:]
    for one in chosen:
        is_new = not one.wanted and not one.recording_id
        if is_new:
            want(library, feed, one.id)
        if is_new or (one.wanted_for == "order" and not in_order):
            episodes.set_wanted_for(library, one.id, "order" if in_order else "feed")
    chosen_ids, only_chosen = {one.id for one in chosen}, feed.kind == "news" or newest_first
    for one in known:
        if in_order:  # One that the listener has passed, because it would not download, is still tried.
            stale = afresh or not chosen or one.name_key > chosen[-1].name_key
        else:
            stale = afresh or only_chosen or one.wanted_for == "order"
        stale = stale and one.id not in chosen_ids
        if not one.listed and (not one.recording_id or (stale and feed.kind == "news")):
            unwant(library, one.id)
            if not (start and start.episode_id == one.id):  # It still marks the place.
                episodes.delete_episode(library, one.id)
        elif stale and one.wanted and not one.recording_id and one.wanted_for != "admin":
            unwant(library, one.id)
    if afresh and feed.kind != "news":
        if feed.former_kind == "news":  # They may have been cleared away as old bulletins.
            again = listed if in_order else chosen
            course.reopen(library, [one.recording_id for one in again if one.recording_id])
        course.take_up_again(library, feed.source_id, "order")
        if not in_order:
            _set_aside_backlog(library, known, chosen_ids)


def choose_afresh(library: Library, feed_id: int) -> None:
    """The admin has changed a feed's kind, or where it starts."""
    feeds.set_redirected(library, feed_id)
    choose(library, feed_by_id(library, feed_id), afresh=True)


def follow_kind(library: Library, feed: StoredFeed, former: SourceKind) -> None:
    """The admin has chosen the kind that this feed now has."""
    feeds.hold_kind(library, feed.id)
    if feed.kind != former:
        if feed.kind == "news":
            starts.clear_start(library, feed.source_id)
        feeds.set_former_kind(library, feed.id, former)
        choose_afresh(library, feed.id)
        if feed.address:
            jobs.enqueue(library, Stage.POLL, feed.id, Priority.POLL)


def ask_for(library: Library, episode_id: int) -> StoredEpisode:
    """Fetch an episode whatever the rules say, unless it has been fetched."""
    if not (episode := episodes.episode_by_id(library, episode_id)):
        raise NewsCommError("its feed no longer has that episode")
    if not episode.recording_id or episode.wanted_for == "order":
        episodes.set_wanted_for(library, episode.id, "admin")
    if not episode.recording_id and not any(jobs.is_under_way(library, one, episode.id) for one in _STAGES):
        want(library, feed_by_id(library, episode.feed_id), episode.id)
    return episode


def want(library: Library, feed: StoredFeed, episode_id: int) -> None:
    episodes.set_wanted(library, episode_id, True)
    priority = Priority.NEWS_DOWNLOAD if feed.kind == "news" else Priority.DOWNLOAD
    jobs.cancel(library, Stage.IMPORT_EPISODE, episode_id)
    jobs.enqueue(library, Stage.DOWNLOAD, episode_id, priority)


def retry(library: Library, feed: StoredFeed, episode_id: int) -> None:
    """Give a refused episode another chance."""
    if any(jobs.state_of(library, stage, episode_id) == "failed" for stage in _STAGES):
        want(library, feed, episode_id)


def unwant(library: Library, episode_id: int) -> None:
    episodes.set_wanted(library, episode_id, False)
    for stage in _STAGES:
        jobs.cancel(library, stage, episode_id)
    discard_download(library, episode_id)


def fetch_again(library: Library, recording_id: str) -> bool:
    """Queue the download of a recording whose media was removed. False if no subscription offers it."""
    with library.transaction():
        if not (episode := episodes.offering(library, recording_id)):
            return False
        if not any(jobs.is_under_way(library, stage, episode.id) for stage in _STAGES):
            want(library, feed_by_id(library, episode.feed_id), episode.id)
    return True


def _next_parts(library: Library, feed: StoredFeed, listed: list[StoredEpisode]) -> list[StoredEpisode]:
    """What a listener heard beyond a gap, before the order changed, does not say where they are."""
    stretch = course.stretch_of(library, feed)
    onward = [one for one in listed if one.name_key >= stretch.start]
    chosen = onward[:FIRST_FEW]
    for reached in episodes.furthest_begun(library, feed.id, before=stretch.gap):
        if reached >= stretch.start:
            chosen += [one for one in onward if one.name_key > reached][:AHEAD]
    return sorted({one.id: one for one in chosen}.values(), key=lambda one: one.name_key)


def _set_aside_backlog(library: Library, known: list[StoredEpisode], chosen_ids: set[int]) -> None:
    """What was fetched from the back catalogue would otherwise play before the episodes that were waiting."""
    latest = max((one.name_key for one in known if one.recording_id and one.wanted_for == "feed"), default="")
    backlog = [one for one in known if one.wanted_for == "order" and one.id not in chosen_ids]
    ids = [one.recording_id for one in backlog if one.recording_id and one.name_key < latest]
    course.set_aside(library, ids, "order")
