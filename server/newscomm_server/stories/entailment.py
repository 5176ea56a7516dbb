"""Whether one English text follows from another, by a model trained to say so."""

from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from newscomm_server import models
from newscomm_server.analysis import networks

_MOST_TOKENS = 512


def follows(claim: str, known: str) -> float:
    """Return the chance that the claim is true if what is known is. It is 0 if they are too long to read."""
    tokens = np.array(_tokenizer().encode(known, claim).ids)
    return float(networks.run(_judge, tokens=tokens)[0, 1]) if len(tokens) <= _MOST_TOKENS else 0


def is_everyday(word: str) -> bool:
    """Say whether the model has the word whole in small letters, as it has few names."""
    return _is_whole(word.lower())


def is_known(word: str) -> bool:
    """Say whether it is an everyday word or a well-known name."""
    return _is_whole(word.lower()) or _is_whole(word.title())


def _is_whole(word: str) -> bool:
    return len(_tokenizer().encode(word, add_special_tokens=False)) == 1


@cache
def _folder() -> Path:
    return models.entailment()


def _judge() -> Path:
    return _folder() / "judge.onnx"


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(_folder() / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
