"""Time the box's daemon beside mpv and MPD, all on one ALSA device, then starve it and listen for gaps.

Run it as root, which the processor quota needs. docs/playback.md gives the method.
"""

import argparse
import compileall
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

import newscomm_device
import newscomm_shared
from benchmarks import playback_players as players
from benchmarks.targets import Targets, heading, row
from newscomm_device.audio.priority import real_time
from newscomm_device.player.messages import Key
from newscomm_device.store.shelf import load_shelf
from newscomm_server.audio.encode import write_opus
from tests.device.audio.studio import tone
from tests.null_sink import RATE, NullSink, Tape, gaps
from tests.running import NEWSCOMM

STARTS, JUMPS, STEADY_S = 5, 12, 15
JUMP_MS = 60
WEIGHT = 1000
REAL_TIME_PERCENT = 2.5  # The card's thread is outside a quota, so this much of the share is kept for it.
QUOTA_US = 1000  # The least that the kernel takes, so that the period is as short as can be.
CUTS, CLICK = 100, 0.05  # The hum with two cues over it steps by up to 0.04; a bare cut, by up to 0.8.
KEYS = (Key.FINE_FORWARD, Key.FINE_BACK, Key.COARSE_FORWARD, Key.COARSE_BACK, Key.KEEP, Key.NEXT)


class Figures(NamedTuple):
    start_ms: float
    jump_ms: float
    worst_jump_ms: float
    cpu_percent: float
    peak_mb: float


