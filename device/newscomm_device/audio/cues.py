"""The box's own small sounds. They differ in tune and rhythm, so each is known without looking."""

from functools import cache

import numpy as np

from newscomm_device.audio.track import Samples
from newscomm_device.player.messages import Cue
from newscomm_shared.toc import AUDIO_RATE

PEAK = 0.1  # A tone averages about 10 dB below levelled speech.

# Each tone's pitch in Hz, then its seconds. Those that play over a landing are over within a syllable.
TUNES = {
    Cue.FORWARD: ((880, 0.035), (1319, 0.035)),
    Cue.BACK: ((880, 0.035), (587, 0.035)),
    Cue.TICK: ((1047, 0.03),),
    Cue.DONE: ((784, 0.06), (988, 0.06), (1175, 0.09)),
    Cue.REFUSED: ((330, 0.09), (0, 0.04), (330, 0.09)),
    Cue.LISTEN: ((1568, 0.09),),
    Cue.SAMPLE: ((659, 0.12),),
    Cue.ARRIVAL: ((1319, 0.14), (1047, 0.14), (1568, 0.22)),
    Cue.SKIPPED: ((523, 0.04), (0, 0.02), (523, 0.04), (784, 0.06)),
}


@cache
def sound_of(cue: Cue) -> Samples:
    return np.concatenate([_tone(pitch_hz, length_s) for pitch_hz, length_s in TUNES[cue]])


def _tone(pitch_hz: float, length_s: float) -> Samples:
    time_s = np.arange(round(length_s * AUDIO_RATE), dtype=np.float32) / AUDIO_RATE
    swell = np.sin(np.pi * (time_s / length_s) ** 0.7)
    return np.asarray(PEAK * swell * np.sin(2 * np.pi * pitch_hz * time_s), np.float32)
