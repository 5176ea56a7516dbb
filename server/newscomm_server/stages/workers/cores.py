"""Share the cores among the jobs, so that together they never use more than the machine has."""

import time
from collections.abc import Mapping

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority

ON_THE_NETWORK = {Priority.NEWS_DOWNLOAD, Priority.POLL, Priority.DOWNLOAD}  # These only wait.
ON_ONE_THREAD = {Priority.ANNOTATIONS, Priority.EXTRAS}
ON_EVERY_CORE = {Priority.NEWS, Priority.NEWS_WORDS, Priority.SPEECH}  # Piper cannot be told to use fewer.
SILENT_S = 60  # A job that is silent for this long waits on a disk or a download, and needs no core.


def share_out(cores: int, busy: Mapping[Priority, int | None]) -> dict[Priority, int]:
    """Return the threads that each priority may use now; with 0, it waits.

    `busy` has the threads of each job in progress, and None for one that is yet to start.
    """
    shares, free = {}, cores
    for priority in sorted(busy):
        wanted = busy[priority]
        if wanted is None and priority in ON_ONE_THREAD:
            wanted = 1
        elif wanted is None and priority in ON_EVERY_CORE:
            wanted = cores
        elif wanted is None:  # A backlog leaves a core to each later kind of work that a box needs.
            wanted = max(free - sum(priority < other < Priority.WORDS for other in busy), 1)
        shares[priority] = wanted if wanted <= free else 0
        # What must have every core lets nothing later in, or it could wait for ever.
        free = 0 if priority in ON_EVERY_CORE else free - shares[priority]
    return shares


def threads_for(library: Library, priority: Priority, *, one_pass: bool) -> int:
    """Return the threads on which a priority's job may run, or its next one start."""
    if priority in ON_THE_NETWORK:
        return 1
    running = {job.priority: job for job in jobs.running(library)}
    busy: dict[Priority, int | None] = {}
    for other in set(Priority) - ON_THE_NETWORK:
        if job := running.get(other):
            if other == priority or abs(time.time() - job.reported) < SILENT_S:
                busy[other] = job.threads
        elif other == priority or jobs.is_any_due(library, other, one_pass=one_pass):
            busy[other] = None
    return share_out(library.home.settings.cores, busy)[priority]
