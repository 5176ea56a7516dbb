"""A worker process: it does the due jobs of one priority, then exits and gives its memory back."""

import logging
import os
import signal
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.home import Home
from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers.child import follow_parent
from newscomm_server.stages.workers.cores import threads_for
from newscomm_server.stages.workers.task import STALL_S, Later, Refused, Task
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)


def do_next_job(library: Library, priority: Priority, *, one_pass: bool) -> bool:
    """Return whether there was a job, and a core for it."""
    share = partial(threads_for, library, priority, one_pass=one_pass)
    with library.transaction():
        job = (threads := share()) and jobs.claim(library, priority, threads, one_pass=one_pass)
    if not job:
        return False
    signal.alarm(STALL_S)
    try:
        with TemporaryDirectory(dir=library.home.drafts, prefix=f"{job.id}-") as scratch:
            stage = import_module(f"newscomm_server.stages.{job.stage.name.lower()}")
            stage.work(Task(library, job, Path(scratch), share))
    except Refused as error:
        jobs.fail(library, job, str(error))
    except (NewsCommError, OSError) as error:
        log.warning("Will try again: %s", error)
        jobs.postpone(library, job, str(error), at_least_s=error.wait_s if isinstance(error, Later) else 0)
    else:
        jobs.finish(library, job)
    finally:
        signal.alarm(0)
    return True


def main(root: str, priority: str, one_pass: str) -> None:
    follow_parent()
    os.nice(int(priority))
    with Library(Home(Path(root))) as library:
        while do_next_job(library, Priority(int(priority)), one_pass=one_pass == "True"):
            pass
