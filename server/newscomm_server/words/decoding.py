"""Write down what Whisper has encoded, taking the likeliest token each time."""

import zlib
from collections.abc import Sequence

import numpy as np
from tokenizers.decoders import DecodeStream

from newscomm_server.audio.tape import Floats
from newscomm_server.words.network import Encoded, Network, log_chances
from newscomm_server.words.timing import FRAME_S, token_times

type Piece = tuple[float, float, str]  # The start, end and text of a token, or of those that share a letter.

_NO_SPEECH, _GUESSING = 0.6, -1.0  # Whisper's own test, for music that the analysis took for speech.
_LOOPING = 2.4  # Text that compresses this well is Whisper repeating itself.
_LONGEST_PROMPT, _LONGEST_REPEAT, _STRETCH = 24, 5, 32  # In tokens.


class Draft:
    """The text of one window."""

    def __init__(self, network: Network, window: Encoded, room: int, *, repeats: bool) -> None:
        self._tokenizer, self._rules = network.tokenizer, network.rules
        self._window, self._repeats = window, repeats
        self._room = min(room, 30 + int(15 * window.length_s))
        self._attention: list[Floats] = []
        self._log_chance = 0.0
        self.tokens: list[int] = []
        self.is_done = False

    def extend(self, logits: Floats, attention: Floats) -> None:
        tokens, end = self.tokens, self._rules["eos_token_id"]
        logits[self._forbidden()] = -np.inf
        tokens.append(int(logits[: end + 1].argmax()))  # The rest are not text.
        self._attention.append(attention[:, : max(int(self._window.length_s / FRAME_S), 1)].copy())
        if self._window.no_speech > _NO_SPEECH:
            self._log_chance += log_chances(logits)[tokens[-1]]
        is_stuck = len(tokens) % _STRETCH == 0 and self.is_looping()
        self.is_done = tokens[-1] == end or len(tokens) >= self._room or is_stuck

    def _forbidden(self) -> list[int]:
        tokens, size = self.tokens, _LONGEST_REPEAT
        forbidden: list[int] = self._rules["suppress_tokens"]
        if not tokens:
            return [*forbidden, *self._rules["begin_suppress_tokens"]]
        if self._repeats:
            return forbidden
        return forbidden + [
            tokens[n] for n in range(size, len(tokens)) if tokens[n - size : n] == tokens[-size:]
        ]

    def _is_made_up(self) -> bool:
        return self._log_chance / len(self.tokens) < _GUESSING

    def is_looping(self) -> bool:
        text = self._tokenizer.decode(self.tokens).encode()
        return len(text) > _LOOPING * len(zlib.compress(text)) and not self._is_made_up()

    def pieces(self) -> list[Piece]:
        if self._is_made_up():
            return []
        start_s, *ends_s = token_times(np.stack(self._attention, axis=1))
        stream, pieces = DecodeStream(), []
        for token, end_s in zip(self.tokens[:-1], ends_s, strict=True):
            if text := stream.step(self._tokenizer, token):
                pieces.append((start_s, end_s, text))
                start_s = end_s
        return pieces


class Decoding:
    """Several windows go together, so that the weights are read once for all of them."""

    def __init__(
        self, network: Network, windows: Sequence[Encoded], *, prompt: str = "", repeats: bool = True
    ) -> None:
        rules = network.rules
        before = network.tokenizer.encode(prompt, add_special_tokens=False).ids[-_LONGEST_PROMPT:]
        start = [*([rules["prev_sot_token_id"], *before] if before else []), rules["decoder_start_token_id"]]
        task = [rules["task_to_id"]["transcribe"], rules["no_timestamps_token_id"]]
        openings = [[*start, network.languages[window.language], *task] for window in windows]
        room = rules["max_length"] - len(openings[0])
        self.drafts = [Draft(network, window, room, repeats=repeats) for window in windows]
        self.unfinished = list(self.drafts)
        self._network, self._state = network, network.first_state([window.sound for window in windows])
        self._waiting: list[Sequence[int]] = list(zip(*openings, strict=True))

    def advance(self) -> None:
        """Write some more, for about a second."""
        for _ in range(_STRETCH):
            logits, attention = self._network.step(self._waiting.pop(0), self._state)
            if self._waiting:
                continue
            for draft, choices, attended in zip(self.unfinished, logits, attention, strict=True):
                draft.extend(choices, attended)
            for row in reversed(range(len(self.unfinished))):
                if self.unfinished[row].is_done:
                    self._drop(row)
            if not self.unfinished:
                return
            self._waiting.append([draft.tokens[-1] for draft in self.unfinished])

    def _drop(self, row: int) -> None:
        """The last row takes its place, which spares copying the others."""
        self.unfinished[row] = self.unfinished[-1]
        self.unfinished.pop()
        for name, rows in self._state.items():
            rows[row] = rows[-1]
            self._state[name] = rows[:-1]
