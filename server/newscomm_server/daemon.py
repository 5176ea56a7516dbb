"""The server's loop: notice files, keep workers busy, and keep the outboxes filled."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from newscomm_server.intake.folders import watch_folders
from newscomm_server.intake.notice import notice
from newscomm_server.intake.watcher import Watcher
from newscomm_server.library.database import Library
from newscomm_server.manager.rounds import Manager
from newscomm_server.web.process import Console
from newscomm_server.words import queueing
from newscomm_server.work import jobs
from newscomm_server.work.lanes import LANES, Lane
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from newscomm_shared.systemd import Watchdog

log = logging.getLogger(__name__)
TICK_S = 0.25


def run(library: Library, started: Callable[[str], None]) -> None:
    """`started` is given the console's address."""
    with _working(library, once=False) as tend, closing(Console(library.home)) as console:
        started(console.address)
        watchdog = Watchdog()
        while True:
            tend()
            console.tend()
            watchdog.feed()
            time.sleep(TICK_S)


def scan(library: Library, *, everything: bool = False) -> None:
    """Do one pass of the daemon's work. Transcripts that no box needs are slow, so they must be asked for."""
    before = LANES[-1].stop if everything else jobs.Priority.WORDS
    with _working(library, once=True, before=before) as tend:
        while True:
            idle = not jobs.count_unfinished(library, before)
            tend()  # Planning can ask for more work, such as speaking a title.
            if idle and not jobs.count_unfinished(library, before):
                break
            time.sleep(TICK_S / 5)
    if obstacle := jobs.first_obstacle(library, before):
        raise NewsCommError(f"some work is left for the next pass: {obstacle}")


def _notice_changes(library: Library, watchers: list[Watcher]) -> None:
    for watcher in watchers:
        for sighting in watcher.sightings():
            notice(library, watcher.folder, sighting)


@contextmanager
def _working(library: Library, *, once: bool, before: int = LANES[-1].stop) -> Iterator[Callable[[], None]]:
    """Yield one turn of the loop, when every folder that answers has been read."""
    home = library.home
    with sole_use(home.root, busy=f"a server is already running in {home.root}"), ExitStack() as cleanup:
        for scratch in home.drafts.iterdir():
            shutil.rmtree(scratch)
        jobs.resume(library)
        queueing.follow_setting(library)
        lanes = [Lane(library, priorities) for priorities in LANES if priorities.start < before]
        manager = Manager(library)
        watchers = [Watcher(folder, once=once) for folder in watch_folders(home)]
        for stop in [one.stop for one in lanes] + [one.stop for one in watchers]:
            cleanup.callback(stop)

        def tend() -> None:
            _notice_changes(library, watchers)
            for lane in lanes:
                lane.tend()
            manager.tend()

        while any(watcher.is_starting for watcher in watchers):
            time.sleep(TICK_S / 10)
            if any(watcher.folder.kind and watcher.is_starting for watcher in watchers):
                tend()  # A share may take minutes to read.
        for watcher in watchers:
            if watcher.is_hung:
                log.warning("%s does not answer; going on without it", watcher.folder.path)
        _notice_changes(library, watchers)
        yield tend
