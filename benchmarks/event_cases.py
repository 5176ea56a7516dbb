"""Bulletins whose events are known, and retellings whose changes are."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

from benchmarks.places import DATA
from newscomm_server.stories import events, meaning
from newscomm_server.words.captions import load_captions
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story
from training.programmes import rows_beside

FOLDER = Path(__file__).with_name("retold")
# Runs of days, each linked by itself.
TUNING = (("2020-11-20", "2020-12-02"), ("2020-12-10", "2020-12-29"), ("2020-12-30", "2021-01-19"))
HELD_OUT = (("2021-01-21", "2021-02-15"),)


class Retelling(NamedTuple):
    heard: str
    text: str
    change: str  # Its kind, or nothing.


def bulletins(first: str, last: str) -> list[Path]:
    return sorted(one for one in DATA.glob("transcripts/voa-newscast/*.vtt") if first <= one.stem <= last)


def events_of(bulletin: Path, starts_s: Sequence[float]) -> dict[tuple[str, float], str]:
    """Name the event of each story that was found, by its file and start."""
    spans_s = pairwise([*starts_s, inf])
    return {(str(bulletin), start_s): _event_at(bulletin, start_s, end_s) for start_s, end_s in spans_s}


def _event_at(bulletin: Path, start_s: float, end_s: float) -> str:
    """Name the event that most of a stretch's first half minute tells of."""
    lines = (line.split() for line in (FOLDER / "events.tsv").read_text().splitlines() if line[0] != "#")
    labels = {telling: event for event, *tellings in lines for telling in tellings}
    rows, end_s = rows_beside(bulletin), min(end_s, start_s + 30)
    edges_s = [0, *(float(row["from_s"]) for row in rows[1:]), end_s]
    n = max(range(len(rows)), key=lambda n: min(end_s, edges_s[n + 1]) - max(start_s, edges_s[n]))
    telling = f"{bulletin.stem[5:]}:{n}"
    return rows[n]["event"] or labels.get(telling, telling)


def gist(text: str) -> events.Gist:
    sentences = [Sentence(n, n + 1, "", line) for n, line in enumerate(text.splitlines())]
    return events.gists([Story(0, 1, "")], sentences, meaning.read(text.splitlines()))[0]


def retellings(name: str) -> Iterator[Retelling]:
    for block in (FOLDER / f"{name}.txt").read_text().strip().split("\n\n")[1:]:
        heard, *lines = (re.sub(r"(?<=\.) (?=[A-Z\d])", "\n", line) for line in block.splitlines())
        for change, text in (line.split(": ", 1) for line in lines):
            yield Retelling(heard, re.sub(r"\{(.*?)\|(.*?)\}", r"\1", text), "")
            changed = re.sub(r"\{(.*?)\|(.*?)\}", r"\2", text)
            yield Retelling(heard, re.sub(r"(?<=\.) (?=[A-Z])", "\n", changed), change)


def real_stories(count: int) -> list[str]:
    """The first story of about half a minute in each held-out bulletin."""
    found = []
    for path in bulletins(*HELD_OUT[0]):
        said, starts_s = load_captions(path), [float(row["start_s"]) for row in rows_beside(path)]
        texts = (
            "\n".join(one.text for one in said if a <= one.start_s + 0.01 < b) for a, b in pairwise(starts_s)
        )
        found += [text for text in texts if 400 < len(text) < 650][:1]
    return found[:count]
