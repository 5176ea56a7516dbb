"""Which of a feed's episodes to download."""

import sqlite3
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_server.work.jobs import Priority

FIRST_FEW = 3
AHEAD = 7  # Of each listener to a serial: a week's worth.
MOST_AT_ONCE = 20  # A feed that redates its archive must not bring all of it.


def download_path(library: Library, episode_id: int) -> Path:
    """Not among the drafts, which a restart clears."""
    return library.home.root / "downloads" / str(episode_id)


def choose(library: Library, feed: sqlite3.Row) -> None:
    """Queue what is wanted now, and forget what no longer is."""
    rows = library.rows("SELECT * FROM episodes WHERE feed_id = ? ORDER BY name_key, id", feed["id"])
    listed = [row for row in rows if row["listed"]]
    if feed["kind"] == "news":
        chosen = listed[-1:]
    elif feed["serial"]:
        chosen = _next_parts(library, feed, listed)
    else:
        latest = max((row["name_key"] for row in rows if row["wanted"]), default=None)
        since = [row for row in listed if latest and row["name_key"] > latest]
        chosen = since[-MOST_AT_ONCE:] if len(since) > FIRST_FEW else listed[-FIRST_FEW:]
    for row in chosen:
        if not row["wanted"] and not row["recording_id"]:
            want(library, feed, row["id"])
    for row in rows:
        stale = feed["kind"] == "news" and row not in chosen
        if not row["listed"] and (stale or not row["recording_id"]):
            unwant(library, row["id"])
            library.run("DELETE FROM episodes WHERE id = ?", row["id"])
        elif stale and row["wanted"] and not row["recording_id"]:
            unwant(library, row["id"])


def want(library: Library, feed: sqlite3.Row, episode_id: int) -> None:
    library.run("UPDATE episodes SET wanted = 1 WHERE id = ?", episode_id)
    priority = Priority.NEWS_DOWNLOAD if feed["kind"] == "news" else Priority.DOWNLOAD
    jobs.cancel(library, jobs.TAKE_EPISODE, episode_id)
    jobs.enqueue(library, jobs.DOWNLOAD, episode_id, priority)


def retry(library: Library, feed: sqlite3.Row, episode_id: int) -> None:
    """Give a refused episode another chance."""
    query = "SELECT 1 FROM jobs WHERE stage IN (?, ?) AND subject = ? AND state = 'failed'"
    if library.row(query, jobs.DOWNLOAD.name, jobs.TAKE_EPISODE.name, str(episode_id)):
        want(library, feed, episode_id)


def unwant(library: Library, episode_id: int) -> None:
    library.run("UPDATE episodes SET wanted = recording_id IS NOT NULL WHERE id = ?", episode_id)
    for stage in (jobs.DOWNLOAD, jobs.TAKE_EPISODE):
        jobs.cancel(library, stage, episode_id)
    download_path(library, episode_id).unlink(missing_ok=True)


def _next_parts(library: Library, feed: sqlite3.Row, listed: list[sqlite3.Row]) -> list[sqlite3.Row]:
    reached = library.rows(
        """SELECT max(e.name_key) FROM episodes e JOIN listenings l USING (recording_id)
        WHERE e.feed_id = ? AND (l.position_s > 0 OR l.verdict != 'none') GROUP BY l.box""",
        feed["id"],
    )
    chosen = listed[:FIRST_FEW]
    for (key,) in reached:
        chosen += [row for row in listed if row["name_key"] > key][:AHEAD]
    return list(dict.fromkeys(chosen))
