"""A recording's fingerprint: a coarse spectrogram to compare, and hashes by which to look it up."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from newscomm_server.audio.decode import decode
from newscomm_server.audio.tape import Floats, blank_tape

type Levels = NDArray[np.uint8]  # (frames, BANDS), in steps of STEP_DB above -100 dB.
type Integers = NDArray[np.int64]

RATE, HOP, WINDOW, BANDS, STEP_DB = 8000, 256, 1024, 24, 0.5
FRAME_S = HOP / RATE
HASH_FRAMES = 32  # A hash describes about a second.
HASH_DEPTH_DB, HASH_FLOOR_DB = (
    18,
    42,
)  # It ignores what is this far under the loudest band, or this weak.

# Mel bands from 150 to 3700 Hz, which every encoder keeps.
_EDGES = np.round((np.geomspace(850, 4400, BANDS + 1) - 700) * WINDOW / RATE).astype(int)
_TAPER = (np.hanning(WINDOW) * 4 / WINDOW).astype(np.float32)


def levels_of_file(path: Path, progress: Callable[[float], object] = lambda share: None) -> Levels:
    """Raises AudioError."""
    with blank_tape(RATE) as tape:
        decode(path, tape, progress)
        return levels_of(tape.blocks())


def levels_of(blocks: Iterable[Floats]) -> Levels:
    """Frame n is centred on n * FRAME_S."""
    rows, held = [np.zeros((0, BANDS), np.uint8)], np.zeros(WINDOW // 2, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        if len(held) >= WINDOW:
            spectra = fft.rfft(sliding_window_view(held, WINDOW)[::HOP] * _TAPER)[:, : _EDGES[-1]]
            power = np.add.reduceat(spectra.real**2 + spectra.imag**2, _EDGES[:-1], axis=1)
            rows.append(
                ((10 * np.log10(power + 1e-10) + 100) / STEP_DB).round().clip(0, 255).astype(np.uint8)
            )
            held = held[len(spectra) * HOP :]
    return np.concatenate(rows)


def decibels(levels: Levels) -> Floats:
    return np.asarray(levels, np.float32) * np.float32(STEP_DB)


def landmarks(levels: Levels, one_in: int) -> tuple[Integers, Integers]:
    """Return the hashes and frames of the surest frame in every `one_in`.

    A hash is the signs of 30 broad cosine components of the spectrogram. None is constant in time, so level
    and equalisation leave them alone. A frame is sure if no sign is near to turning over.
    """
    count = (len(levels) - HASH_FRAMES) // one_in * one_in
    if count <= 0:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    level_db = decibels(levels)
    level_db = level_db.clip((level_db.max(axis=1, keepdims=True) - HASH_DEPTH_DB).clip(HASH_FLOOR_DB))
    shapes = sliding_window_view(level_db @ _cosines(BANDS, range(6)), HASH_FRAMES, axis=0)[:count]
    parts = (shapes.reshape(-1, HASH_FRAMES) @ _cosines(HASH_FRAMES, range(1, 6))).reshape(count, -1)
    doubt = (1 / (1 + parts**2)).mean(axis=1)
    frames = doubt.reshape(-1, one_in).argmin(axis=1) + np.arange(0, count, one_in)
    frames = frames[doubt[frames] < 0.5]  # Silence and steady tones say nothing.
    return (parts[frames] > 0) @ (1 << np.arange(parts.shape[1])), frames


def _cosines(length: int, half_turns: range) -> Floats:
    waves = np.cos(np.outer(np.arange(length) + 0.5, half_turns) * np.pi / length)
    return np.asarray(waves * np.sqrt(2 / length), np.float32)
