"""Tell another encoding of a recording from other audio."""

import numpy as np

from newscomm_server.repeats.fingerprint import FRAME_S, Levels, decibels

BLOCK = round(5 / FRAME_S)
SLIP = 4  # Frames by which encoders delay the sound differently.
ALIKE, SHARE_ALIKE, LIVELY_DB = 0.8, 0.9, 1.0


def begins_with(whole: Levels, part: Levels) -> bool:
    """Whether `whole` has nearly all the sound of `part`, at the same times. A drone proves nothing."""
    length = len(part) - 2 * SLIP
    if not 0 < length <= len(whole) - SLIP:
        return False
    whole = np.pad(whole, ((0, SLIP), (0, 0)), "edge")
    verdicts = []
    for start in range(SLIP, length, BLOCK):
        stop = min(start + BLOCK, length)
        ours = _changes(part[start:stop])
        if ours.std() > LIVELY_DB:
            theirs = (_changes(whole[start + slip : stop + slip]) for slip in range(-SLIP, SLIP + 1))
            verdicts.append(any(_likeness(ours, one) > ALIKE for one in theirs))
    return bool(verdicts) and sum(verdicts) >= SHARE_ALIKE * len(verdicts)


def _changes(levels: Levels) -> np.ndarray:
    """How each band moves about its mean. What is far under the loudest differs between encoders."""
    level_db = decibels(levels)
    level_db = level_db.clip(level_db.max() - 40)
    return np.asarray(level_db - level_db.mean(axis=0)).ravel()


def _likeness(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9))