def cpu_s(pid: int) -> float:
    return (
        sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}").glob("task/*/schedstat")) / 1e9
    )


def peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def carries(pitch_hz: int, samples: np.ndarray) -> bool:
    """Whether a pilot tone has reached half its level."""
    tone = np.exp(2j * np.pi * pitch_hz * np.arange(len(samples)) / RATE)
    return bool(2 * abs((samples * tone).mean()) > 0.075)


def measure(start: Callable[[], AbstractContextManager[players.Running]], tape: Tape) -> Figures:
    jumps_s, starts_s, chance = [], [], random.Random(0)
    with start() as player:
        tape.wait_for()
        time.sleep(3)
        before_s = cpu_s(player.pid)
        time.sleep(STEADY_S)
        cpu_percent = 100 * (cpu_s(player.pid) - before_s) / STEADY_S
        for story in range(1, JUMPS + 1):
            pressed_s = time.monotonic()
            player.jump(story)
            jumps_s.append(tape.wait_for(partial(carries, players.PILOTS_HZ[story % 2])) - pressed_s)
            time.sleep(chance.uniform(0.6, 0.9))
        memory = peak_mb(player.pid)
    for _ in range(STARTS):
        time.sleep(0.5)
        began_s = time.monotonic()
        with start():
            starts_s.append(tape.wait_for() - began_s)
    time.sleep(0.5)
    return Figures(1000 * median(starts_s), 1000 * median(jumps_s), 1000 * max(jumps_s), cpu_percent, memory)


def compare(folder: Path, sink: NullSink, tape: Tape, targets: Targets) -> None:
    rivals = {"mpv": partial(players.mpv, folder), "MPD, at 1x": partial(players.mpd, folder)}
    boxes = {
        f"NewsComm, {count} recordings": partial(
            players.newscomm, players.make_box(folder / str(count), count)
        )
        for count in (5, 500)
    }
    heading("Player", "Start to sound, ms", "Jump, median ms", "Jump, worst ms", "CPU, %", "Peak memory, MB")
    found = {}
    for name, start in (rivals | boxes).items():
        found[name] = measure(partial(start, sink.env), tape)
        row(name, *(f"{figure:.{1 if figure < 10 else 0}f}" for figure in found[name]))
    mpv = found["mpv"]
    for name in boxes:
        box = found[name]
        targets.check(box.cpu_percent <= mpv.cpu_percent / 2, f"{name}: CPU at most half of mpv's")
        targets.check(box.peak_mb <= mpv.peak_mb, f"{name}: peak memory at most mpv's")
        targets.check(box.jump_ms <= JUMP_MS, f"{name}: a jump is heard within {JUMP_MS} ms")
        targets.check(box.jump_ms <= mpv.jump_ms, f"{name}: a jump is heard no later than mpv's")
        targets.check(box.start_ms <= 2 * mpv.start_ms, f"{name}: start to sound at most twice mpv's")


@contextmanager
def quota(name: str, percent: float) -> Iterator[Path]:
    """Yield a control group, with the weight that the player's unit has."""
    root, period_us = Path("/sys/fs/cgroup"), round(QUOTA_US * 100 / (percent - REAL_TIME_PERCENT))
    if (root / "cgroup.controllers").exists():
        limits = {"cpu.max": f"{QUOTA_US} {period_us}", "cpu.weight": WEIGHT}
    else:
        root, limits = root / "cpu", {"cpu.cfs_period_us": period_us, "cpu.cfs_quota_us": QUOTA_US}
        limits["cpu.shares"] = WEIGHT * 1024 // 100
        if (root / "cpu.rt_runtime_us").exists():
            limits["cpu.rt_runtime_us"] = round(REAL_TIME_PERCENT * 10_000)  # Of each second.
    group = root / f"newscomm-{name}-{os.getpid()}"
    group.mkdir()
    try:
        for file, value in limits.items():
            (group / file).write_text(str(value))
        yield group
    finally:
        group.rmdir()


def confine(pid: int, group: Path) -> None:
    """A Zero has one core. With two, one thread could keep spending the quota while another waited."""
    (group / "cgroup.procs").write_text(str(pid))
    for task in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(task.name), {max(os.sched_getaffinity(0))})


def starve(folder: Path, sink: NullSink, tape: Tape, targets: Targets, args: argparse.Namespace) -> None:
    home, chance = players.make_box(folder / "starved", args.recordings), random.Random(0)
    presses, sync = [], None
    with (
        quota("player", args.percent) as group,
        quota("sync", args.percent) as sync_group,
        players.daemon(home, sink.env) as (pid, press),
    ):
        confine(pid, group)
        began_s = tape.wait_for()
        time.sleep(5)  # The buttons come up after the sound, and the recording covers that too.
        while (now_s := time.monotonic() - began_s) < 60 * args.minutes:
            if sync is None and now_s > 20 * args.minutes:
                sync = subprocess.Popen([*NEWSCOMM, "device", "sync", "--home", home.root], stdout=sys.stderr)
                (sync_group / "cgroup.procs").write_text(str(sync.pid))
            presses.append((now_s, key := chance.choice(KEYS)))
            press(key)
            time.sleep(chance.uniform(0.3, 6))
        sound = tape.between(began_s, time.monotonic())
        arrived = len(load_shelf(home).entries) - args.recordings
        synced = sync is not None and sync.wait() == 0 and arrived > 0
    silences = gaps(sound)
    heading("Share of a core", "Recorded, s", "Presses", "Hours synced", "Gaps", "Longest, ms")
    longest_s = max((length_s for _, length_s in silences), default=0)
    row(
        f"{args.percent:g}%",
        len(sound) // RATE,
        len(presses),
        arrived,
        len(silences),
        round(1000 * longest_s),
    )
    for start_s, length_s in silences:
        at_s, key = max((one for one in presses if one[0] < start_s + 0.1), default=(0, "the start"))
        print(f"{1000 * length_s:.0f} ms of silence at {start_s:.1f} s, {start_s - at_s:.2f} s after {key}")
    targets.check(synced and not silences, f"no gap in {args.minutes:g} minutes with presses and a sync")


def cut(folder: Path, sink: NullSink, tape: Tape, targets: Targets, args: argparse.Namespace) -> None:
    """Press keys over a low hum, in which any click stands out as a steep step between two samples."""
    write_opus([tone(123.4, 600).astype(np.float32)], hum := folder / "hum.opus")
    heading("Share of a core", "Presses", "Steepest step", "Gaps")
    for percent in (100, args.percent):
        home = players.make_box(folder / f"cut{percent}", 5, sound=hum)
        chance = random.Random(0)
        with quota("cut", percent) as group, players.daemon(home, sink.env) as (pid, press):
            tape.wait_for()
            time.sleep(2)
            confine(pid, group)
            began_s = time.monotonic()
            for _ in range(CUTS):
                press(chance.choice(KEYS))
                time.sleep(chance.uniform(0.15, 0.4))
            sound = tape.between(began_s, time.monotonic())
        step = np.abs(np.diff(sound / 32768)).max()
        row(f"{percent:g}%", CUTS, f"{step:.3f}", len(gaps(sound)))
        targets.check(step < CLICK, f"no click in {CUTS} presses at {percent:g}% of a core")
        time.sleep(0.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["compare", "cut", "starve"])
    parser.add_argument("--minutes", type=float, default=10, help="of the starved run")
    parser.add_argument("--percent", type=float, default=12.5, help="of one core, in the starved run")
    parser.add_argument("--recordings", type=int, default=50, help="on the box, in the starved run")
    args, targets = parser.parse_args(), Targets()
    players.make_news()
    for package in (newscomm_device, newscomm_shared):
        compileall.compile_dir(package.__path__[0], quiet=1)  # As an install does, but a checkout may not.
    if os.geteuid() == 0:
        os.nice(-15)  # For the recorder and every player alike, so that other work disturbs them less.
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        with real_time():  # The sink stands for hardware, which waits for no processor.
            sink = stack.enter_context(NullSink(Path(name)))
        tape = stack.enter_context(sink.recording())
        if args.only in (None, "compare"):
            compare(Path(name), sink, tape, targets)
        if args.only in (None, "cut"):
            cut(Path(name), sink, tape, targets, args)
        if args.only in (None, "starve"):
            starve(Path(name), sink, tape, targets, args)
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
