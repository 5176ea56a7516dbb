"""The server's loop: notice files, keep workers busy, and keep the outboxes filled."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from newscomm_server.intake.folders import watch_folders
from newscomm_server.intake.notice import notice
from newscomm_server.intake.watcher import Watcher
from newscomm_server.library.database import Library
from newscomm_server.manager.rounds import Manager
from newscomm_server.work import jobs
from newscomm_server.work.lanes import LANES, Lane
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use

TICK_S = 0.25
RESCAN_S = 600  # The operating system drops events under load, and sends none through a link.


def run(library: Library, started: Callable[[], None]) -> None:
    with _working(library) as tend, ExitStack() as cleanup:
        watchers = [Watcher(folder) for folder in watch_folders(library.home)]
        for watcher in watchers:
            cleanup.callback(watcher.stop)
        _rescan(library)
        started()
        while True:
            for _ in range(int(RESCAN_S / TICK_S)):
                for watcher in watchers:
                    for path in watcher.changes():
                        notice(library, watcher.folder, path)
                tend()
                time.sleep(TICK_S)
            _rescan(library)


def scan(library: Library) -> None:
    """Do one pass of the daemon's work."""
    with _working(library) as tend:
        _rescan(library)
        while True:
            idle = not jobs.count_unfinished(library)
            tend()  # Planning can ask for more work, such as speaking a title.
            if idle and not jobs.count_unfinished(library):
                break
            time.sleep(TICK_S / 5)
    if obstacle := jobs.first_obstacle(library):
        raise NewsCommError(f"some work is left for the next pass: {obstacle}")


def _rescan(library: Library) -> None:
    for folder in watch_folders(library.home):
        notice(library, folder, folder.path)


@contextmanager
def _working(library: Library) -> Iterator[Callable[[], None]]:
    home = library.home
    with sole_use(home.root, busy=f"a server is already running in {home.root}"), ExitStack() as cleanup:
        for scratch in home.drafts.iterdir():
            shutil.rmtree(scratch)
        jobs.resume(library)
        lanes, manager = [Lane(library, priorities) for priorities in LANES], Manager(library)
        for lane in lanes:
            cleanup.callback(lane.stop)

        def tend() -> None:
            for lane in lanes:
                lane.tend()
            manager.tend()

        yield tend
