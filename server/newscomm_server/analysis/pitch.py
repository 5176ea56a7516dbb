"""The pitch of speech, as SwiftF0 tracks it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from swift_f0 import FRAME_PERIOD, SAMPLE_RATE, SwiftF0

from newscomm_server.audio.decode import decode
from newscomm_server.audio.tape import Floats, Tape, blank_tape

_SPEED = 2  # The tracker hears it this much too fast, which halves its work and hardly changes its answer.
RATE, FRAME_S = SAMPLE_RATE // _SPEED, FRAME_PERIOD * _SPEED
_VOICE_HZ = 55, 650
_VOICED = 0.6  # Creak and noise get less confidence.
_HOP, _BLOCK, _MARGIN = round(FRAME_S * RATE), 600, 12  # The network hears 11 frames either way.


def pitch_of(path: Path, progress: Callable[[float], object] = lambda share: None) -> Floats:
    with blank_tape(RATE) as tape:
        decode(path, tape, lambda share: progress(share / 4))
        return track(tape, lambda share: progress((1 + 3 * share) / 4))


def track(tape: Tape, progress: Callable[[float], object] = lambda share: None) -> Floats:
    """Return each frame's pitch in semitones above 1 Hz, or NaN if it has none. The tape is at `RATE`."""
    semitones = np.full(tape.length // _HOP, np.nan, np.float32)
    for first in range(0, len(semitones), _BLOCK):
        progress(first / len(semitones))
        stop = min(first + _BLOCK, len(semitones))
        samples = tape.read((first - _MARGIN) * _HOP, (stop + _MARGIN) * _HOP)
        heard = _tracker().detect(samples, SAMPLE_RATE, *(_SPEED * hz for hz in _VOICE_HZ))
        pitch_hz = np.where(heard.confidence >= _VOICED, heard.pitch_hz / _SPEED, np.nan)
        semitones[first:stop] = 12 * np.log2(pitch_hz[_MARGIN:-_MARGIN])
    return semitones


@cache
def _tracker() -> SwiftF0:
    return SwiftF0(threads=1)
