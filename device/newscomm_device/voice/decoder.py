"""Fit speech to a network of words with pocketsphinx, and say how well it fits."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from newscomm_device.voice.bandwidth import HISS, NARROW_HISS, is_narrow, levelled, narrowing_transform
from newscomm_device.voice.endpoint import Block
from newscomm_device.voice.word_network import END, Arc
from newscomm_shared.errors import NewsCommError

# A word must cost more than a pause, or a drawn-out vowel is heard as two words.
WORD_CHANCE = 1e-4
UNLIKELY = 1e-10
PLAINLY_RIGHT = 40.0  # A cost per frame that other talk never comes near, which saves the second pass.
LEAST_VOICE = 0.5  # The share of the words that must sound like speech at all. A gust of wind fits an "s".
# A word that nobody said is squeezed into as few frames as it can have.
BRISK_PHONE_FRAMES = 6
SQUEEZE_COST = 50.0
# Digits lose their hiss to a narrow microphone, and some of their sounds to accents.
ALSO_SAID = {"three": ["T R IY"], "four": ["F AO"], "six": ["S IH K", "IH K S"]}
_SEARCH = {"silprob": 0.3, "beam": 1e-100, "pbeam": 1e-100, "wbeam": 1e-75, "bestpath": False}
_ANY_SOUNDS = "any sounds"


@dataclass(frozen=True)
class Fit:
    words: list[str]
    misfit: float  # How much worse than free sounds they fit, per 10 ms frame. About 0 if they are right.


class _Piece(NamedTuple):
    word: str
    frames: int
    cost: float


class Decoder:
    def __init__(self) -> None:
        try:
            import pocketsphinx
        except ImportError:
            raise NewsCommError("voice commands need pocketsphinx; run: pip install '.[voice]'") from None
        # Loading all 130,000 words would be slower than loading the model.
        self._dictionary = Path(pocketsphinx.Config()["dict"])
        # Only with every sound scored, by compallsen, can two utterances' scores be compared.
        options = {"lm": None, "dict": None, "loglevel": "FATAL", "compallsen": True, **_SEARCH}
        self._wide = pocketsphinx.Decoder(**options)
        with NamedTemporaryFile("w", prefix="newscomm") as transform:
            print(narrowing_transform(), file=transform, flush=True)
            self._narrow = pocketsphinx.Decoder(mllr=transform.name, topn=8, **options)
        for sphinx in (self._wide, self._narrow):
            sphinx.add_allphone_file(_ANY_SOUNDS, None)

    def add(self, name: str, arcs: list[Arc], own_words: Mapping[str, Iterable[str]]) -> None:
        """Add or replace a network. Its words are in the dictionary, or in `own_words` with their phones."""
        words = {word.rstrip("~") for *_, word in arcs if word}
        new = {word for word in words if not self._wide.lookup_word(word)}
        ways = {**self._look_up(new - own_words.keys()), **own_words}
        end = max(max(arc[:2]) for arc in arcs) + 1
        transitions = [
            (state, end, 1.0)
            if to == END
            else (state, to, WORD_CHANCE * UNLIKELY ** word.count("~"), word.rstrip("~"))
            for state, to, word in arcs
        ]
        for sphinx in (self._wide, self._narrow):
            for word in sorted(new):
                for index, phones in enumerate([*ways[word], *ALSO_SAID.get(word, ())]):
                    sphinx.add_word(f"{word}({index + 1})" if index else word, phones, False)
            sphinx.add_fsg(name, sphinx.create_fsg(name, 0, end, transitions))
            sphinx.activate_search(name)  # The one that was active may just have been freed.

    def fit(self, name: str, speech: Block) -> Fit:
        """The speech comes whole, since its mean spectrum must be known before its first frame is scored."""
        sphinx, hiss = (self._narrow, NARROW_HISS) if is_narrow(levelled(speech)) else (self._wide, HISS)
        speech = levelled(speech, hiss)
        pieces = _decode(sphinx, name, speech)
        if not (spoken := [piece for piece in pieces if piece.word[0].isalpha()]):
            return Fit([], math.inf)
        words = [piece.word.partition("(")[0] for piece in spoken]
        squeezed = sum(
            max(BRISK_PHONE_FRAMES * len(sphinx.lookup_word(piece.word).split()) - piece.frames, 0)
            for piece in spoken
        )
        frames = sum(piece.frames for piece in spoken)
        cost = sum(piece.cost for piece in pieces) + SQUEEZE_COST * squeezed
        if cost < PLAINLY_RIGHT * frames:
            return Fit(words, 0.0)
        # An accent or noise raises every cost, so compare with the best run of any sounds at all.
        sounds = _decode(sphinx, _ANY_SOUNDS, speech)
        if (
            sum(one.frames for one in sounds if one.word.isalpha() and one.word != "SIL")
            < frames * LEAST_VOICE
        ):
            return Fit([], math.inf)
        return Fit(words, (cost - sum(one.cost for one in sounds)) / frames)

    def _look_up(self, words: set[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if words:
            for line in self._dictionary.read_text("utf-8").splitlines():
                word, _, phones = line.partition(" ")
                if (word := word.partition("(")[0]) in words:
                    found.setdefault(word, []).append(phones)
        return found


def _decode(sphinx: Any, search: str, speech: Block) -> list[_Piece]:
    sphinx.activate_search(search)
    sphinx.reinit_feat()  # Forget the last utterance's noise.
    sphinx.start_utt()
    sphinx.process_raw(speech.tobytes(), full_utt=True)
    sphinx.end_utt()
    return [
        _Piece(part.word, part.end_frame - part.start_frame + 1, -math.log(max(part.ascore, 1e-300), 1.0001))
        for part in sphinx.seg() or ()
    ]
