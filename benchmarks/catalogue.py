"""Listing, searching and starting at one of a feed's 5,000 episodes, by command and in the console.

python -m benchmarks.catalogue
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from benchmarks.targets import Targets, heading, row
from tests.browser import address_of
from tests.running import started
from tests.server.feeds.publisher import DAY, item, publishing, rss

EPISODES, WORDS_OF_NOTES, RUNS = 5000, 300, 5


def big_feed() -> bytes:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdeéfghiklmnoprstu", k=chance.randint(3, 9))) for _ in range(20_000)]
    items = []
    for number in range(EPISODES, 0, -1):
        notes = " ".join(chance.choices(words, k=WORDS_OF_NOTES)) + " harbour bridge" * (number % 100 == 0)
        extra = f"<description><![CDATA[<p>{notes}</p>]]></description>"
        title = f"Episode {number}: {' '.join(chance.choices(words, k=5))}"
        items.append(item(number, title=title, date=1_200_000_000 + number * DAY, extra=extra))
    return rss(*items)


def seconds(action: Callable[[], object]) -> float:
    began_s = time.monotonic()
    action()
    return time.monotonic() - began_s


def main() -> int:
    targets = Targets()
    with TemporaryDirectory() as home, publishing("127.0.0.1") as site:

        def command(*words: str) -> None:
            program = Path(sys.executable).with_name("newscomm")
            subprocess.run([program, "server", *words, "--home", home], check=True, capture_output=True)

        def page(path: str, form: bytes | None = None) -> None:
            urlopen(f"{address}sources/1/{path}", form).read()

        def measure(name: str, action: Callable[[], object]) -> None:
            times_s = [seconds(action) for _ in range(RUNS)]
            row(name, f"{median(times_s):.2f}", f"{max(times_s):.2f}")
            targets.check(max(times_s) < 1, f"{name} within a second")

        command("init")
        Path(home, "server.toml").write_text('voice = ""\nwhisper = ""\n[console]\nport = 0\n')
        command("add-box", "car")
        site.pages["/feed"] = big_feed()
        polling_s = seconds(partial(command, "feed", "add", f"{site.root}/feed"))
        print(f"Subscribing to {len(site.pages['/feed']) / 1e6:.0f} MB of feed took {polling_s:.1f} s.")
        heading("Action", "Median s", f"Worst of {RUNS}")
        for words in (
            ("feed", "episodes", "Show"),
            ("feed", "episodes", "Show", "--json"),
            ("feed", "episodes", "Show", "harbour", "bridge", "--notes"),
            ("source", "Show", "--start-at", "episode 17"),
            ("send", "episode 2500"),
        ):
            measure(f"`server {' '.join(words)}`", partial(command, *words))
        with started("server", "run", "--home", home) as daemon:
            address = address_of(daemon)
            urlopen(address).read()  # The console takes a moment to start.
            measure("The first page", partial(page, "episodes"))
            measure("The last page", partial(page, f"episodes?from={EPISODES - 40}"))
            measure("A search", partial(page, "episodes?words=harbour+bridge"))
            measure("A search that nearly all match", partial(page, "episodes?words=episode+a"))
            measure("Start here", partial(page, "start", b"part=episode+1700"))
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
