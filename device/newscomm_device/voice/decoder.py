"""Fit speech to a grammar with pocketsphinx, and say how well it fits."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from newscomm_device.voice.endpoint import Block
from newscomm_device.voice.network import END, Arc
from newscomm_shared.errors import NewsCommError

UNLIKELY = 1e-4
TUNING = dict(bestpath=False, compallsen=True)


@dataclass(frozen=True)
class Fit:
    words: list[str]
    misfit: float
    segs: list


class Decoder:
    def __init__(self) -> None:
        try:
            import pocketsphinx
        except ImportError:
            raise NewsCommError("voice commands need pocketsphinx; run: pip install '.[voice]'") from None
        # Loading all 130,000 words would take longer than loading the model.
        self._dictionary = Path(pocketsphinx.Config()["dict"])
        self._sphinx = pocketsphinx.Decoder(lm=None, dict=None, loglevel="FATAL", **TUNING)

    def look_up(self, words: set[str]) -> dict[str, list[str]]:
        """Return the ways to say those of the words that are in the dictionary."""
        found: dict[str, list[str]] = {}
        if words:
            pattern = rf"\n({'|'.join(map(re.escape, words))})(?:\(\d\))? (.*)"
            for word, phones in re.findall(pattern, self._dictionary.read_text("utf-8")):
                found.setdefault(word, []).append(phones)
        return found

    def add(self, name: str, arcs: list[Arc], names: dict[str, tuple[str, ...]]) -> None:
        words = {word.rstrip("~") for *_, word in arcs if word}
        new = {word for word in words if not self._sphinx.lookup_word(word)}
        for word, ways in {**self.look_up(new - names.keys()), **names}.items():
            for index, phones in enumerate(ways if word in new else ()):
                self._sphinx.add_word(f"{word}({index + 1})" if index else word, phones, False)
        end = max(max(arc[:2]) for arc in arcs) + 1
        transitions = [
            (state, end, 1.0)
            if to == END
            else (state, to, UNLIKELY if "~" in word else 1.0, word.rstrip("~"))
            for state, to, word in arcs
        ]
        self._sphinx.add_fsg(name, self._sphinx.create_fsg(name, 0, end, transitions))

    def fit(self, name: str, speech: Block) -> Fit:
        sphinx = self._sphinx
        sphinx.activate_search(name)
        sphinx.start_stream()
        sphinx.start_utt()
        sphinx.process_raw(prepared(speech).tobytes(), full_utt=True)
        sphinx.end_utt()
        segs = [
            (s.word, s.end_frame - s.start_frame + 1, -math.log(max(s.ascore, 1e-300)) / math.log(1.0001))
            for s in sphinx.seg() or ()
            if s.word != "(NULL)"
        ]
        words = sphinx.hyp().hypstr.split() if sphinx.hyp() else []
        frames = sum(n for w, n, _ in segs if w[0] not in "<[")
        return Fit(words, sum(c for *_, c in segs) / frames if words else math.inf, segs)


def prepared(speech: Block) -> Block:
    samples = speech * (8000 / max(np.abs(speech.astype(float)).max(), 1))
    return (samples + np.random.default_rng(0).normal(0, 4, len(samples))).astype(np.int16)
