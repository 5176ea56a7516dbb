"""Real-time priority, so that a short buffer is filled on time however busy the one core is."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

PRIORITY = 5  # The player's unit allows this much.


@contextmanager
def real_time() -> Iterator[None]:
    """Threads started inside keep the priority. Without the right to it, or off Linux, nothing changes."""
    with ExitStack() as stack:
        with suppress(OSError, AttributeError):
            usual = os.sched_getscheduler(0), os.sched_getparam(0)
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
            stack.callback(os.sched_setscheduler, 0, *usual)
        yield
