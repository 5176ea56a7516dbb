"""Run the peer diarizer senko, in a venv that is made on first use: build/senko, or NEWSCOMM_SENKO_VENV."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from benchmarks.places import BUILD, DATA, TOOLS
from benchmarks.studio import RATE, samples_of
from newscomm_shared.structure import Turn

VENV = Path(os.environ.get("NEWSCOMM_SENKO_VENV", BUILD / "senko"))


def _python() -> Path:
    python = VENV / "bin" / "python"
    present = "from importlib.metadata import version; version('senko'); version('kaldi-native-fbank')"
    if not python.exists() or subprocess.run([python, "-c", present], capture_output=True).returncode:
        print(f"Installing senko and torch, several GB, in {VENV} (once)", file=sys.stderr)
        subprocess.run([_older_python(), "-m", "venv", "--clear", VENV], check=True)
        packages = ["senko==0.2.2", "kaldi-native-fbank", "torch==2.13.0"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def _older_python() -> Path:
    """senko has no build for 3.14. A pyenv shim is on the path even when it cannot run."""
    for version, folder in product(("3.13", "3.12", "3.11"), os.get_exec_path()):
        python = Path(folder, f"python{version}")
        if python.exists() and not subprocess.run([python, "-V"], capture_output=True).returncode:
            return python
    sys.exit("senko needs Python 3.11 to 3.13; install one, or name its venv in NEWSCOMM_SENKO_VENV")


def run(files: list[Path]) -> Iterator[tuple[list[Turn], float]]:
    """Yield each file's turns and CPU time. The runner stops at a file with no speech, which has no turns."""
    with TemporaryDirectory() as scratch:
        waves = [Path(scratch, f"{number}.wav") for number in range(len(files))]
        for path, wave in zip(files, waves, strict=True):
            soundfile.write(wave, samples_of(path), RATE, "PCM_16")
        # The runner warms up on the smallest file, so that one must have speech.
        warm_up = Path(scratch, "warm-up.wav")
        soundfile.write(warm_up, samples_of(DATA / "speakers" / "1089.opus")[: 12 * RATE], RATE, "PCM_16")
        while waves:
            command = [_python(), TOOLS / "senko_baseline.py", *waves, warm_up]
            done = subprocess.run(command, capture_output=True, text=True)
            results = [json.loads(line) for line in done.stdout.splitlines()][: len(waves)]
            for result in results:
                yield [Turn(*turn) for turn in result["turns"]], result["cpu_s"]
            if len(results) < len(waves):
                if "'NoneType' object is not subscriptable" not in done.stderr:
                    sys.exit(f"senko failed on {files[-len(waves) + len(results)]}:\n{done.stderr}")
                yield [], 0.0
            waves = waves[len(results) + 1 :]
