"""How long this boot needed to reach its first sound and its first finished sync."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from newscomm_device.home import Home

Milestone = Literal["sound", "sync"]
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def record(home: Home, milestone: Milestone) -> None:
    """Write down the time, unless this boot has been here before."""
    with suppress(OSError):
        now_s = time.monotonic()  # On Linux, this counts from the kernel's start.
        if reached_s(home, milestone) is None:
            _file(home, milestone).write_text(f"{BOOT_ID.read_text().strip()} {now_s:.2f}\n")


def record_when(reached: Event, home: Home, milestone: Milestone) -> None:
    """Wait and write on a thread of its own, since the sound's thread must not touch the card."""

    def wait() -> None:
        reached.wait()
        record(home, milestone)

    Thread(target=wait, daemon=True).start()


def reached_s(home: Home, milestone: Milestone) -> float | None:
    with suppress(FileNotFoundError, ValueError):
        boot, seconds = _file(home, milestone).read_text().split()
        if boot == BOOT_ID.read_text().strip():
            return float(seconds)
    return None


def _file(home: Home, milestone: Milestone) -> Path:
    return home.root / f"first-{milestone}.txt"
