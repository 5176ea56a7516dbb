"""Tell systemd how a daemon is doing (sd_notify). Outside a unit, nothing happens."""

import os
import socket
import time
from contextlib import suppress

FEED_EVERY_S = 1.0


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        # A busy systemd must not hold up the daemon's loop.
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(
                state.encode(), socket.MSG_DONTWAIT, f"\0{address[1:]}" if address[0] == "@" else address
            )


class Watchdog:
    """Make one when the daemon is ready. systemd restarts a daemon that stops feeding it."""

    def __init__(self) -> None:
        self._due_s = 0.0
        notify("READY=1")

    def feed(self) -> None:
        if (now_s := time.monotonic()) >= self._due_s:
            self._due_s = now_s + FEED_EVERY_S
            notify("READY=1\nWATCHDOG=1")  # Ready again, in case the first message was dropped.
