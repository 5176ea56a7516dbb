"""Speak text with Piper. Its engine is under the GPL, so it runs as a program of its own."""

import subprocess
import sys
import wave
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

from newscomm_server.audio.tape import Floats
from newscomm_server.models import hub_file
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import AUDIO_RATE

_VOICES, _REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"


def voice_model(voice: str) -> Path:
    """Return the model of a voice such as en_US-john-medium, downloading it once."""
    stem = f"{voice.partition('_')[0]}/{voice.replace('-', '/')}/{voice}.onnx"
    hub_file(_VOICES, f"{stem}.json", _REVISION)
    return hub_file(_VOICES, stem, _REVISION)


def speak(voice: str, texts: Sequence[str], *, steady: bool = False) -> list[Floats]:
    """Return each text, which must have a word in it, as samples at AUDIO_RATE.

    Piper varies each reading, unless `steady`.
    """
    lines = "".join(" ".join(text.split()) + "\n" for text in texts)
    with TemporaryDirectory() as folder:
        piper = [sys.executable, "-P", "-X", "utf8", "-m", "piper", "--sentence-silence", "0.45"]
        command = [*piper, "--model", str(voice_model(voice)), "--output-dir", folder]
        command += ["--noise-scale", "0", "--noise-w-scale", "0"] * steady
        done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise NewsCommError(f"Piper could not speak: {done.stderr.strip().rpartition(chr(10))[2]}")
        return [_samples(path) for path in sorted(Path(folder).iterdir(), key=lambda path: int(path.stem))]


def _samples(path: Path) -> Floats:
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
        return np.asarray(soxr.resample(samples, file.getframerate(), AUDIO_RATE), np.float32)
