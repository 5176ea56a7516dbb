"""A worker process: it does the due jobs of one lane, then exits and gives its memory back."""

import logging
import os
import signal
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_server.work.child import follow_parent
from newscomm_shared.errors import NewsCommError

log = logging.getLogger("newscomm_server.work")
STALL_S = 900  # A job that reports no progress for this long is stuck, and its process ends.


class Refused(NewsCommError):
    """The job's subject is at fault, so trying again would not help."""


class Later(NewsCommError):
    """The cause may pass, but not within `wait_s`."""

    def __init__(self, reason: str, wait_s: float) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


@dataclass
class Task:
    """What a stage is given. `scratch` is on the library's file system, and is emptied afterwards."""

    library: Library
    job: jobs.Job
    scratch: Path
    _reported: float = 0

    def report(self, progress: float) -> None:
        signal.alarm(STALL_S)
        if time.monotonic() > self._reported + 1:
            self._reported = time.monotonic()
            self.library.run("UPDATE jobs SET progress = ? WHERE id = ?", progress, self.job.id)


def work_through(library: Library, priorities: range) -> None:
    while job := jobs.claim(library, priorities):
        signal.alarm(STALL_S)
        try:
            with TemporaryDirectory(dir=library.home.drafts, prefix=f"{job.id}-") as scratch:
                import_module(jobs.STAGES[job.stage].module).work(Task(library, job, Path(scratch)))
        except Refused as error:
            jobs.fail(library, job, str(error))
        except (NewsCommError, OSError) as error:
            log.warning("Will try again: %s", error)
            wait_s = error.wait_s if isinstance(error, Later) else 0
            jobs.postpone(library, job, str(error), at_least_s=wait_s)
        else:
            jobs.finish(library, job)


def main(root: str, first: str, stop: str) -> None:
    follow_parent()
    os.nice(int(first))  # News, at priority 0, gets the processor first.
    with Library(Home(Path(root))) as library:
        work_through(library, range(int(first), int(stop)))
