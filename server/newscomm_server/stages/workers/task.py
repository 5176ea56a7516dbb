"""What a stage is given, and how it says that it has failed."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

STALL_S = 900  # A job that reports no progress for this long is stuck, and its process ends.
REPORT_EVERY_S = 0.5


class Refused(NewsCommError):
    """The job's subject is at fault, so trying again would not help."""


class Later(NewsCommError):
    """The cause may pass, but not within `wait_s`."""

    def __init__(self, reason: str, wait_s: float) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


@dataclass
class Task:
    """`scratch` is on the library's file system, and is emptied afterwards."""

    library: Library
    job: jobs.Job
    scratch: Path
    share: Callable[[], int] = lambda: 1  # Asks how many cores it may use.
    _cores: int = 1
    _next_report_s: float = 0

    def allowed_cores(self) -> int:
        """As of its last report. It changes as other work comes and goes."""
        return self._cores

    def report(self, progress: float) -> None:
        """Call this often, and never in a transaction: it waits while more urgent work needs the cores."""
        while time.monotonic() >= self._next_report_s:
            signal.alarm(STALL_S)
            jobs.report(self.library, self.job, progress)
            self._next_report_s = time.monotonic() + REPORT_EVERY_S
            self._cores = self.share()
            if not self._cores:
                time.sleep(REPORT_EVERY_S)
