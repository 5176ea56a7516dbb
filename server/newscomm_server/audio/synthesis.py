"""Speak text with Piper. Its engine is under the GPL, so it runs as a program of its own."""

import re
import sys
import wave
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

from newscomm_server.audio.batches import EngineError, as_line, run_engine
from newscomm_server.audio.tape import Floats
from newscomm_server.models import hub_file
from newscomm_shared.toc import AUDIO_RATE

_VOICES, _REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
_START_S, _LETTER_S = 120, 0.1  # Far more than Piper needs.
_SILENT, _MARGIN = 0.02, AUDIO_RATE // 50  # A share of the peak; samples that spare a soft consonant.


def voice_model(voice: str) -> Path:
    """Return the model of a voice such as en_US-john-medium, downloading it once."""
    stem = f"{voice.partition('_')[0]}/{voice.replace('-', '/')}/{voice}.onnx"
    hub_file(_VOICES, f"{stem}.json", _REVISION)
    return hub_file(_VOICES, stem, _REVISION)


def speak(voice: str, texts: Sequence[str], *, steady: bool = False, brisk: bool = False) -> list[Floats]:
    """Return each text as samples at AUDIO_RATE. Raises EngineError if one has nothing to say.

    Piper varies each reading, unless `steady`. A `brisk` one is about a fifth quicker.
    """
    # Piper would read what is in double brackets as phonemes.
    lines = "".join(re.sub(r"\[+", "[", as_line(text)) + "\n" for text in texts)
    with TemporaryDirectory() as folder:
        piper = [sys.executable, "-P", "-X", "utf8", "-m", "piper", "--sentence-silence", "0.45"]
        command = [*piper, "--model", str(voice_model(voice)), "--output-dir", folder]
        command += ["--noise-scale", "0", "--noise-w-scale", "0"] * steady + [
            "--length-scale",
            "0.75",
        ] * brisk
        run_engine("Piper", command, lines, _START_S + _LETTER_S * len(lines))
        sounds = [_samples(path) for path in sorted(Path(folder).iterdir(), key=lambda path: int(path.stem))]
    # Only their order tells which file is whose, and Piper passes over a blank line.
    if len(sounds) != len(texts) or not all(map(len, sounds)):
        raise EngineError("Piper found nothing to say")
    return sounds


def trimmed(samples: Floats) -> Floats:
    """Return speech without the silence at its ends."""
    loud = np.flatnonzero(np.abs(samples) >= np.abs(samples).max() * _SILENT)
    return samples[max(loud[0] - _MARGIN, 0) : loud[-1] + _MARGIN]


def _samples(path: Path) -> Floats:
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
        return np.asarray(soxr.resample(samples, file.getframerate(), AUDIO_RATE), np.float32)
