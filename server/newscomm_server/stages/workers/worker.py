"""A worker process: it does the due jobs of one priority, then exits and gives its memory back."""

import logging
import os
import signal
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.faults import explain
from newscomm_server.home import Home
from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.models import ModelError
from newscomm_server.stages.workers.child import follow_parent
from newscomm_server.stages.workers.cores import cores_for
from newscomm_server.stages.workers.task import REPORT_EVERY_S, STALL_S, Later, Refused, Task
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
_MEANWHILE = dict.fromkeys((Stage.TRANSCRIBE, Stage.FIND_STORIES), "Stories go by the sound; will try again")
_MEANWHILE[Stage.COMPARE_STORIES] = "Retold stories play whole; will try again"


def do_next_job(library: Library, priority: Priority, *, one_pass: bool) -> bool:
    """Return whether there was a job. It waits for a core, since starting a worker again takes seconds."""
    share = partial(cores_for, library, priority, one_pass=one_pass)
    while not (cores := share()) and jobs.is_any_due(library, priority, one_pass=one_pass):
        time.sleep(REPORT_EVERY_S)
    if not (cores and (job := jobs.claim(library, priority, one_pass=one_pass))):
        return False
    signal.alarm(STALL_S)
    try:
        with TemporaryDirectory(dir=library.home.drafts, prefix=f"{priority}-") as scratch:
            stage = import_module(f"newscomm_server.stages.{job.stage.name.lower()}")
            stage.work(Task(library, job, Path(scratch), share, cores))
    except Refused as error:
        jobs.fail(library, job, str(error))
    except Exception as error:  # Only a stage can say that its subject is at fault.
        if not jobs.is_known_obstacle(library, cause := explain(error)):
            log.warning("%s: %s", _MEANWHILE.get(job.stage, "Will try again"), cause)
        jobs.postpone(library, job, cause, at_least_s=error.wait_s if isinstance(error, Later) else 0)
        if isinstance(error, ModelError) and job.stage in _MEANWHILE:
            jobs.postpone_like(library, job)
    else:
        jobs.finish(library, job)
    finally:
        signal.alarm(0)
    return True


def main(root: str, priority: str, one_pass: str) -> None:
    follow_parent()
    os.nice(int(priority))
    try:
        with Library(Home(Path(root))) as library:
            while do_next_job(library, Priority(int(priority)), one_pass=one_pass == "True"):
                pass
    except NewsCommError as error:  # The library cannot be written, so the daemon must account for the job.
        sys.exit(str(error))
