"""The server's loop: notice files, keep workers busy, and keep the outboxes filled."""

import logging
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from newscomm_server.delivery import ssh_keys
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.faults import Attempts
from newscomm_server.folders.layout import Sighting, WatchFolder, watch_folders
from newscomm_server.folders.notice import forget_unwatched, notice
from newscomm_server.folders.watcher import Watcher
from newscomm_server.library import jobs, recordings, words_work
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers.lanes import Lane
from newscomm_server.stages.workers.recorders import Recorders
from newscomm_server.web.process import Console
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from newscomm_shared.systemd import Watchdog

log = logging.getLogger(__name__)
TICK_S = 0.25
CLOCK_STEP_S = 5  # A clock that goes back by more than this was wrong before.


def run(library: Library, started: Callable[[str], None]) -> None:
    """`started` is given the console's address."""
    with _working(library, list(Priority), one_pass=False) as loop, closing(Console(library.home)) as console:
        started(console.address)
        watchdog = Watchdog()
        while True:
            loop.turn()
            loop.attempts.run("start the console", console.tend)
            watchdog.feed()
            time.sleep(TICK_S)


def scan(library: Library, *, everything: bool = False) -> None:
    """Do one pass of the daemon's work. Transcripts are slow, so those of a series must be asked for."""
    priorities = [one for one in Priority if everything or one < Priority.WORDS]
    with _working(library, priorities, one_pass=True) as loop:
        while not loop.attempts.causes:
            idle = jobs.is_pass_over(library, priorities)
            loop.turn()  # Planning can ask for more work, such as speaking a title.
            if idle and jobs.is_pass_over(library, priorities) and loop.dispatcher.is_up_to_date:
                break
            time.sleep(TICK_S / 5)
    causes = [*loop.attempts.causes.values(), *loop.dispatcher.attempts.causes.values()]
    if obstacle := next(iter(causes), None) or jobs.first_obstacle(library, priorities):
        raise NewsCommError(f"some work is left for the next pass: {obstacle}")


class _Loop:
    def __init__(self, library: Library, priorities: Sequence[Priority], *, one_pass: bool) -> None:
        self.attempts, self.dispatcher = Attempts(), Dispatcher(library)
        self.lanes = {priority: Lane(library, priority, one_pass=one_pass) for priority in priorities}
        self.recorders = Recorders(library, one_pass=one_pass)
        self.watchers = [Watcher(folder, once=one_pass) for folder in watch_folders(library.home)]
        self._library, self._has_resumed, self._clock_s = library, False, 0.0
        self._unnoticed: deque[tuple[WatchFolder, Sighting]] = deque()

    def turn(self) -> None:
        self.attempts.run("record the stations", self.recorders.tend)
        if self.look():
            self.attempts.run("follow the clock", self._follow_clock)
            for priority, lane in self.lanes.items():
                self.attempts.run(f"do the work of priority {priority.name.lower()}", lane.tend)
        self.attempts.run("fill the outboxes", self.dispatcher.tend)

    def look(self) -> bool:
        """Notice what has changed in the folders, and return whether work can start."""
        self._has_resumed = self._has_resumed or self.attempts.run("resume work", self._resume)
        if self._has_resumed:
            self.attempts.run("notice new files", self._notice_changes)
        return self._has_resumed

    def _resume(self) -> None:
        library, home = self._library, self._library.home
        home.make_folders()
        for scratch in home.drafts.iterdir():
            if scratch.is_dir() and not scratch.is_symlink():
                shutil.rmtree(scratch, ignore_errors=True)
            else:
                scratch.unlink()
        ssh_keys.refresh(home)
        forget_unwatched(library)
        jobs.resume(library)
        words_work.follow_setting(library)
        recordings.demote_future_news(library)
        self._clock_s = time.time() - time.monotonic()

    def _follow_clock(self) -> None:
        if (clock_s := time.time() - time.monotonic()) < self._clock_s - CLOCK_STEP_S:
            jobs.pull_forward(self._library)
        self._clock_s = clock_s

    def _notice_changes(self) -> None:
        self._unnoticed += [(one.folder, sighting) for one in self.watchers for sighting in one.sightings()]
        while self._unnoticed:
            notice(self._library, *self._unnoticed[0])
            self._unnoticed.popleft()


@contextmanager
def _working(library: Library, priorities: Sequence[Priority], *, one_pass: bool) -> Iterator[_Loop]:
    """Yield the loop, when every folder that answers has been read."""
    home = library.home
    with sole_use(home.root, busy=f"a server is already running in {home.root}"), ExitStack() as cleanup:
        loop = _Loop(library, priorities, one_pass=one_pass)
        cleanup.callback(loop.recorders.stop)
        for stop in [one.stop for one in loop.lanes.values()] + [one.stop for one in loop.watchers]:
            cleanup.callback(stop)
        while any(watcher.is_starting for watcher in loop.watchers):
            time.sleep(TICK_S / 10)
            if not one_pass and any(one.folder.kind and one.is_starting for one in loop.watchers):
                loop.turn()  # A share may take minutes to read.
        for watcher in loop.watchers:
            if watcher.is_hung:
                log.warning("%s does not answer; going on without it", watcher.folder.path)
        loop.look()
        yield loop
