"""Kill the player at random, cut its power, and count what it writes to the card. Needs root.

    python -m benchmarks.power_cuts [ROUNDS]

The card is an ext4 image on a loop device. A power cut freezes the player and copies the image, which loses
whatever was still in memory; the box then starts from that copy. The player is the real loop and journal on
a clock that runs fast, and tells how far it has played before it does anything else.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.targets import Targets
from newscomm_device.audio.renderer import BLOCK_S
from newscomm_device.box import Box
from newscomm_device.daemon.main import TICK_S
from newscomm_device.home import Home
from newscomm_device.player.messages import Key
from newscomm_device.store.journal import load_history
from newscomm_shared.structure import Point
from tests.device.boxes import make_box, recording, shelve, simulate

MOUNT_OPTIONS = "loop,noatime,lazytime"
KEYS = [Key.FINE_FORWARD, Key.FINE_FORWARD, Key.FINE_BACK, Key.COARSE_FORWARD, Key.NEXT, Key.MARK, Key.KEEP]


def play(root: str, pace: str, seconds: str, press_every_s: str) -> None:
    box, chance = Box(Home(Path(root))), random.Random(os.getpid())
    for tick in range(round(float(seconds) / TICK_S)):
        for _ in range(round(TICK_S / BLOCK_S)):
            box.renderer.render()
        if chance.random() < TICK_S / float(press_every_s):
            box.send(chance.choice(KEYS))
        elif box.state.mode == "waiting":
            box.send(Key.PLAY)
        box.turn(tick * TICK_S)
        os.write(1, f"{box.state.current.id} {box.state.position_s}\n".encode())  # Whole, or not at all.
        time.sleep(TICK_S / float(pace))


def player(home: Home, pace: float, seconds: float, press_every_s: float) -> subprocess.Popen:
    code = "import sys; from benchmarks.power_cuts import play; play(*sys.argv[1:])"
    words = map(str, (home.root, pace, seconds, press_every_s))
    return subprocess.Popen([sys.executable, "-c", code, *words], stdout=subprocess.PIPE, text=True)


@contextmanager
def mounted(image: Path) -> Iterator[Home]:
    """Check and mount the card, as a box does at boot."""
    check = subprocess.run(["e2fsck", "-p", image], capture_output=True, text=True)
    assert check.returncode < 4, check
    folder = image.with_name("card")
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", "-o", MOUNT_OPTIONS, image, folder], check=True)
    try:
        yield Home(folder / "box")
    finally:
        subprocess.run(["umount", folder], check=True)


def new_card(image: Path) -> None:
    subprocess.run(["mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0", image, "64M"], check=True)
    with mounted(image) as home:
        make_box(home.root)
        points = tuple(Point(time_s, 0.3 if time_s % 60 else 0.9) for time_s in range(6, 300, 6))
        shelve(home, *(recording(home, f"part{n}", duration_s=300, points=points) for n in range(12)))


def one_failure(image: Path, chance: random.Random, *, power: bool) -> float:
    """Return the seconds of listening that were lost."""
    with mounted(image) as home, player(home, pace=8, seconds=60, press_every_s=8) as process:
        reports = [process.stdout.readline()]
        time.sleep(chance.uniform(0, 1.5))
        process.send_signal(signal.SIGSTOP)
        while power:  # A copy made while the kernel writes is no instant in time.
            subprocess.run(["cp", "--sparse=always", image, image.with_name("cut")], check=True)
            if not subprocess.run(["cmp", "-s", image, image.with_name("cut")]).returncode:
                break
        process.kill()
        reports += process.stdout.readlines()
    if power:
        image.with_name("cut").replace(image)
    with mounted(image) as home:
        history = load_history(home)
        assert simulate(home, "wait:0.1")[0]["lcd"], "the box does not start"
    # The stored place is one that the player passed: count the ticks since then.
    for ticks, report in enumerate(reversed(reports)):
        name, position_s = report.split()
        if abs(history.of(name).position_s - float(position_s)) <= TICK_S:
            return (ticks + 1) * TICK_S
    return len(reports) * TICK_S


def card_writes_mb_an_hour(image: Path, seconds: float = 300) -> float:
    """In real time, because the file system commits by the clock."""
    with mounted(image) as home, player(home, pace=1, seconds=seconds + 20, press_every_s=30) as process:
        device = os.stat(home.root).st_dev  # noqa: PTH116
        statistics = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat")
        time.sleep(10)
        before = int(statistics.read_text().split()[6])
        time.sleep(seconds)
        sectors = int(statistics.read_text().split()[6]) - before
        process.kill()
    return sectors * 512 / 1e6 * 3600 / seconds


def main(rounds: int) -> int:
    targets, chance = Targets(), random.Random(1)
    with TemporaryDirectory() as scratch:
        image = Path(scratch, "card.img")
        new_card(image)
        written_mb = card_writes_mb_an_hour(image)
        print(f"{written_mb:.1f} MB an hour", flush=True)
        targets.check(written_mb < 5, f"{written_mb:.1f} MB of card writes an hour, under 5")
        for name, count in (("kills", rounds), ("power cuts", rounds // 2)):
            lost_s = max(one_failure(image, chance, power=name != "kills") for _ in range(count))
            targets.check(lost_s <= 5, f"{count} {name}: the box starts, and loses {lost_s:.1f} s, at most 5")
    return targets.report()


if __name__ == "__main__":
    if "NEWSCOMM_PRIVATE_MOUNTS" not in os.environ:  # Else a namespace made elsewhere would pin the card.
        os.environ["NEWSCOMM_PRIVATE_MOUNTS"] = "1"
        os.execvp("unshare", ["unshare", "--mount", *sys.orig_argv])
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
