"""Ask a feed what is new. A good answer queues the next poll."""

from newscomm_server.feeds import catalogue, selection
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.fetch import fetch_feed
from newscomm_server.feeds.web import Access
from newscomm_server.library import jobs
from newscomm_server.library.course import goes_in_order
from newscomm_server.library.feeds import feed_by_id
from newscomm_server.stages.workers.task import Later, Task


def work(task: Task) -> None:
    library, feed = task.library, feed_by_id(task.library, int(task.job.subject))
    if not feed.address:
        return
    access = Access(feed.address, feed.own_host, library.home.settings.user_agent)
    try:
        in_order = goes_in_order(library, feed)
        fetched = fetch_feed(access, feed.etag, feed.modified, kind=feed.kind, in_order=in_order)
    except FeedError as error:
        with library.transaction():  # A serial's listener moves on, though its feed is down.
            selection.choose(library, feed_by_id(library, feed.id))
        raise Later(str(error), error.wait_s) from None
    with library.transaction():
        # A change of kind meanwhile has queued another poll, which reads the feed whole.
        if feed_by_id(library, feed.id).address == feed.address and jobs.is_current(library, task.job):
            catalogue.accept(library, feed.id, fetched)
