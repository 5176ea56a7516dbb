"""Transcribe speech with Whisper."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import batched, pairwise
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from newscomm_server import models
from newscomm_server.settings import usable_cores
from newscomm_server.words.decoding import Decoding, Piece
from newscomm_server.words.network import Encoded, Network
from newscomm_server.words.sound import Sound
from newscomm_server.words.stops import has_stop
from newscomm_server.words.transcript import Word
from newscomm_server.words.windows import Window, windows
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Span

_BATCH = 12  # Windows. More would save little, and each takes memory.
_UNHEARD_S = 1.8  # So much speech in which no word ends was skipped.
_SURE, _SURE_AFTER_S = 0.9, 8.0  # For a window to differ in language from the rest.
_RETRIES = 2
_FEWEST_SKIPPED = 3  # Fewer new words than this are likelier to be made up, from music.
_LONGEST_SENTENCE = 45  # So many words with no stop among them have lost their punctuation.
_UNSPACED = {"zh", "yue", "ja", "th", "lo", "my"}


@lru_cache(maxsize=1)
def _network(size: str) -> Network:
    return Network(models.whisper(size))


def transcribe(
    sound: Sound,
    phrases: Sequence[Span],
    *,
    size: str,
    language: str | None = None,
    threads: Callable[[], int] = usable_cores,
    progress: Callable[[float], object] = lambda share: None,
) -> list[Word]:
    """Return the words of the phrases, in the language that they are found to be in, unless one is given.

    `threads` is asked again after each report of progress.
    """
    if not phrases:
        return []
    network = _network(size)
    if language and language not in network.languages:
        raise NewsCommError(f"Whisper has no language {language!r}; use a code such as en, de or ja")
    # Idle numpy threads would spin, and take cores from the model.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(_BATCH) as pool:
        listener = _Listener(network, sound, language, pool, threads, progress)
        batches = batched(windows(sound, phrases), _BATCH, strict=False)
        return [word for batch in batches for word in listener.hear(batch, _RETRIES)]


class _Heard(NamedTuple):
    window: Window
    encoded: Encoded
    words: list[Word]
    is_looping: bool


class _Listener:
    def __init__(
        self,
        network: Network,
        sound: Sound,
        language: str | None,
        pool: ThreadPoolExecutor,
        threads: Callable[[], int],
        progress: Callable[[float], object],
    ) -> None:
        self._network, self._sound, self._language = network, sound, language
        self._pool, self._threads, self._progress = pool, threads, progress
        self._spoken_s = defaultdict(float, en=1.0)  # A word or two is too little to tell by.
        self._punctuated = {"en": "Well, here it is. Thank you."}  # The latest such text in each language.
        self._reached_s = 0.0

    def hear(self, batch: Sequence[Window], retries: int) -> list[Word]:
        encoded = self._encode(batch)
        heard = self._decode(batch, [one._replace(language=self._choose_language(one)) for one in encoded])
        for one in heard:
            if not one.is_looping and _is_punctuated(one.words):
                self._punctuated[one.encoded.language] = _text(one.words)
        return [word for one in heard for word in self._mended(one, retries)]

    def _mended(self, heard: _Heard, retries: int) -> list[Word]:
        """Whisper sometimes loops, or skips a sentence. It seldom does so again when it is given less."""
        window = heard.window
        may_part = retries and len(window.phrases) > 1
        if heard.is_looping and may_part:
            return self.hear(window.halves(), retries - 1)
        if heard.is_looping:
            return self._decode([window], [heard.encoded], repeats=False)[0].words
        words = self._with_stops(heard)
        if not may_part or not (skipped := _skipped(window, words)):
            return words
        parts = window.halves() if skipped == window.phrases else [window.only(skipped)]
        kept = [word for word in words if window.phrase_of(word) not in skipped]
        again = sorted(kept + self.hear(parts, retries=0), key=window.phrase_of)
        return again if len(again) >= len(words) + _FEWEST_SKIPPED else words

    def _with_stops(self, heard: _Heard) -> list[Word]:
        """Whisper sometimes writes no punctuation, but it keeps to the style of a prompt."""
        prompt = self._punctuated.get(heard.encoded.language)
        if not prompt or len(heard.words) < _LONGEST_SENTENCE or _is_punctuated(heard.words):
            return heard.words
        (again,) = self._decode([heard.window], [heard.encoded], prompt=prompt)
        is_whole = not again.is_looping and len(again.words) > 0.9 * len(heard.words)
        return again.words if is_whole and _is_punctuated(again.words) else heard.words

    def _encode(self, batch: Sequence[Window]) -> list[Encoded]:
        encoded: list[Encoded] = []
        while some := batch[len(encoded) :][: self._threads()]:
            encoded += self._pool.map(self._network.encode, [window.samples(self._sound) for window in some])
            self._report(some[-1])
        return encoded

    def _decode(
        self, batch: Sequence[Window], encoded: list[Encoded], *, prompt: str = "", repeats: bool = True
    ) -> list[_Heard]:
        shares = batched(encoded, math.ceil(len(batch) / self._threads()), strict=False)
        decodings = [Decoding(self._network, share, prompt=prompt, repeats=repeats) for share in shares]
        while some := [one for one in decodings if one.unfinished][: self._threads()]:
            list(self._pool.map(Decoding.advance, some))
            self._report(batch[-1])
        drafts = [draft for decoding in decodings for draft in decoding.drafts]
        heard = []
        for window, one, draft in zip(batch, encoded, drafts, strict=True):
            whole = _whole(draft.pieces(), one.language)
            words = [Word(*window.in_recording(a, b), text, one.language) for a, b, text in whole]
            heard.append(_Heard(window, one, words, draft.is_looping()))
        return heard

    def _report(self, window: Window) -> None:
        self._reached_s = max(self._reached_s, window.phrases[-1].end_s)
        self._progress(self._reached_s / self._sound.duration_s)

    def _choose_language(self, encoded: Encoded) -> str:
        if self._language:
            return self._language
        self._spoken_s[encoded.language] += encoded.certainty**2 * encoded.length_s
        if encoded.certainty > _SURE and encoded.length_s > _SURE_AFTER_S:
            return encoded.language
        return max(self._spoken_s, key=self._spoken_s.__getitem__)


def _whole(pieces: Sequence[Piece], language: str) -> Iterator[Piece]:
    """Join tokens into words, with their punctuation. Without spaces to go by, each token is a word."""
    start_s, end_s, text = 0.0, 0.0, ""
    for from_s, to_s, piece in pieces:
        is_sound = bool(re.search(r"[\w*]", piece))
        is_begun = bool(re.search(r"\w", text))
        is_apart = language in _UNSPACED and is_sound and piece[0] >= "\u0e00"
        if is_begun and (piece.startswith(" ") or is_apart):
            yield start_s, end_s, text
            text, is_begun = "", False
        text += piece
        if is_sound:
            start_s, end_s = start_s if is_begun else from_s, to_s
    if re.search(r"\w", text):
        yield start_s, end_s, text


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _is_punctuated(words: Sequence[Word]) -> bool:
    return any(has_stop(word.text) for word in words[:-1])  # A stop at the very end parts nothing.


def _skipped(window: Window, words: Sequence[Word]) -> list[Span]:
    """Return the phrases that hold part of a long stretch of speech in which no word ends."""
    skipped: set[Span] = set()
    for from_s, to_s in pairwise([0, *(word.end_s for word in words), math.inf]):
        unheard_s = {one: min(one.end_s, to_s) - max(one.start_s, from_s) for one in window.phrases}
        if sum(max(length_s, 0) for length_s in unheard_s.values()) > _UNHEARD_S:
            skipped |= {phrase for phrase, length_s in unheard_s.items() if length_s > 0.3}
    return sorted(skipped)
