"""What the sentence encoder makes of each sentence, in any language."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from newscomm_server import models
from newscomm_server.analysis import networks
from newscomm_server.audio.frames import unit

REACH = 8  # Words are matched with those of this many sentences either way.
_LONGEST = 1000  # Characters. The tokenizer keeps only 128 tokens.


class Meanings(NamedTuple):
    """Each has a row for each sentence."""

    topics: np.ndarray  # Unit vectors: what it is about.
    manners: np.ndarray  # From a middle layer, which still knows a lead from a sign-off.
    openings: np.ndarray  # The same, of its first words.
    lengths: np.ndarray  # In tokens.
    weights: Sequence[np.ndarray]  # How much each token tells.
    echoes: Sequence[np.ndarray]  # For each token, its best match in each sentence from -REACH to REACH.


def read(texts: Sequence[str], progress: Callable[[float], object] = lambda share: None) -> Meanings:
    """One sentence at a time needs no padding, and gives an answer that does not depend on the others."""
    rows, weights, echoes = [], [], []
    recent: deque[np.ndarray] = deque(maxlen=REACH)
    for index, text in enumerate(texts):
        progress(index / len(texts))
        tokens, middle, last = _encoded(text)
        rows.append((last.mean(axis=0), middle.mean(axis=0), middle[1:4].mean(axis=0), len(tokens) - 2))
        # The vocabulary is in order of frequency, so a high number is a rare word.
        weights.append((np.log1p(tokens[1:-1]) - 6).clip(0, 4))
        states = unit(last[1:-1])
        echoes.append(np.zeros((len(states), 2 * REACH + 1), np.float32))
        for back, earlier in enumerate(reversed(recent), 1):
            matches = states @ earlier.T
            echoes[index][:, REACH - back] = matches.max(axis=1, initial=0) ** 2
            echoes[index - back][:, REACH + back] = matches.max(axis=0, initial=0) ** 2
        recent.append(states)
    topics, manners, openings, lengths = map(np.array, zip(*rows, strict=True))
    return Meanings(unit(topics), manners, openings, lengths, weights, echoes)


def token_states(text: str) -> np.ndarray:
    """Return a row for each token, with the marks at either end. Their mean is what the text is about."""
    return _encoded(text)[2]


def _encoded(text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    tokens = np.array(_tokenizer().encode(text[:_LONGEST]).ids)
    feed = {"tokens": tokens[None], "places": np.arange(len(tokens))[None]}
    (middle,), (last,) = networks.session(_encoder).run(None, feed)
    return tokens, middle, last


@cache
def _folder() -> Path:
    return models.sentence_encoder()


def _encoder() -> Path:
    return _folder() / "encoder.onnx"


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(_folder() / "tokenizer.json"))
