"""Fit speech to a network of words with pocketsphinx, and say how well it fits."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import numpy as np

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
ALSO_SAID = {
    # Digits lose their hiss to a narrow microphone, and some of their sounds to accents.
    "three": ["T R IY"],
    "four": ["F AO"],
    "six": ["S IH K", "IH K S"],
    # Or these are heard as "fourteen" and the like.
    "forty": ["F AO R D IY", "F AO T IY"],
    "seventy": ["S EH V AH N D IY"],
    "ninety": ["N AY N D IY"],
    # The dictionary has one accent, and a word said alone has no others to carry it.
    "pause": ["P AA Z"],
    "stop": ["S T AO P", "S T AA", "TH T AA P", "TH T AA"],  # A cheap microphone leaves little of its "s".
    "part": ["P AA T"],
    "it": ["IH D"],
    "resume": ["R IH Z Y UW M"],
    "louder": ["L AW D AH"],
    "quieter": ["K W AY AH T AH", "K W AY AH D ER"],
}
# The mean spectrum is taken away as the microphone's colour, but one word's mean is mostly its vowel.
# So the mean of fewer frames than this is trusted only in part.
TRUSTED_FRAMES = 200
_SEARCH = {"silprob": 0.3, "beam": 1e-100, "pbeam": 1e-100, "wbeam": 1e-75, "bestpath": False}
_ANY_SOUNDS = "any sounds"


@dataclass(frozen=True)
class Fit:
    words: list[str]
    misfit: float  # How much worse than free sounds they fit, per 10 ms frame. About 0 if they are right.
    worst_misfit: float = 0.0  # The same for the worst word. It is high for one that nobody said.
    phones: int = 0
    cost: float = math.inf


class Speech(NamedTuple):
    """An utterance that is ready to be fitted to any network."""

    samples: bytes
    mean: str  # Its cepstrum, between commas.
    is_narrow: bool


class _Piece(NamedTuple):
    word: str
    frames: int
    cost: float
    phones: int

    @property
    def is_spoken(self) -> bool:
        return self.word[0].isalpha() and self.word != "SIL"

    @property
    def squeezed_cost(self) -> float:
        missing = max(BRISK_PHONE_FRAMES * self.phones - self.frames, 0)
        return self.cost + SQUEEZE_COST * missing * self.is_spoken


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
        # Only a decoder gives the mean, and this one has next to nothing to search.
        self._meter = pocketsphinx.Decoder(lm=None, dict=None, loglevel="FATAL", ds=100)
        self._meter.add_fsg("quiet", self._meter.create_fsg("quiet", 0, 1, [(0, 1, 1.0, "<sil>")]))
        self._meter.activate_search("quiet")

    def learn(self, words: Iterable[str], own_words: Mapping[str, Iterable[str]]) -> None:
        """Each word is in the dictionary, which is slow to read, or in `own_words` with its phones."""
        new = {word for word in words if not self._wide.lookup_word(word)}
        ways = {**self._look_up(new - own_words.keys()), **own_words}
        for sphinx in (self._wide, self._narrow):
            for word in sorted(new):
                for index, phones in enumerate([*ways[word], *ALSO_SAID.get(word, ())]):
                    sphinx.add_word(f"{word}({index + 1})" if index else word, phones, False)

    def add(self, name: str, arcs: list[Arc], own_words: Mapping[str, Iterable[str]]) -> None:
        """Add or replace a network, and learn its words."""
        self.learn({word.rstrip("~") for *_, word in arcs if word}, own_words)
        end = max(max(arc[:2]) for arc in arcs) + 1
        transitions = [
            (state, end, 1.0)
            if to == END
            else (state, to, WORD_CHANCE * UNLIKELY ** word.count("~"), word.rstrip("~"))
            for state, to, word in arcs
        ]
        for sphinx in (self._wide, self._narrow):
            sphinx.add_fsg(name, sphinx.create_fsg(name, 0, end, transitions))
            sphinx.activate_search(name)  # The one that was active may just have been freed.

    def measure(self, speech: Block, *, trust_mean: bool) -> Speech:
        """The speech comes whole, since its mean spectrum must be known before its first frame is scored."""
        narrow = is_narrow(levelled(speech))
        samples = levelled(speech, NARROW_HISS if narrow else HISS).tobytes()
        self._meter.reinit_feat()
        self._meter.start_utt()
        self._meter.process_raw(samples, full_utt=True)
        mean, frames = np.array(self._meter.get_cmn().split(","), float), self._meter.n_frames()
        self._meter.end_utt()
        if not (narrow or trust_mean):
            mean[1:] *= min(frames / TRUSTED_FRAMES, 1)  # The first is the loudness.
        return Speech(samples, ",".join(map(str, mean)), narrow)

    def fit(self, name: str, speech: Speech) -> Fit:
        pieces = self._decode(name, speech)
        if not (spoken := [piece for piece in pieces if piece.is_spoken]):
            return Fit([], math.inf)
        fit = Fit(_words(pieces), 0, 0, sum(one.phones for one in spoken), sum(one.cost for one in pieces))
        frames, cost = sum(one.frames for one in spoken), sum(one.squeezed_cost for one in pieces)
        worst = max(one.squeezed_cost / one.frames for one in spoken)
        if cost < PLAINLY_RIGHT * frames and worst < 2 * PLAINLY_RIGHT:
            return fit
        # An accent or noise raises every cost, so compare with the best run of any sounds at all.
        sounds = self._decode(_ANY_SOUNDS, speech)
        if sum(one.frames for one in sounds if one.is_spoken) < frames * LEAST_VOICE:
            return Fit([], math.inf)
        free = np.diff(
            np.interp(_edges(pieces), _edges(sounds), np.cumsum([0, *(one.cost for one in sounds)]))
        )
        return replace(
            fit,
            misfit=(cost - sum(one.cost for one in sounds)) / frames,
            worst_misfit=max(
                (one.squeezed_cost - float(least)) / one.frames
                for one, least in zip(pieces, free, strict=True)
                if one.is_spoken
            ),
        )

    def rival(self, name: str, speech: Speech, fit: Fit) -> tuple[list[str], float]:
        """Return another network's words for the same speech, and how much less they cost than `fit`."""
        pieces = self._decode(name, speech)
        words = _words(pieces)
        return words, fit.cost - sum(piece.cost for piece in pieces) if words else -math.inf

    def _decode(self, search: str, speech: Speech) -> list[_Piece]:
        sphinx = self._narrow if speech.is_narrow else self._wide
        sphinx.activate_search(search)
        sphinx.reinit_feat()  # Forget the last utterance's noise.
        sphinx.set_cmn(speech.mean)
        sphinx.start_utt()
        sphinx.process_raw(speech.samples)
        sphinx.end_utt()
        return [
            _Piece(
                part.word,
                part.end_frame - part.start_frame + 1,
                -math.log(max(part.ascore, 1e-300), 1.0001),
                len((sphinx.lookup_word(part.word) or "").split()),
            )
            for part in sphinx.seg() or ()
        ]

    def _look_up(self, words: set[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if words:
            for line in self._dictionary.read_text("utf-8").splitlines():
                word, _, phones = line.partition(" ")
                if (word := word.partition("(")[0]) in words:
                    found.setdefault(word, []).append(phones)
        return found


def _words(pieces: list[_Piece]) -> list[str]:
    return [piece.word.partition("(")[0] for piece in pieces if piece.is_spoken]


def _edges(pieces: list[_Piece]) -> list[int]:
    return [0, *accumulate(piece.frames for piece in pieces)]
