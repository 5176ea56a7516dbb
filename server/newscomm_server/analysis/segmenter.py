"""Runs the pyannote segmenter, which tells up to three voices apart within a 10 s window."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from newscomm_server import models
from newscomm_server.analysis import networks
from newscomm_server.audio.frames import HOP, RATE, Spans, unit
from newscomm_server.audio.tape import Floats, Tape

WINDOW = 10 * RATE
_STEP, _CENTRE = 270, 495  # Samples between its outputs, and to the middle of the first.
_STRIDE = 420 * _STEP  # 7 s. At 5 s no more changes are found, and at 8 s fewer.
_BATCH = 8
# The classes are: nobody, each of three voices, and each pair of them.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
_SIDE = 0.6 * RATE / _STEP  # How much speech is compared on either side of a frame.

# Its first layer: 80 filters of 251 taps, applied every 10 samples, rectified and pooled in threes.
_TAPS, _PHASES, _POOL = 251, 10, 3
_FFT, _VALID, _BLOCKS = 256, 231, 12


class Votes(NamedTuple):
    """For pairs of pieces that share a window: 1 if surely one voice, -1 if surely two."""

    first: np.ndarray
    second: np.ndarray
    same: np.ndarray


@dataclass(frozen=True)
class Segmentation:
    """The curves have one belief a frame."""

    talk: Floats
    overlap: Floats
    change: Floats
    heard: dict[int, Floats]  # By window start: the running seconds of each of its three voices.

    def votes(self, pieces: Spans) -> Votes:
        found = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))]
        for start, heard_s in self.heard.items():
            first, last = np.searchsorted(pieces.ravel(), [start // HOP, (start + WINDOW) // HOP]) // 2
            edges = ((pieces[first : last + 1] * HOP - start - _CENTRE) // _STEP).clip(0, len(heard_s) - 1)
            voices_s = heard_s[edges[:, 1]] - heard_s[edges[:, 0]]
            trust, voices = np.minimum(voices_s.sum(axis=1) / 1.5, 1), unit(voices_s)
            a, b = np.triu_indices(len(voices), 1)
            found.append(
                (first + a, first + b, (2 * (voices[a] * voices[b]).sum(axis=1) - 1) * trust[a] * trust[b])
            )
        return Votes(*map(np.concatenate, zip(*found, strict=True)))


def segment(tape: Tape, spread: networks.Spread) -> Segmentation:
    def hear(starts: list[int]) -> Floats:
        bands = filter_bands(tape.read(starts[0], starts[-1] + WINDOW))
        windows = sliding_window_view(bands, _band_steps(WINDOW), axis=1).swapaxes(0, 1)
        offsets = (np.array(starts) - starts[0]) // (_PHASES * _POOL)
        return np.exp(networks.run(models.segmenter_body, bands=windows[offsets]))

    # The last window ends with the tape, since a window that is mostly padding hears badly.
    last = -(-max(tape.length - WINDOW, 0) // _STEP) * _STEP
    starts = [*range(0, last, _STRIDE), last]
    batches = [starts[first : first + _BATCH] for first in range(0, len(starts), _BATCH)]
    sums, heard = np.zeros((5, (last + WINDOW) // HOP), np.float32), {}
    taper = np.hamming(WINDOW // HOP)  # A window knows least about its edges.
    steps = (np.arange(WINDOW // HOP) * HOP - _CENTRE) / _STEP
    for batch, results in zip(batches, spread(hear, batches), strict=True):
        for start, classes in zip(batch, results, strict=True):
            talk, running = 1 - classes[:, 0], np.cumsum(classes @ _VOICES_OF_CLASS, axis=0)
            change, evidence = _change(talk, running.T)
            curves = talk, classes[:, 4:].sum(axis=1), np.ones_like(talk), change * evidence, evidence
            here = slice(start // HOP, (start + WINDOW) // HOP)
            sums[:, here] += taper * [np.interp(steps, np.arange(len(talk)), curve) for curve in curves]
            heard[start] = (running * _STEP / RATE).astype(np.float32)
    talk, overlap, weight, change, evidence = sums[:, : tape.length // HOP]
    return Segmentation(talk / weight, overlap / weight, change / np.maximum(evidence, 0.02), heard)


def _change(talk: Floats, running: Floats) -> tuple[Floats, Floats]:
    """Return how far the voices differ on either side of each step, and the evidence. Pauses are skipped."""
    spoken = np.cumsum(talk.clip(0) + 1e-6, dtype=float)
    before = running - [np.interp(spoken - _SIDE, spoken, voice) for voice in running]
    after = [np.interp(spoken + _SIDE, spoken, voice) for voice in running] - running
    amounts = before.sum(axis=0), after.sum(axis=0)
    change = np.abs(before / (amounts[0] + 1e-6) - after / (amounts[1] + 1e-6)).sum(axis=0) / 2
    return change, (np.minimum(*amounts) / _SIDE).clip(0, 1) ** 2


def filter_bands(samples: Floats) -> Floats:
    """Return the first layer's output (80, steps). By FFT, and once for overlapping windows, it costs half.

    A filter applied every tenth sample is the sum of ten short filters, one for each phase of the input.
    """
    responses, offsets = _filters()
    steps = _band_steps(len(samples))
    blocks = -(-steps * _POOL // _VALID)
    samples = (samples - samples.mean()) / np.sqrt(samples.var() + np.float32(1e-5))
    phases = np.pad(samples, (0, _FFT * _PHASES - len(samples) % _PHASES)).reshape(-1, _PHASES)
    spectra = fft.rfft(sliding_window_view(phases, _FFT, axis=0)[::_VALID][:blocks]).transpose(2, 0, 1).copy()
    bands = np.empty((len(offsets), blocks, _VALID // _POOL), np.float32)
    for first in range(0, blocks, _BLOCKS):  # A few at a time stay in the processor's cache.
        filtered = spectra[:, first : first + _BLOCKS] @ responses
        filtered[0] += offsets * _FFT
        waves = np.abs(fft.irfft(filtered, axis=0)[:_VALID])
        bands[:, first : first + _BLOCKS] = np.maximum(np.maximum(waves[::3], waves[1::3]), waves[2::3]).T
    return bands.reshape(len(offsets), -1)[:, :steps]


def _band_steps(samples: int) -> int:
    return ((samples - _TAPS) // _PHASES + 1) // _POOL


@cache
def _filters() -> tuple[np.ndarray, Floats]:
    with np.load(models.segmenter_filters()) as layer:
        filters, gain, offset = layer["filters"], layer["gain"], layer["offset"]
    phased = np.pad(filters * gain, ((0, 0), (0, -_TAPS % _PHASES))).reshape(len(filters), -1, _PHASES)
    return fft.rfft(phased, _FFT, axis=1).conj().transpose(1, 2, 0).copy(), offset * filters.sum(axis=1)
