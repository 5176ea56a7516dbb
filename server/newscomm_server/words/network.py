"""Run Whisper: samples to what its decoder attends to, and that to tokens with their times."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from newscomm_server.audio.frames import HOP, RATE
from newscomm_server.audio.tape import Floats
from newscomm_server.words.timing import FRAME_S, token_times

type Tensors = dict[str, np.ndarray]
type Piece = tuple[float, float, str]  # The start, end and text of a token, or of those that share a letter.

_FFT, _MEL_FRAMES, _MOST_TOKENS = 400, 3000, 448
# Whisper was trained on 30 s, but hears as well with 2 s of padding, in 15 s or more. In mel frames.
_PADDING, _SHORTEST = 200, 1500
_NO_SPEECH, _GUESSING = 0.6, -1.0  # Whisper's own test, for music that the analysis took for speech.
_LOOPING = 2.4  # Text that compresses this well is Whisper repeating itself.
_LONGEST_PROMPT = 24  # In tokens.
_LONGEST_REPEAT = 6  # In tokens, when repeats are forbidden.


class Encoded(NamedTuple):
    sound: Tensors
    length_s: float
    language: str  # The likeliest.
    certainty: float
    may_be_silent: bool


class Decoded(NamedTuple):
    pieces: list[Piece]
    is_looping: bool


class Network:
    """Each call uses one thread, and several may run at once."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._decoder = _session(folder / "encoder.onnx"), _session(folder / "decoder.onnx")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        filters = json.loads((folder / "preprocessor_config.json").read_text())["mel_filters"]
        self._filters = np.array(filters, np.float32)
        rules = json.loads((folder / "generation_config.json").read_text())
        self.languages = {name.strip("<|>"): token for name, token in rules["lang_to_id"].items()}
        self._start, self._end = rules["decoder_start_token_id"], rules["eos_token_id"]
        self._previously = rules["prev_sot_token_id"]
        self._task = [rules["task_to_id"]["transcribe"], rules["no_timestamps_token_id"]]
        self._no_speech = rules["no_timestamps_token_id"] - 1
        self._never = [token for token in rules["suppress_tokens"] if token < self._end]
        self._never_first = rules["begin_suppress_tokens"]
        self._past = [one.name for one in self._decoder.get_inputs() if one.name.startswith("past")]

    def encode(self, samples: Floats) -> Encoded:
        names = [one.name for one in self._encoder.get_outputs()]
        sound = dict(zip(names, self._encoder.run(None, {"mel": self._mel(samples)}), strict=True))
        (logits,), _ = self._step([self._start], 0, self._begun([sound]))
        chances = np.exp(_log_chances(logits[list(self.languages.values())]))
        may_be_silent = bool(np.exp(_log_chances(logits)[self._no_speech]) > _NO_SPEECH)
        language = list(self.languages)[chances.argmax()]
        return Encoded(sound, len(samples) / RATE, language, float(chances.max()), may_be_silent)

    def _mel(self, samples: Floats) -> Floats:
        padded = np.pad(np.pad(samples, (0, HOP)), _FFT // 2, "reflect")
        frames = sliding_window_view(padded, _FFT)[::HOP][:-1][:_MEL_FRAMES]
        spectra = np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))
        level = np.log10(np.maximum(self._filters @ (spectra.real**2 + spectra.imag**2).T, 1e-10))
        level = np.maximum(level, level.max() - 8) / 4 + 1
        length = min(max(len(frames) + _PADDING, _SHORTEST), _MEL_FRAMES)
        return np.pad(level, ((0, 0), (0, length - len(frames))))[None].astype(np.float32)

    def decode(self, windows: Sequence[Encoded], *, prompt: str = "", repeats: bool = True) -> list[Decoded]:
        """Take the likeliest token each time. The windows go together, to read the weights only once."""
        state = self._begun([window.sound for window in windows])
        before = self.tokenizer.encode(prompt, add_special_tokens=False).ids[-_LONGEST_PROMPT:]
        before = [self._previously, *before] if before else []
        prompts = [[*before, self._start, self.languages[one.language], *self._task] for one in windows]
        *opening, tokens = map(list, zip(*prompts, strict=True))
        for position, column in enumerate(opening):
            self._step(column, position, state)
        going = drafts = [_Draft(window) for window in windows]
        for position in range(len(opening), _MOST_TOKENS):
            logits, attention = self._step(tokens, position, state)
            for draft, choices, heard in zip(going, logits[:, : self._end + 1], attention, strict=True):
                self._extend(draft, choices, heard, repeats)
            if not (rows := [row for row, draft in enumerate(going) if not draft.is_done]):
                break
            if len(rows) < len(going):
                going, state = [going[row] for row in rows], {name: one[rows] for name, one in state.items()}
            tokens = [draft.tokens[-1] for draft in going]
        return [self._finished(draft) for draft in drafts]

    def _begun(self, sounds: Sequence[Tensors]) -> Tensors:
        state = {name: np.concatenate([sound[name] for sound in sounds]) for name in sounds[0]}
        return state | dict.fromkeys(self._past, state["keys_step0"][:, :, :0])

    def _step(self, tokens: list[int], position: int, state: Tensors) -> tuple[Floats, Floats]:
        given = {"tokens": np.array(tokens, np.int64), "position": np.array([position], np.int64)}
        logits, attention, *past = self._decoder.run(None, state | given)
        state.update(zip(self._past, past, strict=True))
        return logits, attention

    def _extend(self, draft: _Draft, logits: Floats, attention: Floats, repeats: bool) -> None:
        tokens = draft.tokens
        logits[self._never if tokens else self._never + self._never_first] = -np.inf
        if not repeats:
            size = _LONGEST_REPEAT - 1
            again = [n for n in range(size, len(tokens)) if tokens[n - size : n] == tokens[-size:]]
            logits[[tokens[n] for n in again]] = -np.inf
        tokens.append(int(logits.argmax()))
        draft.attention.append(attention[:, : max(int(draft.window.length_s / FRAME_S), 1)].copy())
        if draft.window.may_be_silent:
            draft.log_chance += _log_chances(logits)[tokens[-1]]
        draft.is_done = (
            tokens[-1] == self._end
            or len(tokens) > 30 + 15 * draft.window.length_s
            or (len(tokens) % 16 == 0 and self._is_looping(tokens))
        )

    def _is_looping(self, tokens: list[int]) -> bool:
        text = self.tokenizer.decode(tokens).encode()
        return len(text) > _LOOPING * len(zlib.compress(text))

    def _finished(self, draft: _Draft) -> Decoded:
        if draft.log_chance / len(draft.tokens) < _GUESSING:
            return Decoded([], is_looping=False)
        start_s, *ends_s = token_times(np.stack(draft.attention, axis=1))
        stream, pieces = DecodeStream(), []
        for token, end_s in zip(draft.tokens[:-1], ends_s, strict=True):
            if text := stream.step(self.tokenizer, token):
                pieces.append((start_s, end_s, text))
                start_s = end_s
        return Decoded(pieces, self._is_looping(draft.tokens))


class _Draft:
    def __init__(self, window: Encoded) -> None:
        self.window, self.log_chance, self.is_done = window, 0.0, False
        self.tokens: list[int] = []
        self.attention: list[Floats] = []


def _log_chances(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It would keep a plan for every length of text and of batch.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
