"""Fit speech to a network of words with pocketsphinx, and say how well it fits."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import numpy as np

from newscomm_device.voice import small_talk
from newscomm_device.voice.bandwidth import HISS, NARROW_HISS, is_narrow, levelled, narrowing_transform
from newscomm_device.voice.endpoint import Block
from newscomm_device.voice.grammar import fixed_words
from newscomm_device.voice.word_network import END, Arc
from newscomm_shared.errors import NewsCommError

# A word must cost more than a pause, or a drawn-out vowel is heard as two words.
WORD_CHANCE = 1e-4
UNLIKELY = 1e-10
# Talk can be made to fit any sound by stringing odd words together. So it must beat a command by more,
# the less it reads like English: by its language cost times a weight, less what a command would cost.
LANGUAGE_WEIGHT, COMMAND_COST = 1.7, 1090.0
MOST_ALLOWED = 20.0  # A frame. Talk in words that are not on the list reads oddly too.
TIE, TIE_A_WORD = 120.0, 50.0  # The two searches differ by this much even when they hear the same.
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
LOUDNESS_BIAS = 5.0  # Noise fills the pauses, which lifts the mean and makes the voice seem faint.
_ONE_PASS = {"silprob": 0.3, "bestpath": False, "fwdflat": False, "pl_window": 0}
_TALK_SEARCH = {"beam": 1e-48, "pbeam": 1e-48, "wbeam": 1e-28, "maxhmmpf": 2000, "maxwpf": 8}
_NETWORK_SEARCH = {"beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60}
_TALK = "talk"


class Speech(NamedTuple):
    """An utterance that is ready to be fitted to any network."""

    samples: bytes
    mean: str  # Its cepstrum, between commas.
    is_narrow: bool


class _Piece(NamedTuple):
    word: str
    frames: int
    phones: int
    cost: float
    language_cost: float

    @property
    def is_spoken(self) -> bool:
        return self.word[0].isalpha() and self.word != "SIL"

    @property
    def squeezed_cost(self) -> float:
        missing = max(BRISK_PHONE_FRAMES * self.phones - self.frames, 0)
        return self.cost + SQUEEZE_COST * missing * self.is_spoken


class Fit:
    def __init__(self, pieces: list[_Piece]) -> None:
        spoken = [piece for piece in pieces if piece.is_spoken]
        self.pieces, self.words = pieces, [piece.word.partition("(")[0] for piece in spoken]
        self.cost = sum(piece.cost for piece in pieces)
        self.spoken_frames = sum(piece.frames for piece in spoken)
        self.edges = [0, *accumulate(piece.frames for piece in pieces)]
        # The words' cost per frame, over that of each frame's best sound.
        self.strain = sum(piece.squeezed_cost for piece in spoken) / max(self.spoken_frames, 1)


class Decoder:
    def __init__(self) -> None:
        try:
            import pocketsphinx
        except ImportError:
            raise NewsCommError("voice commands need pocketsphinx; run: pip install '.[voice]'") from None
        # Loading all 130,000 words would be slower than loading the model.
        self._dictionary = Path(pocketsphinx.Config()["dict"])
        # Only with every sound scored, by compallsen, can two utterances' scores be compared.
        options = {
            "lm": None,
            "dict": None,
            "loglevel": "FATAL",
            "compallsen": True,
            **_ONE_PASS,
            **_TALK_SEARCH,
        }
        self._wide = pocketsphinx.Decoder(**options)
        with NamedTemporaryFile("w", prefix="newscomm") as transform:
            print(narrowing_transform(), file=transform, flush=True)
            self._narrow = pocketsphinx.Decoder(mllr=transform.name, topn=8, **options)
        self.learn({*small_talk.WORDS, *fixed_words()}, {})
        english = pocketsphinx.NGramModel(self._wide.config, self._wide.logmath, pocketsphinx.Config()["lm"])
        for sphinx in (self._wide, self._narrow):
            sphinx.add_lm(_TALK, english)
            for option, value in _NETWORK_SEARCH.items():  # A search keeps those that it was added with.
                sphinx.config[option] = value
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
        narrow = is_narrow(speech)
        samples = levelled(speech, NARROW_HISS if narrow else HISS).tobytes()
        self._meter.reinit_feat()
        self._meter.start_utt()
        self._meter.process_raw(samples, full_utt=True)
        mean, frames = np.array(self._meter.get_cmn().split(","), float), self._meter.n_frames()
        self._meter.end_utt()
        if not (narrow or trust_mean):
            mean[0] -= LOUDNESS_BIAS
            mean[1:] *= min(frames / TRUSTED_FRAMES, 1)
        return Speech(samples, ",".join(map(str, mean)), narrow)

    def misfits(self, fit: Fit, speech: Speech) -> tuple[float, float]:
        """Return how much better everyday talk fits, per 10 ms frame: in all, and at the fit's worst word.

        The first is over 0 if talk is likelier. The second is high for a word that nobody said.
        """
        talk = self.fit(_TALK, speech)
        if not (fit.words and talk.words):  # A gust of wind fits an "s", but no word.
            return math.inf, math.inf
        oddness = LANGUAGE_WEIGHT * sum(piece.language_cost for piece in talk.pieces)
        allowed = min(oddness - COMMAND_COST, MOST_ALLOWED * fit.spoken_frames)
        allowed = max(allowed, TIE + TIE_A_WORD * len(fit.words))
        so_far = np.interp(fit.edges, talk.edges, np.cumsum([0, *(piece.cost for piece in talk.pieces)]))
        pairs = zip(fit.pieces, np.diff(so_far), strict=True)
        worst = max((one.squeezed_cost - float(cost)) / one.frames for one, cost in pairs if one.is_spoken)
        return (fit.cost - talk.cost - allowed) / fit.spoken_frames, worst

    def fit(self, name: str, speech: Speech) -> Fit:
        sphinx = self._narrow if speech.is_narrow else self._wide
        sphinx.activate_search(name)
        sphinx.reinit_feat()  # Forget the last utterance's noise.
        sphinx.set_cmn(speech.mean)
        sphinx.start_utt()
        sphinx.process_raw(speech.samples)
        sphinx.end_utt()
        pieces = []
        for part in sphinx.seg() or ():
            costs = (-math.log(max(score, 1e-300), 1.0001) for score in (part.ascore, part.lscore))
            phones = len((sphinx.lookup_word(part.word) or "").split())
            pieces.append(_Piece(part.word, part.end_frame - part.start_frame + 1, phones, *costs))
        return Fit(pieces)

    def _look_up(self, words: set[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if words:
            for line in self._dictionary.read_text("utf-8").splitlines():
                word, _, phones = line.partition(" ")
                if (word := word.partition("(")[0]) in words:
                    found.setdefault(word, []).append(phones)
        return found
