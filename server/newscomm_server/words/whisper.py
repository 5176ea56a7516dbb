"""Transcribe speech with Whisper, through CTranslate2."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens
from threadpoolctl import threadpool_limits

from newscomm_server import models
from newscomm_server.settings import usable_cores
from newscomm_server.words.sound import Sound
from newscomm_server.words.transcript import Word
from newscomm_server.words.windows import Window, windows
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Span

_LOOPING = 2.4  # Text that compresses this well is Whisper repeating itself.
_UNHEARD_S = 1.8  # So much speech in which no word ends was skipped.
_SURE, _SURE_AFTER_S = 0.9, 8.0  # For a window to differ in language from the rest.
_NO_SPEECH, _GUESSING = 0.6, -1.0  # Whisper's own test, for music that the analysis took for speech.
_RETRIES = 2
_RELOAD_S = 10  # A model's threads are fixed when it loads, so it gains more at most this often.


@lru_cache(maxsize=1)
def _model(size: str, threads: int) -> WhisperModel:
    return WhisperModel(str(models.whisper(size)), "cpu", compute_type="int8", cpu_threads=threads)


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
    listener = _Listener(_model(size, using := threads()), sound, language)
    loaded_s = time.monotonic()
    words: list[Word] = []
    with threadpool_limits(1, "blas"):  # Idle numpy threads would spin, and take cores from the model.
        for window in windows(sound, phrases):
            if (allowed := threads()) < using or (
                allowed > using and time.monotonic() > loaded_s + _RELOAD_S
            ):
                listener.model, using, loaded_s = _model(size, allowed), allowed, time.monotonic()
            words += listener.hear(window, _RETRIES)
            progress(window.phrases[-1].end_s / sound.duration_s)
    return words


class _Listener:
    def __init__(self, model: WhisperModel, sound: Sound, language: str | None) -> None:
        if language and language not in model.supported_languages:
            raise NewsCommError(f"Whisper has no language {language!r}; use a code such as en, de or ja")
        self.model, self._sound, self._language = model, sound, language
        self._spoken_s = defaultdict(float, en=1.0)  # A word or two is too little to tell by.

    def hear(self, window: Window, retries: int) -> list[Word]:
        """Whisper sometimes loops, or skips a sentence. It seldom does so again with half as much."""
        words = self._hear_once(window)
        if not _is_looping(words) and not _has_gap(window, words):
            return words
        if retries and len(window.phrases) > 1:
            again = [word for half in window.halves() for word in self.hear(half, retries - 1)]
        else:
            again = self._hear_once(window, beam_size=5, no_repeat_ngram_size=6 * _is_looping(words))
        return again if _is_looping(words) or len(again) > len(words) else words

    def _hear_once(self, window: Window, beam_size: int = 1, **options: int) -> list[Word]:
        features = self.model.feature_extractor(window.samples(self._sound))
        encoded = self.model.encode(pad_or_trim(features))
        language = self._language or self._detect(encoded, window.length_s)
        tokenizer = Tokenizer(self.model.hf_tokenizer, True, "transcribe", language)
        (result,) = self.model.model.generate(
            encoded,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=beam_size,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            max_length=min(448, 60 + int(window.length_s * 30)),
            return_scores=True,
            return_no_speech_prob=True,
            **options,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        if not tokens or (result.no_speech_prob > _NO_SPEECH and result.scores[0] < _GUESSING):
            return []
        (aligned,) = self.model.find_alignment(tokenizer, [tokens], encoded, min(features.shape[-1], 3000))
        return [
            Word(*window.in_recording(start_s, end_s), text, language)
            for start_s, end_s, text in _whole(aligned)
        ]

    def _detect(self, encoded: Any, length_s: float) -> str:
        token, chance = self.model.model.detect_language(encoded)[0][0]
        language: str = token.strip("<|>")
        self._spoken_s[language] += chance**2 * length_s
        if chance > _SURE and length_s > _SURE_AFTER_S:
            return language
        return max(self._spoken_s, key=self._spoken_s.__getitem__)


def _whole(aligned: Sequence[dict[str, Any]]) -> Iterator[tuple[float, float, str]]:
    """Join what the tokenizer parts: punctuation, and the pieces of "don't" or "f***ing"."""
    start_s, end_s, text = 0.0, 0.0, ""
    for piece in aligned:
        is_sound = bool(re.search(r"[\w*]", piece["word"]))
        is_begun = bool(re.search(r"\w", text))
        if is_begun and (piece["word"].startswith(" ") or (is_sound and piece["word"][0] >= "\u0e00")):
            yield start_s, end_s, text
            text, is_begun = "", False
        text += piece["word"]
        if is_sound:
            start_s, end_s = start_s if is_begun else piece["start"], piece["end"]
    if re.search(r"\w", text):
        yield start_s, end_s, text


def _is_looping(words: Sequence[Word]) -> bool:
    return bool(words) and bool(get_compression_ratio("".join(word.text for word in words)) > _LOOPING)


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
