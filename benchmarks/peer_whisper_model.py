"""Converts Whisper to CTranslate2's form, in 8 bits. Its own converter would need torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

type Weights = dict[str, np.ndarray]
type Spec = Any  # CTranslate2 has no types.


def convert(published: Path, folder: Path) -> None:
    config, generation = (
        json.loads((published / name).read_bytes()) for name in ("config.json", "generation_config.json")
    )
    sides = ("encoder", "decoder")
    spec = WhisperSpec(
        *(config[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads"))
    )
    weights = load_file(published / "model.safetensors")
    for side in sides:
        _set_whisper_side(getattr(spec, side), weights, f"model.{side}")
    for name in ("conv1", "conv2"):
        _set_linear(getattr(spec.encoder, name), weights, f"model.encoder.{name}")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.register_vocabulary(_vocabulary(published))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        spec.register_file(str(published / name))
    _save(spec, folder)


def _set_whisper_side(spec: Spec, weights: Weights, side: str) -> None:
    spec.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _set_norm(spec.layer_norm, weights, f"{side}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{side}.layers.{number}"
        attentions = {"self_attn": layer.self_attention}
        if side.endswith("decoder"):
            attentions["encoder_attn"] = layer.attention
        for kind, attention in attentions.items():
            _set_attention(attention, weights, *(f"{name}.{kind}.{x}_proj" for x in ("q", "k", "v", "out")))
            _set_norm(attention.layer_norm, weights, f"{name}.{kind}_layer_norm")
        _set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _set_linear(spec: Spec, weights: Weights, *names: str) -> None:
    """Several layers that read the same input become one."""
    matrices = {name: weights[f"{name}.weight"] for name in names}
    spec.weight = np.concatenate(list(matrices.values()))
    spec.bias = np.concatenate(
        [weights.get(f"{name}.bias", np.zeros(len(rows), rows.dtype)) for name, rows in matrices.items()]
    )


def _set_norm(spec: Spec, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _set_attention(spec: Spec, weights: Weights, query: str, key: str, value: str, output: str) -> None:
    is_self_attention = len(spec.linear) == 2
    inputs = [(query, key, value)] if is_self_attention else [(query,), (key, value)]
    for linear, names in zip(spec.linear, [*inputs, (output,)], strict=True):
        _set_linear(linear, weights, *names)


def _vocabulary(published: Path) -> list[str]:
    numbers = Tokenizer.from_file(str(published / "tokenizer.json")).get_vocab()
    return sorted(numbers, key=numbers.__getitem__)


def _save(spec: Spec, folder: Path) -> None:
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
