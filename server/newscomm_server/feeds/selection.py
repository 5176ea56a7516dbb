"""Which of a feed's episodes to download."""

from pathlib import Path

from newscomm_server.library import episodes, jobs
from newscomm_server.library.database import Library
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.feeds import StoredFeed, feed_by_id
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.rhythm import NEWEST_FEW, plays_newest_first
from newscomm_server.library.sources import source_by_id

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


def choose(library: Library, feed: StoredFeed) -> None:
    """Queue what is wanted now, and forget what no longer is."""
    known = episodes.episodes_of(library, feed.id)
    listed = [one for one in known if one.listed]
    source = source_by_id(library, feed.source_id)
    newest_first = source is not None and plays_newest_first(library, source)
    if feed.kind == "news":
        chosen = listed[-1:]
    elif newest_first:
        chosen = sorted(listed, key=lambda one: one.believed_date)[::-1][:NEWEST_FEW]
    elif feed.serial:
        chosen = _next_parts(library, feed, listed)
    else:
        latest = max((one.name_key for one in known if one.wanted), default=None)
        since = [one for one in listed if latest and one.name_key > latest]
        chosen = since[-MOST_AT_ONCE:] if len(since) > FIRST_FEW else listed[-FIRST_FEW:]
    for one in chosen:
        if not one.wanted and not one.recording_id:
            want(library, feed, one.id)
    for one in known:
        stale = (feed.kind == "news" or newest_first) and one not in chosen
        if not one.listed and (not one.recording_id or (stale and not newest_first)):
            unwant(library, one.id)
            episodes.delete_episode(library, one.id)
        elif stale and one.wanted and not one.recording_id:
            unwant(library, one.id)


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
    chosen = listed[:FIRST_FEW]
    for reached in episodes.furthest_begun(library, feed.id):
        chosen += [one for one in listed if one.name_key > reached][:AHEAD]
    return list({one.id: one for one in chosen}.values())
