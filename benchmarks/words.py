"""Finding words: typed, by example, their edges, and invented words. See docs/words.md."""

import argparse
import ast
import csv
import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.places import BUILD, DATA
from benchmarks.targets import Targets, heading, row
from newscomm_server.analysis.prepare import analyze_tape
from newscomm_server.audio.frames import RATE
from newscomm_server.audio.tape import Tape, blank_tape
from newscomm_server.models import whisper_graphs
from newscomm_server.words import (
    decoding,
    edges,
    matching,
    network,
    sound,
    spotting,
    timing,
    whisper,
    windows,
)
from newscomm_server.words.transcript import Word

TRANSCRIBING = (decoding, network, timing, whisper, whisper_graphs, windows)


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def samples_of(path: Path) -> np.ndarray:
    with sound.levelled(path) as tape:
        return tape.read(0, tape.length)


@contextmanager
def taped(samples: np.ndarray) -> Iterator[Tape]:
    with blank_tape(RATE) as tape:
        tape.append(samples)
        yield tape


def heard(samples: np.ndarray, size: str) -> list[Word]:
    """Transcribe, unless this code already has."""
    code = "".join(ast.dump(ast.parse(Path(one.__file__).read_text())) for one in TRANSCRIBING)
    kept = BUILD / "transcripts" / f"{size}-{hashlib.sha256(code.encode() + samples.tobytes()).hexdigest()}"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with taped(samples) as tape:
            kept.write_text(
                json.dumps(spotting.listen(tape, analyze_tape(tape), size=size, threads=lambda: 1))
            )
    return [Word(*word) for word in json.loads(kept.read_text())]


def typed(args: argparse.Namespace, targets: Targets) -> None:
    """A find is right if the utterance that it falls in has that word, and as many times."""
    references = {path: table(path) for path in sorted((DATA / "speakers").glob("*.tsv"))}
    counts = Counter(word for rows in references.values() for one in rows for word in one["text"].split())
    long = [word for word, _ in counts.most_common() if len(word) >= 5 and word.isalpha()]
    # The lists follow from this rule, which was fixed before anything was transcribed.
    lists = {
        "The 100 commonest of 5 letters or more": long[:100],
        "All the rest, names among them": long[100:],
    }
    truth, found = Counter(), Counter()
    for path, rows in references.items():
        rows = [one for one in rows if float(one["end_s"]) <= args.seconds]
        ends_s = [float(one["end_s"]) for one in rows]
        said = heard(samples_of(path.with_suffix(".opus"))[: round(ends_s[-1] * RATE)], args.model)
        truth.update((word, path, n) for n, one in enumerate(rows) for word in one["text"].split())
        for match in matching.find([word.text for word in said], long, inflected=False):
            found[match.entry, path, int(np.searchsorted(ends_s, sum(said[match.first][:2]) / 2))] += 1
    heading("Words", "Said", "Recall", "Precision")
    for index, (name, words) in enumerate(lists.items()):
        listed = set(words)
        said_n, found_n, right = (
            sum(count for key, count in tally.items() if key[0] in listed)
            for tally in (truth, found, truth & found)
        )
        recall, precision = right / said_n, right / found_n
        row(name, said_n, f"{recall:.1%}", f"{precision:.1%}")
        if not index:
            targets.check(recall >= 0.95, f"typed words: recall {recall:.1%}, of at least 95%")
            targets.check(precision >= 0.99, f"typed words: precision {precision:.1%}, of at least 99%")


def covered(args: argparse.Namespace, targets: Targets) -> None:
    """Each word is typed in turn. One that Whisper misses counts as not covered."""
    rows = table(DATA / "word-timings" / "words.tsv")
    count = Counter()
    for name in sorted({one["file"] for one in rows}):
        samples = samples_of(DATA / "word-timings" / name)
        said = heard(samples, args.model)
        with taped(samples) as tape:
            for one in (one for one in rows if one["file"] == name):
                start_s, end_s = float(one["start"]), float(one["end"])
                spans = [found[:2] for found in spotting.spot(sound.on_tape(tape), said, [one["word"]])]
                bleeps = edges.covering(spans, tape.duration_s)
                count["all"] += 1
                count["found"] += any(a < end_s + 0.3 and b > start_s - 0.3 for a, b in bleeps)
                count["covered"] += any(a <= start_s and b >= end_s for a, b in bleeps)
    heading("Words", "Found", "Fully covered", "Of those found", "Of all")
    of_found, of_all = count["covered"] / count["found"], count["covered"] / count["all"]
    row(count["all"], count["found"], count["covered"], f"{of_found:.1%}", f"{of_all:.1%}")
    targets.check(of_found >= 0.95, f"{of_found:.1%} of the words found are fully covered, of at least 95%")
    targets.check(of_all >= 0.95, f"{of_all:.1%} of all words are found and fully covered, of at least 95%")


def invented(args: argparse.Namespace, targets: Targets) -> None:
    sounds = {path.stem: samples_of(path) for path in sorted((DATA / "music").iterdir())}
    sounds["silence"] = np.zeros(60 * RATE, np.float32)
    sounds["hiss"] = np.random.default_rng(0).normal(0, 0.02, 60 * RATE).astype(np.float32)
    heading("Sound", "Seconds", "Words")
    total = 0
    for name, samples in sounds.items():
        said = heard(samples, args.model)
        row(name, len(samples) // RATE, f"{len(said)} {''.join(word.text for word in said)[:200]}")
        total += 0 if "vocal" in name else len(said)  # A song has real words.
    targets.check(not total, f"{total} words invented in instrumental music, hiss and silence")


def example(args: argparse.Namespace, targets: Targets) -> None:
    from benchmarks.words_by_example import report

    report(targets)


def main() -> int:
    parts = {part.__name__: part for part in (typed, covered, invented, example)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--model", default="base")
    parser.add_argument("--seconds", type=int, default=55, help="of each voice; 400 takes everything")
    args, targets = parser.parse_args(), Targets()
    for name in args.only:
        parts[name](args, targets)
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
