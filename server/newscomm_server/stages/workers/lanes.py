"""Start worker processes when jobs fall due, and account for those that die."""

import shutil
import signal

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers import worker
from newscomm_server.stages.workers.child import Child
from newscomm_server.stages.workers.cores import threads_for
from newscomm_server.stages.workers.task import STALL_S

CRASHES_ALLOWED = 3


class Lane:
    """One priority's worker. News never waits behind a ten-hour book, which pauses for it instead."""

    def __init__(self, library: Library, priority: Priority, *, one_pass: bool) -> None:
        self._library, self._priority, self._one_pass = library, priority, one_pass
        self._worker: Child | None = None

    def tend(self) -> None:
        library, priority, one_pass = self._library, self._priority, self._one_pass
        if self._worker and self._worker.exit_code is not None:
            self._account_for(self._worker.exit_code)
            self.stop()
        is_needed = not self._worker and jobs.is_any_due(library, priority, one_pass=one_pass)
        if is_needed and threads_for(library, priority, one_pass=one_pass):
            self._worker = Child(worker.__name__, library.home.root, priority, one_pass)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _account_for(self, exit_code: int) -> None:
        job = jobs.in_progress(self._library, self._priority)
        if not job:
            return
        for scratch in self._library.home.drafts.glob(f"{job.id}-*"):
            shutil.rmtree(scratch)
        if exit_code == -signal.SIGALRM:
            reason = f"work on it made no progress for {STALL_S // 60} minutes"
        else:
            reason = f"work on it crashed with exit code {exit_code}; see the server's log"
        (jobs.fail if job.attempts >= CRASHES_ALLOWED else jobs.postpone)(self._library, job, reason)
