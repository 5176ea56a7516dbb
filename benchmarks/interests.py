"""How well and how fast interests are found. Exits 1 if a target is missed.

    python -m benchmarks.interests [tuning] [accuracy] [scale]

Only stories that do not say an interest count, since the others are found by word. The stories are the
publishers' own, and the labels are model-labelled. No interest of the held-out half was used in tuning.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import big_library
from benchmarks.targets import Targets, heading, row
from newscomm_server.delivery.plan import plan
from newscomm_server.home import Home
from newscomm_server.library import mentions, stories, transcripts
from newscomm_server.library.boxes import find_box
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_server.stories import events
from newscomm_server.stories.interests import SURE, Told, akin, by_meaning
from newscomm_server.words.mentions import by_word
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Span, Story
from training import programmes
from training.programmes import Programme


class Label(NamedTuple):
    about: set[int]
    in_doubt: set[int]


class Pair(NamedTuple):
    """An interest, and a story that does not say it."""

    interest: str
    style: str
    is_about: bool
    sureness: float


def numbers(text: str) -> set[int]:
    ends = ([*map(int, part.split("-"))] for part in text.split())
    return {number for some in ends for number in range(some[0], some[-1] + 1)}


def labels(half: int) -> dict[str, Label]:
    lines = Path(__file__).with_name("interest_labels.txt").read_text("utf-8").splitlines()
    return {
        name.strip().casefold(): Label(numbers(about), numbers(in_doubt))
        for names, about, in_doubt in [line.split("|") for line in lines if line[0] != "#"][half::2]
        for name in names.split(",")
    }


def words_in(programme: Programme) -> list[Word]:
    return [
        Word(one.start_s, one.end_s, f" {text}", "en")
        for one in programme.sentences
        for text in one.text.split()
    ]


def stories_in(programme: Programme) -> list[Told]:
    starts_s = [
        float(programme.times_s[abs(programme.times_s - one.end_s).argmin()]) for one in programme.stories
    ]
    found = [Story(start_s=start_s, opening_end_s=start_s, headline="") for start_s in starts_s]
    gists = events.gists(found, programme.sentences, programme.meanings)
    spans = pairwise([*starts_s, programme.sentences[-1].end_s])
    return [Told(Span(*span), gist.subject) for span, gist in zip(spans, gists, strict=True)]


def pairs(labelled: dict[str, Label]) -> Iterator[Pair]:
    first, interests = 0, list(labelled)
    for programme in programmes.real():
        told, named = stories_in(programme), by_word(words_in(programme), interests)
        read = list(by_meaning(list(akin(told, interests)), programme.sentences, named))
        for number, (span, _) in enumerate(told, first):
            sureness = {name: sure for name, at, sure in read if span.start_s <= at.start_s < span.end_s}
            for name, label in labelled.items():
                is_said = any(span.start_s <= sum(word) / 2 < span.end_s for word in named.get(name, ()))
                if not is_said and number not in label.in_doubt:
                    yield Pair(name, programme.style, number in label.about, sureness.get(name, 0))
        first += len(told)


def score(name: str, some: list[Pair], sure: float = SURE) -> float:
    counts = Counter((one.is_about, one.sureness >= sure) for one in some)
    right, wrong, missed = counts[True, True], counts[False, True], counts[True, False]
    precision = right / max(right + wrong, 1)
    row(name, len(some), right, wrong, missed, f"{precision:.0%}", f"{right / max(right + missed, 1):.0%}")
    return precision


COLUMNS = "Pairs", "Right", "Wrong", "Missed", "Precision", "Recall"


def tuning(targets: Targets) -> None:
    some = list(pairs(labels(0)))
    heading("Threshold", *COLUMNS)
    for hundredths in range(80, 120, 5):
        score(str(hundredths / 100), some, hundredths / 100)


def accuracy(targets: Targets) -> None:
    some = list(pairs(labelled := labels(1)))
    heading("Held out", *COLUMNS)
    for style in programmes.REAL_STYLES.values():
        score(style, [one for one in some if one.style == style])
    precision = score(f"All {len(labelled)} interests", some)
    print(
        "\nWrong:", dict(Counter(one.interest for one in some if one.sureness >= SURE and not one.is_about))
    )
    targets.check(precision >= 0.9, f"{precision:.0%} of the stories found by meaning are right; 90% wanted")


def scale(targets: Targets) -> None:
    """Real bulletins are searched. For planning, each of 20,000 recordings then mentions an interest."""
    interests = '["climate", "football", "interest rates", "ukraine", "elections"]'
    with TemporaryDirectory() as root, Library(big_library.build(Path(root))) as library:
        library.home.settings_file.write_text('voice = ""')  # Without transcription, it would keep to words.
        library.home = Home(library.home.root)
        ids = library.column("SELECT id FROM recordings")
        bulletins = [one for one in programmes.real() if one.style == "bulletin"]
        for recording_id, programme in zip(ids, bulletins, strict=False):
            transcripts.save(library, recording_id, words_in(programme), [])
            rows = [
                stories.NewStory(
                    start_s, start_s, end_s, "", "", subject.astype(stories.SUBJECT_TYPE).tobytes()
                )
                for (start_s, end_s), subject in stories_in(programme)
            ]
            stories.save_stories(library, recording_id, rows)
        plain_s = planning_s(library)
        library.run("UPDATE boxes SET interests = ?", interests)
        mentions.follow_boxes(library)
        heading("Five new interests", "CPU seconds")
        for way in mentions.Way:
            began_s = time.process_time()
            while mentions.is_behind(library, way) and do_next_job(
                library, Priority.INTERESTS, one_pass=True
            ):
                pass
            row(f"By {way}, in {len(bulletins)} bulletins", f"{time.process_time() - began_s:.2f}")
        with library.change():
            library.run("INSERT OR IGNORE INTO transcripts SELECT id, '' FROM recordings")
            library.run("REPLACE INTO mentions SELECT 'climate', 'word', id, 1, '[[1, 2]]' FROM recordings")
        row("Planning a box without them", f"{plain_s:.2f}")
        row("Planning a box with them", f"{(with_s := planning_s(library)):.2f}")
        targets.check(with_s - plain_s < 0.2, "interests add less than 0.2 s to a plan")


def planning_s(library: Library) -> float:
    plan(library, box := find_box(library, "box0"))  # What all boxes share is read once.
    began_s = time.process_time()
    plan(library, box)
    return time.process_time() - began_s


if __name__ == "__main__":
    verdicts = Targets()
    for part in sys.argv[1:] or ["accuracy", "scale"]:
        {"tuning": tuning, "accuracy": accuracy, "scale": scale}[part](verdicts)
    sys.exit(verdicts.report())
