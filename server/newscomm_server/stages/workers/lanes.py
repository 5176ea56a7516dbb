"""Start worker processes when jobs fall due, and account for those that die."""

import shutil
import signal

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers import worker
from newscomm_server.stages.workers.child import Child
from newscomm_server.stages.workers.cores import cores_for
from newscomm_server.stages.workers.task import STALL_S
from newscomm_shared.errors import NewsCommError

CRASHES_ALLOWED = 3


class Lane:
    """One priority's worker. News never waits behind a ten-hour book, which pauses for it instead."""

    def __init__(self, library: Library, priority: Priority, *, one_pass: bool) -> None:
        self._library, self._priority, self._one_pass = library, priority, one_pass
        self._worker: Child | None = None

    def tend(self) -> None:
        library, priority, one_pass = self._library, self._priority, self._one_pass
        if self._worker and (exit_code := self._worker.exit_code) is not None:
            had_a_job = self._account_for(exit_code)
            self.stop()
            if exit_code > 0 and not had_a_job:
                raise NewsCommError("a worker could not start; see the server's log")
        is_needed = not self._worker and jobs.is_any_due(library, priority, one_pass=one_pass)
        if is_needed and cores_for(library, priority, one_pass=one_pass):
            self._worker = Child(worker.__name__, library.home.root, priority, one_pass)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _account_for(self, exit_code: int) -> bool:
        for scratch in self._library.home.drafts.glob(f"{self._priority}-*"):
            shutil.rmtree(scratch, ignore_errors=True)
        if not (job := jobs.in_progress(self._library, self._priority)):
            return False
        if exit_code == -signal.SIGALRM:
            reason = f"{jobs.CRASHED} made no progress for {STALL_S // 60} minutes"
        else:
            reason = f"{jobs.CRASHED} crashed with exit code {exit_code}; see the server's log"
        # Only a signal can be the doing of a file, through a decoder. The next start tries once more.
        gives_up = exit_code < 0 and job.attempts >= CRASHES_ALLOWED
        (jobs.fail if gives_up else jobs.postpone)(self._library, job, reason)
        return True
