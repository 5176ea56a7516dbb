"""A stage that repeats: ask a feed what is new."""

import time

from newscomm_server.feeds import catalogue, wanting
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.fetch import Fetched, fetch_feed
from newscomm_server.feeds.listing import feed_row
from newscomm_server.feeds.web import Access
from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_server.work.worker import Later, Task

NEWS_EVERY_S, OTHERS_EVERY_S = 300, 1800


def work(task: Task) -> None:
    library, feed = task.library, feed_row(task.library, int(task.job.subject))
    if not feed["address"]:
        return
    try:
        fetched = fetch_feed(Access(feed["address"], feed["own_host"]), feed["etag"], feed["modified"])
    except FeedError as error:
        with library.transaction():  # A serial's listener moves on, though its feed is down.
            wanting.choose(library, feed_row(library, feed["id"]))
        raise Later(str(error), error.wait_s) from None
    with library.transaction():
        if feed_row(library, feed["id"])["address"] == feed["address"]:
            accept(library, feed["id"], fetched)


def accept(library: Library, feed_id: int, fetched: Fetched | None) -> None:
    """Act on a good answer, and set the next poll."""
    if fetched:
        catalogue.update(library, feed_id, fetched)
    feed, now = feed_row(library, feed_id), time.time()
    library.run("UPDATE feeds SET polled = ? WHERE id = ?", now, feed_id)
    wanting.choose(library, feed)
    # Polls fall due together, so that one worker does them all. Each library has its own moment.
    every_s = NEWS_EVERY_S if feed["kind"] == "news" else OTHERS_EVERY_S
    moment = int(library.value("SELECT id FROM library")[:4], 16)
    delay_s = 60 + (moment - now - 60) % every_s
    is_later = feed["kind"] != "news"
    jobs.enqueue(library, jobs.POLL, feed_id, jobs.Priority.POLL, rank=is_later, delay_s=delay_s)
