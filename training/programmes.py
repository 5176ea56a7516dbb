"""Programmes whose stories are known: real transcripts, and the model-written ones in `practice`."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np

from benchmarks.places import BUILD, DATA
from newscomm_server.stories import meaning
from newscomm_server.stories.evidence import Clues
from newscomm_server.words.captions import load_captions
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span

REAL_STYLES = {"voa-newscast": "bulletin", "changelog-news": "solo", "syntax": "talk"}


@dataclass(frozen=True)
class Programme:
    name: str
    publisher: str
    style: str
    language: str
    sentences: list[Sentence]
    stories: list[Span]  # From the start of any ident before each story to the start of the story.
    stings_s: frozenset[float] = frozenset()  # The starts of the sentences that follow one.

    @property
    def is_talk(self) -> bool:
        return self.style in ("talk", "lecture", "book")

    @cached_property
    def times_s(self) -> np.ndarray:
        return np.array([sentence.start_s for sentence in self.sentences])

    @cached_property
    def firsts(self) -> np.ndarray:
        """Whether each sentence begins a story."""
        nearest = [np.abs(self.times_s - story.end_s).argmin() for story in self.stories]
        return np.isin(np.arange(len(self.sentences)), nearest)

    @cached_property
    def meanings(self) -> meaning.Meanings:
        """Encoding is most of the work, so it is kept."""
        texts = [sentence.text for sentence in self.sentences]
        key = sha256(repr(texts).encode() + _encoder_mark()).hexdigest()
        if not (path := BUILD / "meanings" / f"{key}.npz").exists():
            *rows, weights, echoes = meaning.read(texts)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(draft := path.with_suffix(".draft.npz"), *rows, *map(np.concatenate, (weights, echoes)))
            draft.rename(path)
        with np.load(path) as kept:
            *rows, weights, echoes = kept.values()
        return meaning.Meanings(*rows, [weights], [echoes])

    @cached_property
    def clues(self) -> Clues:
        return Clues(self.sentences, self.meanings)


@cache
def _encoder_mark() -> bytes:
    """It changes whenever the encoder's answers do."""
    *rows, weights, echoes = meaning.read(["The bridge is shut.", "Ferries run instead of it."])
    return b"".join(part.tobytes() for part in (*rows, *weights, *echoes))


def real() -> Iterator[Programme]:
    for publisher, style in REAL_STYLES.items():
        for path in sorted((DATA / "transcripts" / publisher).glob("*.vtt")):
            stories = [Span(float(row["from_s"]), float(row["start_s"])) for row in rows_beside(path)]
            yield Programme(path.stem, publisher, style, "en", load_captions(path), stories)


def rows_beside(captions: Path) -> list[dict[str, str]]:
    lines = captions.with_suffix(".tsv").read_text().splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def practice() -> Iterator[Programme]:
    for path in sorted(Path(__file__).with_name("practice").glob("*.txt")):
        for number, script in enumerate(re.split("^== ", path.read_text(), flags=re.MULTILINE)[1:]):
            yield read_script(f"{path.stem}-{number}", script)


def read_script(name: str, script: str) -> Programme:
    """The format is in practice/README.md. Times are made from the lengths of the sentences."""
    header, *lines = script.strip().splitlines()
    language, style = header.split()
    sentences, stories, stings_s, now_s, ident_s = [], [], set(), 0.5, None
    for line in lines:
        if line == "\u266a":
            stings_s.add(now_s)
            continue
        mark, voice, text = re.fullmatch(r"([*~]?)([A-Z]): (.+)", line).groups()
        if mark == "*":
            stories.append(Span(ident_s or now_s, now_s))
        ident_s = (ident_s or now_s) if mark == "~" else None
        length_s = 0.3 + len(text) / {"zh": 4.5, "ja": 6.5, "ko": 7.5}.get(language, 15)
        sentences.append(Sentence(now_s, now_s + length_s, voice, text))
        now_s += length_s + 0.4
    return Programme(name, "practice", style, language, sentences, stories, frozenset(stings_s))
