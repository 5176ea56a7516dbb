"""Link a new bulletin against 100,000 stories, and plan a box with links.

python -m benchmarks.links

The bulletin is read by the real encoder. The library's subjects are made up, but each of the bulletin's
stories has 300 tellings among them, as if it had been told every hour. Each run is a new process, with the
database dropped from the page cache. The time leaves out the imports, which finding the stories has paid for.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import big_library
from benchmarks.targets import Targets
from newscomm_server.audio.frames import unit
from newscomm_server.delivery.outbox import lay_out
from newscomm_server.home import Home
from newscomm_server.library import stories
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.library.stories import SUBJECT_TYPE, NewStory
from newscomm_server.stages import linking
from newscomm_server.stories.events import gists
from newscomm_server.stories.telling import read, stories_in_text
from newscomm_shared.structure import Structure
from tests.server.stories.scripts import EVENING, MORNING

STORIES, TELLINGS, RUNS = 100_000, 300, 5


def bulletin() -> list[NewStory]:
    rows: list[NewStory] = []
    for script in (MORNING, EVENING):
        meanings = read(script.sentences)
        assert meanings
        found = stories_in_text(script.sentences, meanings, "news")
        structure = Structure(duration_s=script.sentences[-1].end_s, stories=found)
        rows += linking.rows_of(structure, gists(found, script.sentences, meanings))
    return [one._replace(start_s=n * 40, end_s=n * 40 + 40) for n, one in enumerate(rows)]


def stock(library: Library, ids: list[str], new: list[NewStory]) -> None:
    chance = np.random.default_rng(1)
    real = np.array([np.frombuffer(one.subject, SUBJECT_TYPE) for one in new], np.float32)
    with library.transaction():
        for place, (key, some) in enumerate(zip(ids, np.array_split(range(STORIES), len(ids)), strict=True)):
            which = np.arange(len(some)) % len(new)
            subjects = unit(chance.normal(size=(len(some), real.shape[1])))
            if place < TELLINGS:
                subjects = unit(real[which] + 0.6 * subjects)
            rows = (
                new[n]._replace(subject=subject.astype(SUBJECT_TYPE).tobytes())
                for n, subject in zip(which, subjects, strict=True)
            )
            stories.save_stories(library, key, rows)
    library.run("PRAGMA wal_checkpoint(TRUNCATE)")


def link_cold(root: Path, recording_id: str, rows: list[NewStory]) -> tuple[float, float]:
    """Return the time by the clock, and the CPU's."""
    os.nice(Priority.NEWS_STORIES)
    with (home := Home(root)).database.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    started_s, cpu_s = time.monotonic(), time.process_time()
    with Library(home) as library:
        stories.save_stories(library, recording_id, rows)
        linking.link(library, recording_id)
    return time.monotonic() - started_s, time.process_time() - cpu_s


def planning_s(library: Library) -> float:
    times_s = []
    for _ in range(RUNS):
        started_s = time.process_time()
        lay_out(library, "box0")
        times_s.append(time.process_time() - started_s)
    return median(times_s)


def main() -> int:
    targets, new = Targets(), bulletin()
    with TemporaryDirectory() as scratch, Library(big_library.build(Path(scratch), boxes=1)) as library:
        before_s = planning_s(library)
        query = "SELECT r.id FROM recordings r JOIN sources s ON s.id = source_id WHERE kind != 'book'"
        ids = library.column(f"{query} ORDER BY place DESC, kind")
        stock(library, ids[RUNS:], new)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            runs = [pool.submit(link_cold, Path(scratch), key, new).result() for key in ids[:RUNS]]
        times_s, cpu_s = zip(*runs, strict=True)
        links = library.value("SELECT count(*) FROM links") / 2 / RUNS / len(new)
        took = f"{median(times_s):.2f} s ({median(cpu_s):.2f} s of CPU), and {max(times_s):.2f} s at worst"
        targets.check(max(times_s) < 1, f"linking {len(new)} stories against {STORIES}: {took}, under 1")
        targets.check(
            0 < links <= linking.MOST_LINKS, f"{links:.1f} links a story, at most {linking.MOST_LINKS}"
        )
        for key in ids[RUNS : big_library.SOURCES["radio"]]:
            linking.link(library, key)
        after = f"{planning_s(library):.2f} s when every story of its 40 bulletins has links"
        print(f"Planning a box takes {before_s:.2f} s with no stories, and {after}.")
        return targets.report()


if __name__ == "__main__":
    sys.exit(main())
