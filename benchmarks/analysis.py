"""NewsComm beside senko on the spliced newscasts: speaker changes, and speed on one thread.

    python -m benchmarks.analysis

senko runs in a venv of its own, which is made on first use: build/senko, or NEWSCOMM_SENKO_VENV.
Exits 1 if a target is missed.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from newscomm_server.analysis import frames, networks
from newscomm_server.analysis.scoring import Score, count_hits, read_rttm, score
from newscomm_server.audio.decode import decode
from newscomm_server.audio.tape import blank_tape
from newscomm_server.prepare import analyze, prepare
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Turn

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("NEWSCOMM_TEST_DATA", ROOT.parent / "shared" / "data"))
SENKO_VENV = Path(os.environ.get("NEWSCOMM_SENKO_VENV", ROOT / "build" / "senko"))
SENKO_SCRIPT = DATA.parent / "tools" / "senko_baseline.py"


def senko_python() -> Path:
    python = SENKO_VENV / "bin" / "python"
    present = "from importlib.metadata import version; version('senko'); version('kaldi-native-fbank')"
    if not python.exists() or subprocess.run([python, "-c", present], capture_output=True).returncode:
        print(f"Installing senko in {SENKO_VENV} (once)", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", SENKO_VENV], check=True)
        for packages in (["torch==2.13.0"], ["senko==0.2.2", "kaldi-native-fbank"]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def run_senko(files: list[Path], scratch: Path) -> tuple[list[list[Turn]], float]:
    """Return each file's turns, and the CPU time for all."""
    waves = [scratch / f"{path.stem}.wav" for path in files]
    for path, wave in zip(files, waves, strict=True):
        with blank_tape(frames.RATE) as tape:
            decode(path, tape, lambda share: None)
            soundfile.write(wave, tape.read(0, tape.length), tape.rate, "PCM_16")
    done = subprocess.run([senko_python(), SENKO_SCRIPT, *waves], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"senko failed:\n{done.stderr}")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    return [[Turn(*turn) for turn in r["turns"]] for r in results], sum(r["cpu_s"] for r in results)


def total(files: list[Path], found: list) -> Score:
    truths = [read_rttm(path.with_suffix(".rttm").read_text()) for path in files]
    return sum(map(score, truths, found), Score())


def row(name: str, result: Score, speed: float) -> str:
    shares = result.hit_rate, result.false_alarm_rate, result.indexing_accuracy
    return f"{name:10}" + "".join(f"{share:>14.1%}" for share in shares) + f"{speed:>10.1f}"


def main() -> int:
    files = sorted(DATA.glob("newscasts/*.mp3"))
    if not files or not SENKO_SCRIPT.exists():
        sys.exit(f"needs {DATA}/newscasts and {SENKO_SCRIPT}; set NEWSCOMM_TEST_DATA")
    networks.load()
    with TemporaryDirectory() as scratch:
        print("Running NewsComm", file=sys.stderr)
        started_s = time.process_time()
        structures = [analyze(path, threads=1) for path in files]
        analysed_s = time.process_time()
        for path in files:
            prepare(path, Path(scratch) / "audio.opus", threads=1)
        prepared_s = time.process_time()
        print("Running senko, which takes a few minutes", file=sys.stderr)
        senko_turns, senko_s = run_senko(files, Path(scratch))

    audio_s = sum(structure.duration_s for structure in structures)
    ours = total(files, [structure.turns for structure in structures])
    lead = senko_s / (analysed_s - started_s)
    print(f"{len(files)} programmes, {audio_s / 60:.0f} minutes, {ours.true_changes} speaker changes")
    print(f"{'':10}{'hits':>14}{'false alarms':>14}{'indexing':>14}{'speed':>10}")
    print(row("NewsComm", ours, audio_s / (analysed_s - started_s)))
    print(row("senko", total(files, senko_turns), audio_s / senko_s))
    print("Speed is audio seconds per CPU second. NewsComm's includes decoding and levelling.")
    print(f"With Opus encoding too: {senko_s / (prepared_s - analysed_s):.1f} times senko's speed")

    # A programme's first story needs no jump.
    stories_s = [[float(s) for s in path.with_suffix(".stories").read_text().split()[1:]] for path in files]
    jumps_s = [landings_s(structure, COARSE) for structure in structures]
    found, stories, jumps = (
        sum(map(count_hits, stories_s, jumps_s)),
        *(sum(map(len, s)) for s in (stories_s, jumps_s)),
    )
    print(f"Coarse jumps find {found} of {stories} story starts; {jumps - found} of {jumps} land elsewhere")

    targets = {
        f"hits {ours.hit_rate:.1%}, at least 90%": ours.hit_rate >= 0.9,
        f"false alarms {ours.false_alarm_rate:.1%}, at most 10%": ours.false_alarm_rate <= 0.1,
        f"{lead:.1f} times senko's speed, at least 5": lead >= 5,
    }
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
