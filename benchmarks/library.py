"""The server with 20,000 recordings and 20 boxes. Times include starting Python.

python -m benchmarks.library
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import big_library
from benchmarks.targets import Targets
from tests.running import newscomm, started

IDLE_S = 30


def cpu_s(process_id: int) -> float:
    fields = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def main() -> int:
    targets = Targets()
    with TemporaryDirectory() as scratch:
        home = big_library.build(Path(scratch)).root
        for words in (
            ["box", "box7"],
            ["list"],
            ["why", "Part 50 of p50", "--box", "box7"],
            ["why", "Part 50 of p50"],
            ["status"],
        ):
            started_s = time.monotonic()
            newscomm("server", *words, "--home", home)
            took_s = time.monotonic() - started_s
            targets.check(took_s < 1, f"server {' '.join(words)}: {took_s:.2f} s, under 1")
        started_s = time.monotonic()
        with started("server", "run", "--home", home) as daemon:
            daemon.stdout.readline()
            took_s, before_s = time.monotonic() - started_s, -1.0
            targets.check(took_s < 5, f"start-up rescan: {took_s:.2f} s, under 5")
            while cpu_s(daemon.pid) - before_s > 0.2:  # It plans every box once.
                before_s = cpu_s(daemon.pid)
                time.sleep(2)
            before_s = cpu_s(daemon.pid)
            time.sleep(IDLE_S)
            share = (cpu_s(daemon.pid) - before_s) / IDLE_S
            targets.check(share < 0.01, f"idle daemon: {share:.2%} of a core, under 1%")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
