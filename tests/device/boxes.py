"""Build a box's home from generated recordings, and drive it through the command."""

import hashlib
import io
import json
from contextlib import redirect_stdout
from functools import cache

import numpy as np
import soundfile

from newscomm_device.home import Home
from newscomm_device.player.shelf import Shelf
from newscomm_device.settings import first_settings
from newscomm_shared.cli import main
from newscomm_shared.structure import Point, Structure
from newscomm_shared.toc import AUDIO_RATE, Entry, MediaFile

POINTS = (Point(3, 0.3), Point(6, 0.3), Point(10, 0.9), Point(14, 0.3))


@cache
def opus(duration_s):
    """A low rising tone: no two moments are alike, and any click stands out."""
    time_s = np.arange(round(duration_s * AUDIO_RATE)) / AUDIO_RATE
    file = io.BytesIO()
    tone = 0.4 * np.cos(2 * np.pi * (101 + 100 * time_s / duration_s) * time_s)
    soundfile.write(file, tone, AUDIO_RATE, format="OGG", subtype="OPUS")
    return file.getvalue()


def store(home, content, suffix):
    file = MediaFile(f"{hashlib.sha256(content).hexdigest()}.{suffix}", len(content))
    (home.media / file.name).write_bytes(content)
    return file


def recording(home, title, *, duration_s=20.0, points=POINTS, source="Radio", kind="series", stories=()):
    inside = tuple(point for point in points if point.time_s < duration_s)
    files = {
        "audio": store(home, opus(duration_s), "opus"),
        "structure": store(
            home, Structure(duration_s=duration_s, points=inside, stories=stories).to_bytes(), "json"
        ),
    }
    return Entry(id=title, source=source, kind=kind, title=title, duration_s=duration_s, files=files)


def shelve(home, *entries, **fields):
    Shelf(library="test", generation=1, entries=entries, **fields).save(home.shelf)


def make_box(root, *titles):
    home = Home(root)
    home.media.mkdir(parents=True)
    home.settings.write_text(first_settings(str(root / "no-server")))
    shelve(home, *(recording(home, title) for title in titles))
    return home


def device(home, *words):
    """Run a device command, and return its JSON lines."""
    with redirect_stdout(io.StringIO()) as output:
        assert main(["device", *map(str, words), "--home", str(home.root)]) == 0
    return [json.loads(line) for line in output.getvalue().splitlines()]


def simulate(home, keys, *options):
    return device(home, "simulate", "--keys", keys, *options)
