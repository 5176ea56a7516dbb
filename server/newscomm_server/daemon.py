"""The server's loop: notice files, keep workers busy, and keep the outboxes filled."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.folders.layout import watch_folders
from newscomm_server.folders.notice import notice
from newscomm_server.folders.watcher import Watcher
from newscomm_server.library import jobs, transcripts
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers.lanes import Lane
from newscomm_server.web.process import Console
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from newscomm_shared.systemd import Watchdog

log = logging.getLogger(__name__)
TICK_S = 0.25


def run(library: Library, started: Callable[[str], None]) -> None:
    """`started` is given the console's address."""
    with _working(library, list(Priority), one_pass=False) as tend, closing(Console(library.home)) as console:
        started(console.address)
        watchdog = Watchdog()
        while True:
            tend()
            console.tend()
            watchdog.feed()
            time.sleep(TICK_S)


def scan(library: Library, *, everything: bool = False) -> None:
    """Do one pass of the daemon's work. Transcripts that no box needs are slow, so they must be asked for."""
    priorities = [one for one in Priority if everything or one < Priority.WORDS]
    with _working(library, priorities, one_pass=True) as tend:
        while True:
            idle = jobs.is_pass_over(library, priorities)
            tend()  # Planning can ask for more work, such as speaking a title.
            if idle and jobs.is_pass_over(library, priorities):
                break
            time.sleep(TICK_S / 5)
    if obstacle := jobs.first_obstacle(library, priorities):
        raise NewsCommError(f"some work is left for the next pass: {obstacle}")


def _notice_changes(library: Library, watchers: list[Watcher]) -> None:
    for watcher in watchers:
        for sighting in watcher.sightings():
            notice(library, watcher.folder, sighting)


@contextmanager
def _working(
    library: Library, priorities: Sequence[Priority], *, one_pass: bool
) -> Iterator[Callable[[], None]]:
    """Yield one turn of the loop, when every folder that answers has been read."""
    home = library.home
    with sole_use(home.root, busy=f"a server is already running in {home.root}"), ExitStack() as cleanup:
        for scratch in home.drafts.iterdir():
            shutil.rmtree(scratch)
        jobs.resume(library)
        transcripts.follow_setting(library)
        lanes = [Lane(library, priority, one_pass=one_pass) for priority in priorities]
        dispatcher = Dispatcher(library)
        watchers = [Watcher(folder, once=one_pass) for folder in watch_folders(home)]
        for stop in [one.stop for one in lanes] + [one.stop for one in watchers]:
            cleanup.callback(stop)

        def tend() -> None:
            _notice_changes(library, watchers)
            for lane in lanes:
                lane.tend()
            dispatcher.tend()

        while any(watcher.is_starting for watcher in watchers):
            time.sleep(TICK_S / 10)
            if any(watcher.folder.kind and watcher.is_starting for watcher in watchers):
                tend()  # A share may take minutes to read.
        for watcher in watchers:
            if watcher.is_hung:
                log.warning("%s does not answer; going on without it", watcher.folder.path)
        _notice_changes(library, watchers)
        yield tend
