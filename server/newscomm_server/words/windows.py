"""What Whisper is given: only the speech, packed into its 30 s windows and cut at pauses."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate

import numpy as np

from newscomm_server.audio.frames import RATE
from newscomm_server.words.sound import Sound
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Span, Structure, holding_the_floor, join_spans

_WINDOW_S, _LONGEST_PHRASE_S = 28.0, 20.0
_MARGIN_S = 0.25  # Of the pause on each side of a phrase.


def phrases_of(structure: Structure) -> list[Span]:
    """Return the stretches of speech: the time from the first turn to the last, less the pauses."""
    if not (turns := holding_the_floor(structure.turns)):
        return []
    edges_s = [turns[0].start_s, *(edge for pause in structure.pauses for edge in pause), turns[-1].end_s]
    return [Span(a, b) for a, b in zip(edges_s[::2], edges_s[1::2], strict=True) if b > a]


def with_margins(sound: Sound, phrases: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Yield each phrase, cut if it is very long, and the piece of sound to play for it."""
    short = [part for phrase in phrases for part in _cut(sound, phrase)]
    for index, (start_s, end_s) in enumerate(short):
        earliest_s = (short[index - 1].end_s + start_s) / 2 if index else 0
        latest_s = (end_s + short[index + 1].start_s) / 2 if index + 1 < len(short) else sound.duration_s
        yield short[index], Span(max(start_s - _MARGIN_S, earliest_s), min(end_s + _MARGIN_S, latest_s))


def _cut(sound: Sound, phrase: Span) -> Iterator[Span]:
    start_s, end_s = phrase
    while end_s - start_s > _LONGEST_PHRASE_S:
        from_s = start_s + _LONGEST_PHRASE_S / 2
        power = (sound.read(from_s, from_s + 8.1)[: 8 * RATE].reshape(100, -1) ** 2).sum(axis=1)
        quietest_s = from_s + (int(power.argmin()) + 0.5) * 0.08
        yield Span(start_s, quietest_s)
        start_s = quietest_s
    yield Span(start_s, end_s)


class Window:
    def __init__(self, parts: Sequence[tuple[Span, Span]]) -> None:
        self._parts = parts
        self.phrases = [phrase for phrase, _ in parts]
        self._offsets_s = [0, *accumulate(b - a for _, (a, b) in parts)]
        self.length_s = self._offsets_s[-1]

    def samples(self, sound: Sound) -> np.ndarray:
        # One read for each run of pieces, as seeking in Opus is slow.
        runs = join_spans(piece for _, piece in self._parts)
        return np.concatenate([sound.read(*run) for run in runs])

    def halves(self) -> tuple[Window, Window]:
        middle = min(max(bisect_left(self._offsets_s, self.length_s / 2), 1), len(self._parts) - 1)
        return Window(self._parts[:middle]), Window(self._parts[middle:])

    def only(self, phrases: Container[Span]) -> Window:
        return Window([part for part in self._parts if part[0] in phrases])

    def phrase_of(self, word: Word) -> Span:
        return max(self.phrases, key=lambda one: min(one.end_s, word.end_s) - max(one.start_s, word.start_s))

    def in_recording(self, start_s: float, end_s: float) -> Span:
        """Place a word. Whisper counts a pause as part of a word, so it goes to the phrase it has most of."""
        placed = []
        for (phrase, piece), offset_s in zip(self._parts, self._offsets_s, strict=False):
            shift_s = piece.start_s - offset_s
            placed.append(
                (max(start_s + shift_s, phrase.start_s), min(end_s + shift_s, phrase.end_s), phrase)
            )
        first_s, last_s, phrase = max(placed, key=lambda one: one[1] - one[0])
        if last_s - first_s < 0.05:  # It was put in a pause, or given no time.
            first_s = max(min(first_s, phrase.end_s - 0.2), phrase.start_s)
            last_s = min(first_s + 0.2, phrase.end_s)
        return Span(round(float(first_s), 2), round(float(last_s), 2))


def windows(sound: Sound, phrases: Sequence[Span]) -> Iterator[Window]:
    parts: list[tuple[Span, Span]] = []
    for part in with_margins(sound, phrases):
        if Window([*parts, part]).length_s > _WINDOW_S:
            # End at the longest of the last pauses, which is likeliest to end a sentence.
            both = [*parts, part]
            late = [n for n in range(1, len(both)) if Window(both[:n]).length_s > 0.75 * _WINDOW_S]
            fitting = [n for n in late if Window(both[n:]).length_s <= _WINDOW_S]
            count = max(fitting, key=lambda n: both[n][0].start_s - both[n - 1][0].end_s, default=len(parts))
            yield Window(parts[:count])
            parts = parts[count:]
        parts.append(part)
    if parts:
        yield Window(parts)
