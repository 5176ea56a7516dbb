"""Run the real command, as a person would."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

NEWSCOMM = [sys.executable, "-m", "newscomm_shared"]


def attempt(*words):
    return subprocess.run([*NEWSCOMM, *map(str, words)], capture_output=True, text=True, timeout=300)


def newscomm(*words):
    done = attempt(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def json_lines(*words):
    return [json.loads(line) for line in newscomm(*words).splitlines()]


@contextmanager
def started(*words):
    with subprocess.Popen([*NEWSCOMM, *map(str, words)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def eventually(check, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def tone(path, hz=440, seconds=2, *options):
    """Write a sound file; each pitch is another recording."""
    path.parent.mkdir(parents=True, exist_ok=True)
    source = ["-f", "lavfi", "-i", f"sine=f={hz}:d={seconds}"]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *source, *options, path], check=True)
    return path
