"""Levelling: every voice at one loudness, so that the driver never reaches for the volume."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from newscomm_server.audio.tape import Floats, Tape

TARGET_LUFS = -16.0
CEILING = 0.7  # 3 dB of room for the overshoot of a lossy codec.
SILENT_LUFS = -65.0
_FRAMES_PER_S = 100
_STEP = 10  # Frames in one step of the slow gain.

Curve: TypeAlias = NDArray[np.floating]


class Levelled:
    """A tape as heard through its gain curve."""

    def __init__(self, tape: Tape) -> None:
        self._tape, self._hop = tape, tape.rate // _FRAMES_PER_S
        self.duration_s = tape.duration_s
        power, peak = _measure(tape, self._hop)
        momentary = _momentary_lufs(power)
        self.silent = bool(momentary.max() < SILENT_LUFS)
        gain = np.ones_like(power) if self.silent else _limited(_even_gain(momentary), power, peak)
        self._gain = np.append(gain, gain[-1]).astype(np.float32)

    def blocks(self) -> Iterator[Floats]:
        ramp = np.arange(self._hop, dtype=np.float32) / self._hop
        first = 0
        for block in self._tape.blocks():
            frames = -(-len(block) // self._hop)
            gain = self._gain[first : first + frames + 1, None]
            block *= (gain[:-1] + np.diff(gain, axis=0) * ramp).ravel()[: len(block)]
            yield block
            first += frames


def _measure(tape: Tape, hop: int) -> tuple[Curve, Curve]:
    """Return each frame's power as the ear weighs it, and its peak."""
    # Close to the K-weighting of ITU-R BS.1770: no rumble, and 4 dB more treble.
    shelf = signal.bilinear([1.585, 2 * np.pi * 1800], [1, 2 * np.pi * 1800], tape.rate)
    weighting = np.vstack(
        [signal.butter(2, 50, "highpass", fs=tape.rate, output="sos"), signal.tf2sos(*shelf)],
        dtype=np.float32,
    )
    state = np.zeros((len(weighting), 2), np.float32)
    powers, peaks = [], []
    for block in tape.blocks():
        whole = np.pad(block, (0, -len(block) % hop))
        # A faint hum keeps the filter out of denormal numbers, which are very slow, in digital silence.
        hum = np.tile(np.array([1e-12, -1e-12], np.float32), len(whole) // 2)
        weighted, state = signal.sosfilt(weighting, whole + hum, zi=state)
        powers.append((weighted.reshape(-1, hop) ** 2).mean(axis=1, dtype=np.float32))
        peaks.append(np.abs(whole).reshape(-1, hop).max(axis=1))
    return np.concatenate(powers), np.concatenate(peaks)


def _momentary_lufs(power: Curve) -> Curve:
    """Return the loudness of the 0.3 s around each step."""
    steps = np.pad(power, (0, -len(power) % _STEP)).reshape(-1, _STEP).mean(axis=1)
    return np.asarray(10 * np.log10(ndimage.convolve1d(steps, np.ones(3) / 3) + 1e-12) - 0.691)


def _overall_lufs(momentary: Curve) -> float:
    """Return the loudness of the whole, leaving out its pauses as BS.1770 does."""
    power = 10 ** (momentary[momentary >= min(-70, float(momentary.max()))] / 10)
    return float(10 * np.log10(power[power >= power.mean() / 10].mean()))


def _even_gain(momentary: Curve) -> Curve:
    """Return a gain per frame that brings quiet voices up, but not the noise between them."""
    # Closing bridges the gaps between words, yet keeps the edge where a quieter voice begins.
    crest = ndimage.grey_opening(ndimage.grey_closing(momentary, 25), 7)
    under = _overall_lufs(momentary) - crest
    # Speech rises and falls; hiss and hum do not.
    syllables = ndimage.white_tophat(momentary, 25) > 6
    wanted = (under < 10) | ((under < 32) & ndimage.grey_opening(ndimage.grey_closing(syllables, 25), 7))
    wanted[np.argmin(under)] = True
    # A pause takes the lower gain of the sounds on either side.
    known = np.flatnonzero(wanted)
    following = np.searchsorted(known, np.arange(len(wanted)))
    nearby = ndimage.minimum_filter1d(under, 31)
    beside = np.minimum(*(nearby[known.take(following - back, mode="clip")] for back in (0, 1)))
    gain_db = np.where(wanted, under, beside).clip(-30, 30)
    gain_db = ndimage.uniform_filter1d(ndimage.minimum_filter1d(gain_db, 3), 3)
    return np.asarray(ndimage.uniform_filter1d(np.repeat(10 ** (gain_db / 20), _STEP), _STEP), np.float32)


def _limited(gain: Curve, power: Curve, peak: Curve) -> Curve:
    """Scale `gain` to the target loudness, dipping it around any peak that would pass the ceiling."""
    limited = gain = gain[: len(power)]
    for _ in range(2):  # The second round makes up for what the dips took.
        gain = gain * 10 ** ((TARGET_LUFS - _overall_lufs(_momentary_lufs(power * limited**2))) / 20)
        allowed = np.minimum(gain, CEILING / np.maximum(peak, 1e-9))
        limited = ndimage.uniform_filter1d(ndimage.minimum_filter1d(allowed, 5), 3)
    return limited
