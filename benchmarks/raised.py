"""Real speech, with its pitch raised at known places."""

import subprocess

import numpy as np
from scipy import signal

from newscomm_server.audio.frames import HOP, RATE
from newscomm_shared.structure import Span

RAISED_S = 3.0


def raised(samples: np.ndarray, places: list[Span], semitones: float) -> np.ndarray:
    """Rubber Band keeps the length and the formants, so that it stays the same voice."""
    result, raw = samples.astype(np.float32), ["-f", "f32le", "-ar", str(RATE), "-ac", "1"]
    shift = f"rubberband=pitch={2 ** (semitones / 12)}:formant=preserved,apad=pad_dur=1"
    for start_s, end_s in places if semitones else ():
        part = result[round(start_s * RATE) : round(end_s * RATE)]
        command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", shift, *raw, "-"]
        shifted = subprocess.run(command, input=part.tobytes(), capture_output=True, check=True).stdout
        part += signal.windows.tukey(len(part), 0.02) * (np.frombuffer(shifted, np.float32, len(part)) - part)
    return result


def places_in(samples: np.ndarray, count: int, rng: np.random.Generator) -> list[Span]:
    """Return one place at random in each equal part, where somebody is speaking."""
    power = (samples[: len(samples) // HOP * HOP].reshape(-1, HOP) ** 2).mean(axis=1)
    length = round(RAISED_S * RATE / HOP)
    busy = np.convolve(power > power.mean() / 30, np.ones(length) / length, "valid")
    parts = (part[1500:-1500] for part in np.array_split(np.arange(len(busy)), count))
    starts = (rng.choice(part[busy[part] >= np.percentile(busy[part], 80)]) for part in parts)
    return [Span(start * HOP / RATE, start * HOP / RATE + RAISED_S) for start in starts]


def found(places: list[Span], passages: tuple[Span, ...]) -> int:
    """Count the places of which one passage plays more than half."""
    return sum(
        any(min(b, end_s) - max(a, start_s) > RAISED_S / 2 for a, b in passages) for start_s, end_s in places
    )
