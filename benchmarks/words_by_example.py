"""`find --like` on strings of spoken digits. Part of benchmarks.words."""

from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

from benchmarks.places import DATA
from benchmarks.targets import Targets, heading, row
from newscomm_server.audio.frames import RATE
from newscomm_server.words import by_example, sound

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
EXAMPLES, TAKES, LENGTH = 3, 8, 10


def voices() -> list[str]:
    """The scan was tuned on the first two."""
    return sorted({path.stem.split("_")[1] for path in (DATA / "digits").glob("*.flac")})


def clip(digit: str, voice: str, take: int) -> Path:
    return DATA / "digits" / f"{digit}_{voice}_{take}.flac"


def write_string(path: Path, clips: list[Path], rng: np.random.Generator) -> list[tuple[str, float, float]]:
    """Join clips with gaps of up to 0.2 s, under noise 30 dB down. Return each digit with its times."""
    parts, truth, at_s = [], [], 0.0
    for one in clips:
        gap, word = np.zeros(rng.integers(RATE // 5)), soxr.resample(*soundfile.read(one), RATE)
        start_s = at_s + len(gap) / RATE
        at_s = start_s + len(word) / RATE
        parts += [gap, word]
        truth.append((one.stem.split("_")[0], start_s, at_s))
    samples = np.concatenate(parts)
    soundfile.write(path, samples + rng.normal(0, samples.std() * 0.03, len(samples)), RATE)
    return truth


@cache
def examples(digit: str, voice: str, count: int) -> list[np.ndarray]:
    made = []
    for take in range(count):
        with sound.levelled(clip(digit, voice, take)) as tape:
            made.append(by_example.example(tape))
    return made


def tally(voice: str, asking: list[str], count: int = EXAMPLES, length: int = LENGTH) -> Counter:
    """Look for every digit in every string of a voice, whether it is there or not."""
    rng, total = np.random.default_rng(0), Counter()
    clips = list(rng.permutation([clip(digit, voice, n) for digit in DIGITS for n in range(EXAMPLES, TAKES)]))
    for first in range(0, len(clips), length):
        with TemporaryDirectory() as folder:
            truth = write_string(Path(folder, "string.wav"), clips[first : first + length], rng)
            with sound.levelled(Path(folder, "string.wav")) as tape:
                for digit, asker in ((digit, asker) for digit in DIGITS for asker in asking):
                    found = by_example.scan(tape, examples(digit, asker, count), digit)
                    middles_s = [(one.start_s + one.end_s) / 2 for one in found]
                    spans = [(a, b) for word, a, b in truth if word == digit]
                    right = sum(any(a <= at_s <= b for at_s in middles_s) for a, b in spans)
                    total.update(said=len(spans), found=len(found), right=right)
    return total


def report(targets: Targets) -> None:
    everyone = voices()
    cases = {
        "Own voice, not tuned on": [tally(one, [one]) for one in everyone[2:]],
        "Own voice, tuned on": [tally(one, [one]) for one in everyone[:2]],
        "Own voice, strings of 50": [tally(one, [one], length=50) for one in everyone],
        "Own voice, one example": [tally(one, [one], 1) for one in everyone],
        "Other voices": [tally(one, [other for other in everyone if other != one]) for one in everyone],
    }
    heading("By example", "Said", "Recall", "Precision")
    for index, (name, tallies) in enumerate(cases.items()):
        total = sum(tallies, Counter())
        recall, precision = total["right"] / total["said"], total["right"] / max(total["found"], 1)
        row(name, total["said"], f"{recall:.0%}", f"{precision:.0%}")
        if not index:
            text = f"by example: recall {recall:.0%} and precision {precision:.0%}, each of at least 90%"
            targets.check(min(recall, precision) >= 0.9, text)
