"""Time each command, page and key on a small input and on one at least ten times the usual size."""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import big_library
from benchmarks.console import fetch_ms
from benchmarks.places import DATA
from benchmarks.targets import heading, row
from newscomm_device.player.messages import Key
from newscomm_device.simulator.bench import on_the_bench
from newscomm_shared.structure import Point
from tests.browser import address_of
from tests.device.boxes import make_box, recording, shelve
from tests.running import newscomm, started
from tests.server.feeds.publisher import item, rss

FIRST = f"{1:016x}"
PAGES = ("", "library", "library?q=part", "sources/1", f"recordings/{FIRST}", "boxes/box0", "notes", "add")


def took_s(*words):
    began_s = time.monotonic()
    newscomm(*words)
    return time.monotonic() - began_s


def files(folder, large):
    """seconds, for 1 and 50 minutes of speech, or 30 and 3,000 episodes"""
    sound, feed = folder / "talk.mp3", folder / "feed.xml"
    (folder / "list").write_text("".join(f"file '{path}'\n" for path in sorted(DATA.glob("speakers/*.opus"))))
    join = ["ffmpeg", "-nostdin", "-v", "fatal", "-f", "concat", "-safe", "0", "-i", folder / "list"]
    subprocess.run([*join, "-t", "3000" if large else "60", sound], check=True)
    feed.write_bytes(rss(*map(item, range(3000 if large else 30))))
    yield "--help", took_s("--help")
    yield "feed", took_s("feed", feed)
    yield "analyze --json", took_s("analyze", sound, "--json")
    yield "stories", took_s("stories", sound)
    yield "bleep", took_s("bleep", sound, folder / "clean.mp3", "--words", "little")


def server(folder, large):
    """seconds, for 200 recordings and a box, or 20,000 and 20"""
    home = ("--home", big_library.build(folder / "home", shrink=1 if large else 100).root)
    for words in ("status", "list", "sources", "notes", "search little", f"why {FIRST}", "box box0"):
        yield f"server {words.split()[0]}", took_s("server", *words.split(), *home)
    yield "server send", took_s("server", "send", FIRST, "--box", "box0", *home)
    yield "server source", took_s("server", "source", "#1", "--speed", "1.5", *home)
    yield "server remove", took_s("server", "remove", f"{2:016x}", *home)
    yield "server add-box", took_s("server", "add-box", "new", *home)
    yield "server scan", took_s("server", "scan", *home)
    yield "server backup", took_s("server", "backup", folder / "backup", *home)
    with started("server", "run", *home) as daemon:
        address = address_of(daemon)
        for page in PAGES:
            yield (
                f"page /{page.removesuffix(FIRST)}",
                median(fetch_ms(address + page) for _ in range(5)) / 1000,
            )


def box(folder, large):
    """seconds, for 5 recordings with 100 jump points each, or 500 with 10,000"""
    home, count = make_box(folder), 10_000 if large else 100
    points = tuple(Point(600 * n / count, 0.3 if n % (count // 10) else 0.9) for n in range(count))
    entry = recording(home, "Part", duration_s=600, points=points)
    shelve(home, *(replace(entry, id=str(number)) for number in range(500 if large else 5)))
    yield "device list", took_s("device", "list", "--home", home.root)
    with on_the_bench(home) as bench:
        times_s = {key: [] for key in Key}
        for key in list(Key) * 9:
            began_s = time.monotonic()
            bench.press(key)
            bench.box.turn(0)
            bench.box.renderer.render()
            times_s[key].append(time.monotonic() - began_s)
            bench.turn(0)
            if bench.box.state.dialog:
                bench.press(Key.PLAY)
                bench.turn(0)
    yield from ((f"key {key}", median(times)) for key, times in times_s.items())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (box, server, files)}
    for part in [parts[name] for name in sys.argv[1:] or parts]:
        with TemporaryDirectory() as small, TemporaryDirectory() as large:
            columns = dict(part(Path(small), False)), dict(part(Path(large), True))
        heading(part.__doc__.capitalize(), "Small", "Large")
        for name in columns[0]:
            row(name, *(f"{column[name]:.3g}" for column in columns))
