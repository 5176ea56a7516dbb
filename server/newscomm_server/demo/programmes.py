"""Record the demo's fictional programmes from the scripts beside this file.

A script's line is `A: words` or `B: words`. A blank line starts a story, which a jingle announces in news.
"""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.synthesis import speak
from newscomm_server.audio.tape import Floats
from newscomm_shared.toc import AUDIO_RATE

SCRIPTS = Path(__file__).with_name("scripts")
VOICES = {"A": "en_US-ljspeech-medium", "B": "en_US-john-medium"}


def record_into(incoming: Path) -> None:
    cache = user_cache_path("newscomm") / "demo"
    cache.mkdir(parents=True, exist_ok=True)
    for script in sorted(SCRIPTS.rglob("*.txt")):
        name = script.relative_to(SCRIPTS).with_suffix(".opus")
        recorded = cache / f"{hashlib.sha256(script.read_bytes()).hexdigest()}.opus"
        if not recorded.exists():
            print(f"Recording {name}", flush=True)
            draft = recorded.with_suffix(".part")
            write_opus(_perform(script.read_text().splitlines(), jingles=name.parts[0] == "radio"), draft)
            draft.replace(recorded)
        (incoming / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(recorded, incoming / name)


def _perform(lines: list[str], *, jingles: bool) -> Iterator[Floats]:
    cast = {line[0] for line in lines if line}
    readings = {
        role: iter(speak(VOICES[role], [line[3:] for line in lines if line[:1] == role])) for role in cast
    }
    yield _silence(0.3)
    for line in lines:
        if line:
            yield next(readings[line[0]]) * np.float32(0.5)
        else:
            yield _jingle() if jingles else _silence(0.8)
        yield _silence(0.45)


def _silence(seconds: float) -> Floats:
    return np.zeros(round(seconds * AUDIO_RATE), np.float32)


def _jingle() -> Floats:
    time_s = np.arange(round(2.4 * AUDIO_RATE)) / AUDIO_RATE
    since_s = np.maximum(time_s - np.array([[0], [0.3], [0.6], [0.9]]), 0)
    chimes = np.sin(2 * np.pi * np.array([[392], [494], [587], [784]]) * since_s) * np.exp(-2 * since_s)
    return np.asarray(0.12 * chimes.sum(axis=0) * np.minimum(1, 10 * time_s[::-1]), np.float32)
