"""Start worker processes when jobs fall due, and account for those that die."""

import shutil
import signal
from itertools import pairwise

from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_server.work.child import Child
from newscomm_server.work.jobs import Priority
from newscomm_server.work.worker import STALL_S

# Each has a worker of its own: news never waits behind a ten-hour book, nor a book behind a summary
# or a slow download.
LANES = tuple(range(first, stop) for first, stop in pairwise((*Priority, 100)))
CRASHES_ALLOWED = 3


class Lane:
    def __init__(self, library: Library, priorities: range) -> None:
        self._library, self._priorities = library, priorities
        self._worker: Child | None = None

    def tend(self) -> None:
        if self._worker and self._worker.exit_code is not None:
            self._account_for(self._worker.exit_code)
            self.stop()
        if not self._worker and jobs.is_any_due(self._library, self._priorities):
            lane = (self._library.home.root, self._priorities.start, self._priorities.stop)
            self._worker = Child("newscomm_server.work.worker", *lane)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _account_for(self, exit_code: int) -> None:
        job = jobs.in_progress(self._library, self._priorities)
        if not job:
            return
        for scratch in self._library.home.drafts.glob(f"{job.id}-*"):
            shutil.rmtree(scratch)
        if exit_code == -signal.SIGALRM:
            reason = f"work on it made no progress for {STALL_S // 60} minutes"
        else:
            reason = f"work on it crashed with exit code {exit_code}; see the server's log"
        (jobs.fail if job.attempts >= CRASHES_ALLOWED else jobs.postpone)(self._library, job, reason)
