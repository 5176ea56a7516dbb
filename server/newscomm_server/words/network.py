"""Whisper's two networks: the encoder, which takes samples, and one step of the decoder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from newscomm_server.audio.frames import HOP, RATE
from newscomm_server.audio.tape import Floats

type Tensors = dict[str, np.ndarray]  # Each has a row for each window.

_FFT = 400
# In mel frames. Whisper was trained on 30 s, but hears about as well with 2 s of padding, in 15 s or more.
_PADDING, _SHORTEST, _LONGEST = 200, 1500, 3000


class Encoded(NamedTuple):
    sound: Tensors
    length_s: float
    language: str
    certainty: float  # Of the language.
    no_speech: float  # The chance of it.


class Network:
    """Each call uses one thread, and several may run at once."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._decoder = _session(folder / "encoder.onnx"), _session(folder / "decoder.onnx")
        self._past = [one.name for one in self._decoder.get_inputs() if one.name.startswith("past")]
        filters = json.loads((folder / "preprocessor_config.json").read_bytes())["mel_filters"]
        self._filters = np.array(filters, np.float32)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.rules = json.loads((folder / "generation_config.json").read_bytes())
        self.languages = {name.strip("<|>"): token for name, token in self.rules["lang_to_id"].items()}

    def encode(self, samples: Floats) -> Encoded:
        names = [one.name for one in self._encoder.get_outputs()]
        sound = dict(zip(names, self._encoder.run(None, {"mel": self._mel(samples)}), strict=True))
        (logits,), _ = self.step([self.rules["decoder_start_token_id"]], self.first_state([sound]))
        chances = np.exp(log_chances(logits[list(self.languages.values())]))
        language = list(self.languages)[chances.argmax()]
        no_speech = np.exp(log_chances(logits)[self.rules["no_timestamps_token_id"] - 1])
        return Encoded(sound, len(samples) / RATE, language, float(chances.max()), float(no_speech))

    def _mel(self, samples: Floats) -> Floats:
        padded = np.pad(np.pad(samples, (0, HOP)), _FFT // 2, "reflect")
        frames = sliding_window_view(padded, _FFT)[::HOP][:-1][:_LONGEST]
        spectra = np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))
        level = np.log10(np.maximum(self._filters @ (spectra.real**2 + spectra.imag**2).T, 1e-10))
        level = np.maximum(level, level.max() - 8) / 4 + 1
        length = min(max(len(frames) + _PADDING, _SHORTEST), _LONGEST)
        return np.asarray(np.pad(level, ((0, 0), (0, length - len(frames))))[None], np.float32)

    def first_state(self, sounds: Sequence[Tensors]) -> Tensors:
        state = {name: np.concatenate([sound[name] for sound in sounds]) for name in sounds[0]}
        return state | dict.fromkeys(self._past, state["keys_step0"][:, :, :0])

    def step(self, tokens: Sequence[int], state: Tensors) -> tuple[Floats, Floats]:
        """Add a token for each window to the state. Return the logits of the next, and its attention."""
        position = state[self._past[0]].shape[2]
        given = {"tokens": np.array(tokens, np.int64), "position": np.array([position], np.int64)}
        logits, attention, *past = self._decoder.run(None, state | given)
        state.update(zip(self._past, past, strict=True))
        return logits, attention


def log_chances(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It would keep a plan for every length of sound, text and batch.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
