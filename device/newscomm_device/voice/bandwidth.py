"""Prepare speech for a model that was trained on clear, wideband voices.

A hands-free microphone passes nothing above 4 kHz, and the model then hears one word for another.
"""

import numpy as np

from newscomm_device.voice.endpoint import FRAME, Block, band_db

PEAK = 8000
HISS = 10.0  # The model has never heard a perfect silence.
NARROW_HISS = 60.0  # Nor an empty high band.
HIGH_BAND_HZ = (4400, 6800)
LEAST_RISE_DB = 4.0
MASKING_HISS = 30.0  # What is fainter than this in the high band does not count.
# The model's features: 13 liftered cosines over 25 mel bands, then their two derivatives.
_BANDS, _CEPSTRA, _LIFTER = 25, 13, 22
NARROW_BANDS = 18.5


def levelled(speech: Block, hiss: float) -> Block:
    samples = speech.astype(np.float32)
    samples -= samples.mean()
    samples *= PEAK / max(np.abs(samples).max(), 1)
    return (samples + np.random.default_rng(0).normal(0, hiss, len(samples))).astype(np.int16)


def is_narrow(speech: Block) -> bool:
    """Say whether the high band stays level while the voice comes and goes."""
    frames = levelled(speech, MASKING_HISS)[: len(speech) // FRAME * FRAME].reshape(-1, FRAME)
    levels_db = np.sort(band_db(frames, *HIGH_BAND_HZ))
    return bool(levels_db[-3:].mean() - levels_db[len(levels_db) // 3] < LEAST_RISE_DB)


def narrowing_transform() -> str:
    """Return an MLLR file that flattens the model's high bands, as they are flat in narrow speech."""
    order, band = np.arange(_CEPSTRA), np.arange(_BANDS)
    cosines = np.cos(np.pi * np.outer(order, band + 0.5) / _BANDS)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    matrix = (cosines * np.clip(NARROW_BANDS - band, 0, 1)) @ cosines.T * np.outer(lifter, 1 / lifter)
    rows = [[_CEPSTRA], *matrix, [0] * _CEPSTRA, [1] * _CEPSTRA]  # No offset, and the same variances.
    return "1\n3\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows) * 3
