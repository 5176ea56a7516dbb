"""Time a sync through the restricted keys on a link held to 1 MB/s."""

import json
import os
import shutil
import signal
import sys
import time

from benchmarks.garage import garage, isolate, run
from benchmarks.targets import Targets
from newscomm_shared.usage import Listening, Usage
from tests.sshd import LOGIN

QUEUED_HOURS = 20
COMPARED_HOURS = 4  # Fewer hours weigh a sync's fixed costs more.


def queue(one, hours):
    entries = [one.recording(f"episode {n}", 900) for n in range(4 * hours)]
    return [*entries, one.recording("bulletin", 300, "updatable")]


def whole_sync(one):
    sync = one.start_sync()
    output = sync.communicate()[0]
    assert sync.returncode == 0, output


def timed(work, *arguments):
    start_s = time.monotonic()
    work(*arguments)
    return time.monotonic() - start_s


def until_the_bulletin(one):
    sync = one.start_sync()
    while "bulletin" not in one.shelved():
        assert sync.poll() is None, sync.stdout.read()
        time.sleep(0.02)
    os.killpg(sync.pid, signal.SIGKILL)
    sync.wait()


def bytes_moved():
    return json.loads(run("ip", "-j", "-s", "link", "show", "lo"))[0]["stats64"]["tx"]["bytes"]


def bare_rsync(one):
    keys = one.box.root / "keys"
    ssh = f"ssh -p {one.sshd.port} -i {keys}/read_key -oUserKnownHostsFile={keys}/known_hosts"
    run("rsync", "-r", "-e", ssh, f"{LOGIN}media", one.root / "bare")


def main():
    isolate("benchmarks.sync", 1_000_000)
    targets = Targets()
    with garage() as one:
        entries = queue(one, QUEUED_HOURS)
        usage = {entry.id: Listening(counter=1, position_s=one.random.uniform(1, 300)) for entry in entries}
        Usage(recordings=usage).save(one.box.usage)
        one.offer(entries, usage=usage, counter=1)
        news_s = timed(until_the_bulletin, one)
        targets.check(news_s <= 5, f"a 5-minute bulletin plays after {news_s:.1f} s (at most 5)")

        shutil.copytree(one.outbox / "media", one.box.media, dirs_exist_ok=True)
        whole_sync(one)
        before = bytes_moved()
        whole_sync(one)
        idle_kb = (bytes_moved() - before) / 1000
        targets.check(idle_kb < 100, f"a sync with nothing to do moves {idle_kb:.0f} kB (under 100)")
    with garage() as one:
        one.offer(queue(one, COMPARED_HOURS))
        ours_s, bare_s = timed(whole_sync, one), timed(bare_rsync, one)
        text = f"a full sync takes {ours_s:.1f} s, {ours_s / bare_s:.2f} times bare rsync (at most 1.2)"
        targets.check(ours_s <= 1.2 * bare_s, text)
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
