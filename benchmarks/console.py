"""The console with 20,000 recordings, 100,000 stories and 20 boxes, while it analyses two hours of news.

python -m benchmarks.console
"""

import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from benchmarks import big_library
from benchmarks.places import DATA
from benchmarks.targets import Targets, heading, row
from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.library.stories import NewStory, save_links, save_stories
from newscomm_shared.structure import Point, Span, Structure, Turn
from tests.browser import address_of, chromium
from tests.running import eventually, started

STORIES, STATIONS, MOST_LINKS = 100_000, 6, 12
LONG = f"{15_000:016x}"
PAGES = [
    "",
    "library",
    "library?q=part+5",
    "library?q=nothing",
    "sources/150",
    "boxes/box7",
    "add",
    f"recordings/{LONG}",
    "three",
    f"today?day={date.today() - timedelta(1)}",
]


def make_ten_hours(library: Library) -> None:
    """A pause every 2 s and a turn every 8, among 60 voices: busier than real talk."""
    chance = random.Random(1)
    structure = Structure(
        duration_s=36_000,
        points=tuple(Point(time_s + 0.3, round(chance.random() ** 8, 3)) for time_s in range(0, 36_000, 2)),
        pauses=tuple(Span(time_s, time_s + 0.4) for time_s in range(0, 36_000, 2)),
        turns=tuple(Turn(time_s, time_s + 7.6, f"S{chance.randrange(60)}") for time_s in range(0, 36_000, 8)),
    )
    structure.save(draft := library.home.root / "long.json")
    media.attach(library, LONG, {"structure": media.store(library, draft)})


def add_stories(library: Library) -> str:
    """Each station tells 10 of 30 events every hour. Other stories are older. Returns a bulletin's id."""
    chance, told = random.Random(1), defaultdict[int, list[int]](list)
    rows = [
        NewStory(
            n * 30,
            n * 30 + 8,
            n * 30 + 30,
            "word " * 35,
            "word " * 90,
            bytes(768),
        )
        for n in range(10)
    ]
    bulletins = library.column(
        """SELECT id FROM recordings WHERE source_id IN (SELECT id FROM sources WHERE kind = 'news' LIMIT ?)
        ORDER BY published""",
        STATIONS,
    )
    older = library.column("SELECT id FROM recordings WHERE place < 50")
    with library.change():
        for key in sorted(set(older) - set(bulletins))[: STORIES // 10 - len(bulletins)]:
            save_stories(library, key, rows)
        for key in bulletins:
            events = [*range(4), *chance.sample(range(4, 30), 6)]
            for story, event in zip(save_stories(library, key, rows), events, strict=True):
                earlier = told[event][-MOST_LINKS:]
                save_links(library, [(story, other, chance.uniform(0.6, 1)) for other in earlier])
                told[event].append(story)
    return str(bulletins[len(bulletins) // 2])


def fetch_ms(url: str) -> float:
    started_s = time.monotonic()
    urlopen(url).read()
    return (time.monotonic() - started_s) * 1000


def main() -> int:
    targets = Targets()
    with TemporaryDirectory() as scratch, Library(big_library.build(Path(scratch, "home"))) as library:
        make_ten_hours(library)
        paths = [*PAGES, f"recordings/{add_stories(library)}"]
        hour = Path(scratch, "hour.mp3")
        subprocess.run(
            [
                "ffmpeg",
                "-v",
                "fatal",
                "-stream_loop",
                "14",
                "-i",
                DATA / "newscasts/hard2.mp3",
                "-c",
                "copy",
                hour,
            ],
            check=True,
        )
        with started("server", "run", "--home", library.home.root) as daemon, chromium() as browser:
            address, page = address_of(daemon), browser.new_page()
            for path in paths:  # The first request compiles a page's template.
                fetch_ms(address + path)
            shutil.move(hour, library.home.incoming / "radio")
            analysing = "SELECT 1 FROM jobs WHERE state = 'working' AND progress > 0.1"
            eventually(lambda: library.value(analysing))
            heading("Page", "Median ms", "Worst of 10")
            for path in paths:
                times_ms = [fetch_ms(address + path) for _ in range(10)]
                row(f"/{path}", f"{median(times_ms):.0f}", f"{max(times_ms):.0f}")
                targets.check(max(times_ms) < 200, f"/{path} within 200 ms")
            page.goto(address)
            page.goto(f"{address}recordings/{LONG}")
            page.wait_for_selector("#player[data-ready]")
            drawn_ms = page.evaluate("performance.now()")
            targets.check(
                drawn_ms < 1000, f"a 10-hour timeline is drawn after {drawn_ms:.0f} ms, within 1000"
            )
            targets.check(bool(library.value(analysing)), "analysis ran throughout")
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
