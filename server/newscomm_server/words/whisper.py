"""Transcribe speech with Whisper."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import batched, chain
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from newscomm_server import models
from newscomm_server.settings import usable_cores
from newscomm_server.words.network import Decoded, Encoded, Network
from newscomm_server.words.sound import Sound
from newscomm_server.words.transcript import Word
from newscomm_server.words.windows import Window, windows
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Span

_BATCH = 12  # Windows. More would save little, and hold back the next report of progress.
_UNHEARD_S = 1.8  # So much speech in which no word ends was skipped.
_SURE, _SURE_AFTER_S = 0.9, 8.0  # For a window to differ in language from the rest.
_RETRIES = 2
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
        return [word for batch in batches for heard in listener.hear(batch, _RETRIES) for word in heard.words]


class _Heard(NamedTuple):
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
        self._reached_s = 0.0

    def hear(self, batch: Sequence[Window], retries: int) -> list[_Heard]:
        """Whisper sometimes loops, or skips a sentence. It seldom does so again with half as much."""
        encoded = self._encode(batch)
        languages = [self._language or self._detect(one) for one in encoded]
        heard = self._decode(batch, encoded, languages)
        for n, (window, first) in enumerate(zip(batch, heard, strict=True)):
            if not first.is_looping and not _has_gap(window, first.words):
                continue
            if retries and len(window.phrases) > 1:
                one, other = self.hear(window.halves(), retries - 1)
                again = _Heard(one.words + other.words, one.is_looping or other.is_looping)
            elif first.is_looping:
                (again,) = self._decode([window], [encoded[n]], [languages[n]], repeats=False)
            else:
                continue
            if first.is_looping or len(again.words) > len(first.words):
                heard[n] = again
        return heard

    def _encode(self, batch: Sequence[Window]) -> list[Encoded]:
        encoded: list[Encoded] = []
        while some := batch[len(encoded) :][: self._threads()]:
            encoded += self._pool.map(self._network.encode, [window.samples(self._sound) for window in some])
            self._report(some[-1])
        return encoded

    def _decode(
        self, batch: Sequence[Window], encoded: list[Encoded], languages: list[str], *, repeats: bool = True
    ) -> list[_Heard]:
        def decode(start: int) -> list[Decoded]:
            part = slice(start, start + share)
            return self._network.decode(encoded[part], languages[part], repeats=repeats)

        share = -(-len(batch) // self._threads())
        decoded = list(chain.from_iterable(self._pool.map(decode, range(0, len(batch), share))))
        self._report(batch[-1])
        return [
            _Heard(
                [Word(*window.in_recording(a, b), text, language) for a, b, text in _whole(one, language)],
                one.is_looping,
            )
            for window, one, language in zip(batch, decoded, languages, strict=True)
        ]

    def _report(self, window: Window) -> None:
        self._reached_s = max(self._reached_s, window.phrases[-1].end_s)
        self._progress(self._reached_s / self._sound.duration_s)

    def _detect(self, encoded: Encoded) -> str:
        self._spoken_s[encoded.language] += encoded.certainty**2 * encoded.length_s
        if encoded.certainty > _SURE and encoded.length_s > _SURE_AFTER_S:
            return encoded.language
        return max(self._spoken_s, key=self._spoken_s.__getitem__)


def _whole(decoded: Decoded, language: str) -> Iterator[tuple[float, float, str]]:
    """Join tokens into words, with their punctuation. Without spaces to go by, each token is a word."""
    start_s, end_s, text = 0.0, 0.0, ""
    for from_s, to_s, piece in decoded.pieces:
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


def _has_gap(window: Window, words: Sequence[Word]) -> bool:
    unheard_s = 0.0
    for start_s, end_s in window.phrases:
        for word in words:
            if start_s < word.end_s <= end_s + 0.01:
                if unheard_s + word.end_s - start_s > _UNHEARD_S:
                    return True
                unheard_s, start_s = 0, word.end_s
        unheard_s += end_s - start_s
    return unheard_s > _UNHEARD_S
