"""Test programmes, built once into build/cases/POOL from the speakers and music of the test data.

    python -m benchmarks.cases tuning|reserved

Settings are tuned on the `tuning` pool. The `reserved` voices are only ever reported on.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import librosa
import numpy as np
import soxr

from benchmarks.places import BUILD, DATA, TOOLS
from benchmarks.studio import (
    RATE,
    SPEECH_RMS,
    Programme,
    by_telephone,
    equalised,
    in_one_room,
    phrases,
    tracks,
    voice,
)

RESERVED = ["1188", "1688", "2033", "260", "2609", "3729", "5639", "6829"]
Made = tuple[Programme, np.ndarray]


def pool_of(name: str) -> list[str]:
    """Return the pool's voices, those with the most speech first."""
    paths = sorted(DATA.glob("speakers/*.opus"), key=lambda path: -path.stat().st_size)
    return [path.stem for path in paths if (path.stem in RESERVED) == (name == "reserved")]


@cache
def pitch_hz(name: str) -> float:
    return float(
        np.median(librosa.yin(np.concatenate(phrases(voice(name))[:12]), fmin=70, fmax=350, sr=RATE))
    )


def _talk(cast: list[str], rng: np.random.Generator, turn_s: tuple[float, float], *, quick: bool = False):
    programme = Programme({name: phrases(equalised(name, cast), 9 if quick else 20) for name in cast}, rng)
    name = cast[0]
    while programme.now_s < 90:
        programme.speak(name, *turn_s, pause_s=0.15 if quick else 0.3)
        programme.now_s -= quick * rng.uniform(0, 0.25)  # Some replies come early, and overlap.
        name = str(rng.choice([other for other in cast if other != name]))
    return programme


def _some(pool: list[str], count: int, rng: np.random.Generator) -> list[str]:
    return list(map(str, rng.choice(pool, count, replace=False)))


def similar(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    """The two voices nearest in pitch, on one channel."""
    pairs = sorted(combinations(pool, 2), key=lambda pair: abs(np.log(pitch_hz(pair[0]) / pitch_hz(pair[1]))))
    programme = _talk(list(pairs[take]), rng, (1, 10))
    return programme, in_one_room(programme.mixed(), rng)


def telephone(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    programme = _talk(_some(pool, 2, rng), rng, (0.5, 7))
    return programme, by_telephone(in_one_room(programme.mixed(), rng))


def quick(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    programme = _talk(_some(pool, 3, rng), rng, (0.5, 2.5), quick=True)
    return programme, in_one_room(programme.mixed(), rng)


def over_music(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    """Three voices over a bed 10 dB down."""
    programme = _talk(_some(pool, 3, rng), rng, (2, 12))
    speech = programme.mixed()
    return programme, speech + programme.music(len(speech) / RATE, SPEECH_RMS / 3.2)


def presenters(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    """Two presenters in one studio take stories in turn, with reports, interviews and some stings."""
    hosts = _some(pool[:5], 2, rng)
    guests = [str(name) for name in rng.permutation(pool) if name not in hosts]
    voices = {name: phrases(equalised(name, hosts) if name in hosts else voice(name)) for name in pool}
    programme = Programme(voices, rng)
    while programme.now_s < 270:
        story = len(programme.stories_s)
        host, guest, witness = (
            hosts[story % 2],
            guests[story % len(guests)],
            guests[(story + 3) % len(guests)],
        )
        if story and rng.random() < 0.2:
            programme.put(programme.music(rng.uniform(1.5, 4), SPEECH_RMS))
        programme.stories_s.append(programme.now_s)
        programme.speak(host, 7, 16)
        report, interview = (
            [(guest, 5, 12), (witness, 2, 7), (guest, 3, 8)],
            [(guest, 4, 12), (host, 1, 4)] * 2,
        )
        for turn in [[], report, [*interview, (guest, 3, 8)]][rng.choice(3, p=[0.25, 0.45, 0.3])]:
            programme.speak(*turn)
        programme.pause(0.4)
    return programme, programme.mixed() + rng.normal(0, 3e-4, len(programme.mixed()))


def reader(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    """One reader, uncut, with their own pauses and character voices."""
    programme = Programme({}, rng)
    programme.put(voice(pool[take]), pool[take])
    return programme, programme.mixed()


def hour(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    """One voice's phrases, shuffled, each a little faster or slower and louder or softer."""
    programme, said = Programme({}, rng), phrases(voice(pool[take]))
    while programme.now_s < 3600:
        phrase = soxr.resample(said[rng.integers(len(said))], RATE * rng.uniform(0.98, 1.02), RATE)
        programme.put(phrase * rng.uniform(0.7, 1.4), pool[take])
        programme.pause(0.45)
    return programme, programme.mixed()


def music(pool: list[str], take: int, rng: np.random.Generator) -> Made:
    programme = Programme({}, rng)
    programme.put(tracks()[take])
    return programme, programme.mixed()


# Each case's takes in the reserved pool and in the tuning pool.
CASES: dict[Callable[[list[str], int, np.random.Generator], Made], tuple[int, int]] = {
    similar: (5, 10),
    telephone: (5, 10),
    quick: (3, 6),
    over_music: (4, 8),
    presenters: (3, 5),
    reader: (3, 10),
    hour: (1, 1),
    music: (4, 4),
}


def build(name: str) -> Path:
    """Return a folder of `CASE-TAKE.wav` and `.mp3` files with their references."""
    folder, pool, tuning = BUILD / "cases" / name, pool_of(name), name != "reserved"
    folder.mkdir(parents=True, exist_ok=True)
    for number, (case, takes) in enumerate(CASES.items()):
        for take in range(takes[tuning]):
            path = folder / f"{case.__name__}-{take}.wav"
            if not path.with_suffix(".rttm").exists():
                programme, samples = case(pool, take, np.random.default_rng([number, take]))
                programme.write(path, samples)
    for take, seed in enumerate([10, 11, 12, 13, 14, 15, 16, 17] if tuning else [6, 12, 18, 7]):
        if not (folder / f"spliced-{take}.stories").exists():
            _splice(pool, folder / f"spliced-{take}", seed, hard=take > 0)
    return folder


def _splice(pool: list[str], out: Path, seed: int, *, hard: bool) -> None:
    with TemporaryDirectory() as voices:
        for name in pool:
            Path(voices, f"{name}.opus").symlink_to(DATA.absolute() / "speakers" / f"{name}.opus")
        options = ["--seed", str(seed), "--minutes", "6", *["--hard"] * hard]
        subprocess.run(
            [sys.executable, TOOLS / "splice_newscast.py", voices, DATA / "music", out, *options], check=True
        )


if __name__ == "__main__":
    print(build(sys.argv[1]))
