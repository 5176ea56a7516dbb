"""How well stories are linked by event, and known to add nothing. Exits 1 if a target is missed.

python -m benchmarks.events [links] [kindred] [news] [spoken] [speed]
"""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from io import StringIO
from itertools import pairwise
from pathlib import Path

from benchmarks import event_cases, event_takes
from benchmarks.places import DATA
from benchmarks.targets import Targets, heading, row
from newscomm_server.stories import events, overlap, telling
from newscomm_server.stories.novelty import is_all_known
from newscomm_server.stories.retellings import Retellings
from newscomm_server.words.captions import load_captions
from newscomm_server.words.transcript import Sentence
from newscomm_shared.cli import main
from training import programmes

_COLUMNS = "Same facts", "Shortened", "A changed fact", "Shortened"


def links(targets: Targets) -> None:
    """Through `newscomm stories`, on the stories that it finds, with no dates."""
    heading("Daily bulletins", "Retold stories", "Linked to an earlier telling", "Links", "Right")
    for name, runs in (("Tuning", event_cases.TUNING), ("Held out", event_cases.HELD_OUT)):
        stories = [one for days in runs for one in _linked(event_cases.bulletins(*days))]
        retold = [any(rights) for is_retold, rights in stories if is_retold]
        made = [right for _, rights in stories for right in rights]
        found, right = sum(retold) / len(retold), sum(made) / len(made)
        row(name, len(retold), f"{found:.0%}", len(made), f"{right:.0%}")
    targets.check(found >= 0.75, f"{found:.0%} of retold stories are linked, at least 75%")
    targets.check(right >= 0.92, f"{right:.0%} of links are right, at least 92%")


def _linked(bulletins: Sequence[Path]) -> Iterator[tuple[bool, list[bool]]]:
    """Yield whether each story was told before, and whether each of its links is right."""
    with redirect_stdout(StringIO()) as output:
        main(["stories", "--json", *map(str, bulletins)])
    told: dict[tuple[str, float], str] = {}
    for path, line in zip(bulletins, output.getvalue().splitlines(), strict=True):
        stories = json.loads(line)["stories"]
        named = event_cases.events_of(path, [one["start_s"] for one in stories])
        for story, event in zip(stories, named.values(), strict=True):
            yield event in told.values(), [told[tuple(place)] == event for place in story["same_as"]]
        told |= named


def kindred(targets: Targets) -> None:
    """Model-written bulletins invent their events, but have like disasters, idents and weather."""
    earlier, linked = Retellings(), []
    for one in programmes.practice():
        if one.style in ("bulletin", "roundup"):
            gists = _gists(one.sentences)
            linked += map(bool, earlier.add(one.name, range(len(gists)), gists))
    heading("Material", "Stories", "Linked")
    row("Model-written bulletins of unrelated stations", len(linked), sum(linked))
    cases = [*event_cases.retellings("tuning"), *event_cases.retellings("held-out")]
    pairs = [(event_cases.gist(one.text), event_cases.gist(one.heard)) for one in cases]
    found = sum(bool(events.same_event(new, [events.Candidate(old, 3600, "")])) for new, old in pairs)
    row("Model-written retellings, an hour later", len(pairs), found)


def news(targets: Targets) -> None:
    heading("Retellings", *_COLUMNS)
    for name in ("tuning", "held-out"):
        same, wrong = _judge(name, event_cases.retellings(name))
    targets.check(not wrong, f"changed retellings that are shortened: {', '.join(wrong) or 'none'}")
    targets.check(
        sum(same) >= 0.7 * len(same), f"{sum(same) / len(same):.0%} of the others are, at least 70%"
    )

    real = [_gists(load_captions(path)) for path in event_cases.bulletins("2020", "2022")]
    pairs = [
        (new, old)
        for before, bulletin in pairwise(real)
        for new in bulletin
        for old in before
        if new.subject @ old.subject >= events.AKIN
    ]
    shortened = [new.text for new, old in pairs if events.adds_nothing(new, old)]
    print(f"\nOf {len(pairs)} kindred stories in successive real bulletins, {len(shortened)} are shortened.")
    print(*shortened, sep="\n\n")


def spoken(targets: Targets) -> None:
    """The first run makes and transcribes 27 minutes of speech."""
    heading("Through Piper and Whisper", *_COLUMNS)
    wrong = []
    for name, count in (("tuning", 30), ("held-out", None)):
        reworded, reread = event_takes.retellings(list(event_cases.retellings(name))[:count])
        wrong += _judge(f"{name}, reworded", reworded)[1] + _judge(f"{name}, one script", reread)[1]
    _judge("held-out, real scripts", event_takes.real_scripts(event_cases.real_stories(4)))
    targets.check(not wrong, f"spoken changed retellings that are shortened: {', '.join(wrong) or 'none'}")


def _judge(name: str, cases: Iterable[event_cases.Retelling]) -> tuple[list[bool], list[str]]:
    """Print a row. Return whether each with the same facts is shortened, and the changes that are missed."""
    judged = [(one, is_all_known(one.text, one.heard)) for one in cases]
    same = [is_known for one, is_known in judged if not one.change]
    wrong = [one.change for one, is_known in judged if one.change and is_known]
    row(name, len(same), sum(same), len(judged) - len(same), len(wrong))
    return same, wrong


def speed(targets: Targets) -> None:
    gists = [
        one for path in event_cases.bulletins("2021-01-21", "2022") for one in _gists(load_captions(path))
    ]
    candidates = [events.Candidate(one, None, str(n)) for n, one in enumerate(gists[-50:])]
    began_s = time.process_time()
    for story in gists[:8]:
        overlap._terms.cache_clear()  # In a library, each story has candidates of its own.
        events.same_event(story, candidates)
    used_s = time.process_time() - began_s
    targets.check(
        used_s < 0.5, f"8 stories are judged against 50 candidates each in {used_s:.2f} s, under 0.5"
    )


def _gists(sentences: Sequence[Sentence]) -> list[events.Gist]:
    meanings = telling.read(sentences)
    return events.gists(telling.stories_in_text(sentences, meanings, "news"), sentences, meanings)


if __name__ == "__main__":
    if not event_cases.bulletins("2020", "2022"):
        sys.exit(f"needs {DATA}/transcripts; set NEWSCOMM_TEST_DATA")
    parts, targets = {part.__name__: part for part in (links, kindred, news, spoken, speed)}, Targets()
    for name in sys.argv[1:] or parts:
        parts[name](targets)
    sys.exit(targets.report())
