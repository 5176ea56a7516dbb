"""Make programmes with known turns out of recorded voices and music."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage, signal

from benchmarks.places import DATA
from newscomm_server.analysis.scoring import rttm_lines
from newscomm_server.audio.decode import decode
from newscomm_server.audio.frames import HOP, RATE, runs
from newscomm_server.audio.tape import blank_tape
from newscomm_shared.structure import Turn

SPEECH_RMS = 0.05


def samples_of(path: Path) -> np.ndarray:
    with blank_tape(RATE) as tape:
        decode(path, tape, lambda share: None)
        return tape.read(0, tape.length)


@cache
def voice(name: str) -> np.ndarray:
    samples = samples_of(DATA / "speakers" / f"{name}.opus")
    return samples * SPEECH_RMS / samples.std()


@cache
def tracks() -> list[np.ndarray]:
    return [samples_of(path) for path in sorted(DATA.glob("music/*.ogg"))]


def _spectrum(samples: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter1d(np.log(signal.welch(samples, nperseg=512)[1] + 1e-12), 2)


def equalised(name: str, company: list[str]) -> np.ndarray:
    """Give a voice its company's average spectrum, so that the microphone no longer tells them apart."""
    wanted = np.mean([_spectrum(voice(other)) for other in company], axis=0)
    gain = np.exp((wanted - _spectrum(voice(name))).clip(-4, 4) / 2)
    samples = signal.oaconvolve(voice(name), signal.firwin2(257, np.linspace(0, 1, len(gain)), gain), "same")
    return samples * SPEECH_RMS / samples.std()


def phrases(samples: np.ndarray, shortest_gap: int = 20) -> list[np.ndarray]:
    """Cut at quiet stretches of `shortest_gap` frames, by energy alone so as to favour no detector."""
    power = (samples[: len(samples) // HOP * HOP].reshape(-1, HOP) ** 2).mean(axis=1)
    level_db = 10 * np.log10(ndimage.uniform_filter1d(power, 3).clip(1e-10))
    floor_db, top_db = np.percentile(level_db, [5, 95])
    loud = ndimage.binary_closing(level_db > max(top_db - 30, floor_db + 9), np.ones(shortest_gap))
    cuts = [samples[max(a - 3, 0) * HOP : (b + 4) * HOP] for a, b in runs(loud) if b - a >= 35]
    return [cut * signal.windows.tukey(len(cut), 2 * HOP / len(cut)) for cut in cuts]


class Programme:
    def __init__(self, voices: dict[str, list[np.ndarray]], rng: np.random.Generator) -> None:
        self.voices, self.rng = voices, rng
        self.next_phrase = {name: int(rng.integers(len(said))) for name, said in voices.items()}
        self.sounds: list[tuple[int, np.ndarray]] = []
        self.turns: list[Turn] = []
        self.stories_s: list[float] = []
        self.now_s = 0.3

    def put(self, samples: np.ndarray, speaker: str | None = None) -> None:
        self.sounds.append((round(self.now_s * RATE), samples))
        start_s, self.now_s = self.now_s, self.now_s + len(samples) / RATE
        if speaker:
            self.turns.append(Turn(start_s, self.now_s, speaker))

    def pause(self, typical_s: float = 0.3) -> None:
        self.now_s += min(self.rng.lognormal(np.log(typical_s), 0.6), 1.6)

    def speak(self, name: str, shortest_s: float, longest_s: float, pause_s: float = 0.3) -> None:
        """Say whole phrases. The pause after a turn is no longer than those within it."""
        until_s = self.now_s + self.rng.uniform(shortest_s, longest_s)
        while self.now_s < until_s:
            self.next_phrase[name] += 1
            self.put(self.voices[name][self.next_phrase[name] % len(self.voices[name])], name)
            self.pause(pause_s)

    def music(self, seconds: float, rms: float) -> np.ndarray:
        track = tracks()[self.rng.integers(len(tracks()))]
        excerpt = np.resize(np.roll(track, self.rng.integers(len(track))), round(seconds * RATE))
        return excerpt * signal.windows.tukey(len(excerpt), 0.4 / seconds) * rms / excerpt.std()

    def mixed(self) -> np.ndarray:
        samples = np.zeros(round((self.now_s + 0.5) * RATE), np.float32)
        for start, sound in self.sounds:
            samples[start : start + len(sound)] += sound
        return samples

    def write(self, path: Path, samples: np.ndarray) -> None:
        """Write the audio, with its `.rttm` and any `.stories` beside it."""
        soundfile.write(path, samples / max(np.abs(samples).max(), 1), RATE, "PCM_16")
        path.with_suffix(".rttm").write_text(
            "".join(f"{line}\n" for line in rttm_lines(path.stem, self.turns))
        )
        if self.stories_s:
            path.with_suffix(".stories").write_text("".join(f"{start_s:.3f}\n" for start_s in self.stories_s))


def in_one_room(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add a small room's echo, and its noise 30 dB down, which covers each voice's own background."""
    echo = rng.standard_normal(RATE // 4) * np.exp(-np.arange(RATE // 4) / (0.04 * RATE)) * 0.015
    echo[0] = 1
    noise = signal.lfilter([1], [1, -0.8], rng.standard_normal(len(samples)))
    return signal.oaconvolve(samples, echo)[: len(samples)] + noise * SPEECH_RMS / 32 / noise.std()


def by_telephone(samples: np.ndarray) -> np.ndarray:
    """Keep 300 to 3400 Hz, at 8 kHz in 8-bit mu-law."""
    band = signal.butter(6, [300, 3400], "band", fs=RATE, output="sos")
    narrow = signal.resample_poly(signal.sosfilt(band, samples), 1, 2)
    coded = np.round(np.sign(narrow) * np.log1p(255 * np.abs(narrow)) / np.log(256) * 127) / 127
    return signal.resample_poly(np.sign(coded) * (256 ** np.abs(coded) - 1) / 255, 2, 1)
