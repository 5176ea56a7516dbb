"""Runs the three networks over a 16 kHz tape, a slice at a time. Curves have one value a frame."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from newscomm_server import models
from newscomm_server.analysis.frames import HOP, RATE, Spans, unit
from newscomm_server.audio.tape import Floats, Tape

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Spread(Protocol):
    """Like `map`, perhaps on several threads."""

    def __call__(self, work: Callable[[_Job], _Result], jobs: Sequence[_Job], /) -> Iterator[_Result]: ...


_SILERO_HOP, _SILERO_CONTEXT = 512, 64
_SILERO_BLOCK, _SILERO_WARM_UP = 1000, 30  # In its own frames.

_WINDOW, _STRIDE = 10 * RATE, 5 * RATE
_SEGMENTER_HOP, _SEGMENTER_CENTRE = 270, 495
# The segmenter's classes are: nobody, each of three voices, and each pair of them.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
_SIDE = 0.6 * RATE / _SEGMENTER_HOP  # How much speech is compared on either side of a frame.

_CLIP_FRAMES, _CLIP_RMS, _BATCH = 160, 0.05, 32
_HANN = signal.get_window("hann", 400).astype(np.float32)


@cache
def _session(model: Callable[[], Path]) -> Any:
    # Threads share out whole slices instead, so the result does not depend on their number.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model(), options, providers=["CPUExecutionProvider"])


def load() -> None:
    """Load the models, once a process."""
    for model in (models.speech_detector, models.segmenter, models.voice_encoder):
        _session(model)


def loudness_db(tape: Tape) -> Floats:
    powers = [(b[: len(b) // HOP * HOP].reshape(-1, HOP) ** 2).mean(axis=1) for b in tape.blocks()]
    return np.asarray(10 * np.log10(np.concatenate(powers) + 1e-10), np.float32)


def speech_chance(tape: Tape, spread: Spread) -> Floats:
    """Return Silero's belief that each frame is speech."""

    def listen(first: int) -> Floats:
        start = (first - _SILERO_WARM_UP) * _SILERO_HOP - _SILERO_CONTEXT
        samples = tape.read(start, min((first + _SILERO_BLOCK) * _SILERO_HOP, tape.length + _SILERO_HOP))
        frames = sliding_window_view(samples, _SILERO_CONTEXT + _SILERO_HOP)[::_SILERO_HOP]
        state = np.zeros((1, 1, 128), np.float32)
        feed = {"input": np.ascontiguousarray(frames), "h": state, "c": state}
        return np.asarray(_session(models.speech_detector).run(None, feed)[0].ravel()[_SILERO_WARM_UP:])

    chance = np.concatenate(list(spread(listen, range(0, tape.length // _SILERO_HOP + 1, _SILERO_BLOCK))))
    return np.asarray(chance[np.arange(tape.length // HOP) * HOP // _SILERO_HOP], np.float32)


def talk_and_change(tape: Tape, spread: Spread) -> tuple[Floats, Floats]:
    """Return the segmenter's belief that someone talks in each frame, and that the voice changes there."""

    def segment(start: int) -> Floats:
        feed = {"input_values": tape.read(start, start + _WINDOW)[None, None]}
        classes = np.exp(_session(models.segmenter).run(None, feed)[0][0])
        classes /= classes.sum(axis=1, keepdims=True)
        centres = np.arange(len(classes)) * _SEGMENTER_HOP + _SEGMENTER_CENTRE
        frames = np.arange(_WINDOW // HOP) * HOP
        return np.array([np.interp(frames, centres, curve) for curve in _read_window(classes)], np.float32)

    starts = range(0, max(tape.length - _WINDOW + _STRIDE, 1), _STRIDE)
    sums = np.zeros((4, (starts[-1] + _WINDOW) // HOP), np.float32)
    taper = np.hamming(_WINDOW // HOP)  # A window knows least about its edges.
    for start, (talk, change, evidence) in zip(starts, spread(segment, starts), strict=True):
        here = slice(start // HOP, (start + _WINDOW) // HOP)
        sums[:, here] += taper * np.array([talk, np.ones_like(talk), change * evidence, evidence])
    talk, talk_weight, change, change_weight = sums[:, : tape.length // HOP]
    return talk / talk_weight, change / np.maximum(change_weight, 0.02)


def _read_window(classes: Floats) -> tuple[Floats, Floats, Floats]:
    """Return talk, change, and the evidence for that change. Pauses are stepped over when comparing."""
    talk = 1 - classes[:, 0]
    spoken = np.cumsum(talk + 1e-6)
    heard = np.cumsum(np.einsum("fc,cv->vf", classes, _VOICES_OF_CLASS), axis=1)
    before = heard - [np.interp(spoken - _SIDE, spoken, voice) for voice in heard]
    after = [np.interp(spoken + _SIDE, spoken, voice) for voice in heard] - heard
    amounts = before.sum(axis=0), after.sum(axis=0)
    change = np.abs(before / (amounts[0] + 1e-6) - after / (amounts[1] + 1e-6)).sum(axis=0) / 2
    return talk, change, (np.minimum(*amounts) / _SIDE).clip(0, 1) ** 2


def voice_prints(tape: Tape, pieces: Spans, spread: Spread) -> Floats:
    """Return a unit vector for each piece of speech. Those of one voice point the same way."""
    clips = []
    for piece, (start, stop) in enumerate(pieces):
        edges = np.linspace(start, stop, max(round((stop - start) / _CLIP_FRAMES), 1) + 1).astype(int)
        clips += [(length, first, piece) for length, first in zip(np.diff(edges), edges, strict=False)]
    clips.sort(reverse=True)  # Clips of like length waste little of a batch.

    def embed(batch: Sequence[tuple[int, int, int]]) -> Floats:
        power = np.zeros((batch[0][0], len(batch), len(_HANN) // 2 + 1), np.float32)
        for index, (length, first, _) in enumerate(batch):
            samples = tape.read(first * HOP, (first + length - 1) * HOP + len(_HANN))
            samples *= _CLIP_RMS / (samples.std() + 1e-6)
            spectrum = fft.rfft(sliding_window_view(samples, len(_HANN))[::HOP] * _HANN)
            power[:length, index] = spectrum.real**2 + spectrum.imag**2
        feed = {"power": power, "lengths": np.array([clip[0] for clip in batch], np.int32)}
        return unit(_session(models.voice_encoder).run(None, feed)[0])

    batches = [clips[first : first + _BATCH] for first in range(0, len(clips), _BATCH)]
    prints = np.zeros((len(pieces), 256), np.float32)
    for batch, vectors in zip(batches, spread(embed, batches), strict=True):
        np.add.at(prints, [clip[2] for clip in batch], vectors)
    return unit(prints)
