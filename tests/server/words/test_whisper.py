"""Transcription, with the real model."""

import re
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from itertools import cycle, pairwise

import numpy as np
import pytest

from newscomm_server.analysis.prepare import analyze_tape
from newscomm_server.words import whisper
from newscomm_server.words.decoding import Decoding
from newscomm_server.words.sound import levelled, on_tape
from newscomm_server.words.timing import FRAME_S, token_times
from newscomm_server.words.windows import phrases_of, windows
from newscomm_shared.errors import NewsCommError
from tests.speech import SCRIPT


@pytest.fixture(scope="module")
def speech(generated):
    """A sound, and the phrases of its first minute."""
    with levelled(generated / "host.flac") as tape:
        yield on_tape(tape), [phrase for phrase in phrases_of(analyze_tape(tape)) if phrase.end_s < 60]


@pytest.fixture(scope="module")
def words(speech):
    return whisper.transcribe(*speech, size="base", threads=lambda: 1)


@pytest.fixture
def first_window(speech):
    """A listener, and what it hears in the first window."""
    window = next(windows(*speech))
    with ThreadPoolExecutor(1) as pool:
        listener = whisper._Listener(whisper._network("base"), speech[0], None, pool, lambda: 1, float)
        yield listener, listener._decode([window], listener._encode([window]))[0]


def plain(text):
    return re.findall(r"\w+", text.lower())


def likeness(one, other):
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def test_the_words_are_those_of_the_script(words):
    heard = plain(whisper._text(words))
    script = plain(" ".join(re.findall(r"(?m)^host: (.*)", SCRIPT.read_text())))
    assert len(heard) > 100
    assert likeness(heard, script[: len(heard)]) > 0.9
    assert {word.language for word in words} == {"en"}
    assert all(one.start_s < other.end_s for one, other in pairwise(words))


def test_threads_that_come_and_go_change_nothing(speech, words):
    shares = []
    again = whisper.transcribe(
        *speech, size="base", threads=cycle([2, 3, 1]).__next__, progress=shares.append
    )
    assert again == words
    assert shares == sorted(shares)
    assert len(shares) > 3  # While it decodes, too.
    assert 0 < shares[0] < shares[-1] <= 1


def test_an_unknown_language_is_refused(speech):
    with pytest.raises(NewsCommError, match="no language 'english'"):
        whisper.transcribe(*speech, size="base", language="english")


def test_skipped_speech_is_heard_again_in_its_place(first_window):
    listener, heard = first_window
    longest = max(heard.window.phrases[1:-1], key=lambda phrase: phrase.end_s - phrase.start_s)
    rest = [word for word in heard.words if heard.window.phrase_of(word) != longest]
    mended = listener._mended(heard._replace(words=rest), retries=1)
    assert len(mended) >= len(heard.words) - 1 > len(rest)
    assert likeness(plain(whisper._text(mended)), plain(whisper._text(heard.words))) > 0.95


def test_lost_punctuation_is_restored(first_window):
    listener, heard = first_window
    bare = [word._replace(text=word.text.rstrip(".,?!").lower()) for word in heard.words]
    assert whisper._text(listener._mended(heard._replace(words=bare), retries=0)).count(". ") >= 2


def test_a_loop_is_heard_again(first_window):
    listener, heard = first_window
    mended = listener._mended(heard._replace(words=heard.words[:2] * 30, is_looping=True), retries=0)
    assert likeness(plain(whisper._text(mended)), plain(whisper._text(heard.words))) > 0.9


def test_a_programme_may_change_language_but_a_doubtful_window_does_not(first_window):
    listener, heard = first_window
    guesses = [("de", 0.99), ("de", 0.99), ("nl", 0.5), ("fr", 0.95)]
    encoded = [heard.encoded._replace(language=language, certainty=chance) for language, chance in guesses]
    assert [listener._choose_language(one) for one in encoded] == ["de", "de", "de", "fr"]


def test_a_letter_of_several_tokens_stays_whole(first_window):
    network, text = whisper._network("base"), "新潟県で大雪。"
    (draft,) = Decoding(network, [first_window[1].encoded]).drafts
    tokens = network.tokenizer.encode(text, add_special_tokens=False).ids
    for token in [*tokens, network.rules["eos_token_id"]]:
        draft.extend(np.float32(np.arange(51865) == token), np.ones((1, 1500), np.float32))
    words = [word for _, _, word in whisper._whole(draft.pieces(), "ja")]
    assert "".join(words) == text
    assert 3 < len(words) < len(tokens)


def test_tokens_start_where_the_attention_moves_on():
    starts = [0, 20, 30, 75]
    token_at = np.searchsorted(starts, np.arange(100), "right") - 1
    attention = np.float32(token_at == np.arange(4)[:, None])[None] + 0.01
    assert token_times(attention) == pytest.approx(np.multiply(starts, FRAME_S), abs=1.5 * FRAME_S)
