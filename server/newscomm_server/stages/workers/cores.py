"""Share the cores among the jobs, the most urgent first."""

import time
from collections.abc import Sequence

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority

ON_THE_NETWORK = {Priority.NEWS_DOWNLOAD, Priority.POLL, Priority.DOWNLOAD}  # These only wait.
ON_ONE_CORE = {Priority.ANNOTATIONS, Priority.SPEECH, Priority.EXTRAS}
SILENT_S = 60  # A job that is silent for this long waits on a disk or a download, and needs no core.


def share_out(cores: int, busy: Sequence[Priority]) -> list[int]:
    """Return the cores for each job, given the most urgent first. With 0, a job waits."""
    shares, free = [], cores
    for place, priority in enumerate(busy):
        wanted = 1 if priority in ON_ONE_CORE else free
        if priority > Priority.NEWS_WORDS:  # A backlog leaves a core to each later job that a box needs.
            wanted = min(wanted, free - sum(later < Priority.REDO for later in busy[place + 1 :]))
        shares.append(min(max(wanted, 1), free))
        free -= shares[-1]
    return shares


def cores_for(library: Library, lane: Priority, *, one_pass: bool) -> int:
    """Return the cores that a lane's job, or its next one, may use at this moment."""
    if lane in ON_THE_NETWORK:
        return 1
    running, busy = {job.lane: job for job in jobs.running(library)}, []
    for other in set(Priority) - ON_THE_NETWORK:
        if job := running.get(other):
            if other == lane or abs(time.time() - job.reported) < SILENT_S:
                busy.append((job.priority, other))
        elif other == lane or jobs.is_any_due(library, other, one_pass=one_pass):
            busy.append((other, other))
    priorities, lanes = zip(*sorted(busy), strict=True)
    return share_out(library.home.settings.cores, priorities)[lanes.index(lane)]
