"""Store a small server home and box home as this version writes them. Run it once for each release.

python -m tests.frozen.freeze
"""

import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import numpy as np

from newscomm_device.home import Home
from newscomm_device.store.notes import save_note
from tests.running import newscomm, tone

ROOT = Path("/tmp/newscomm-frozen")  # The homes name their own paths, so this one is fixed and plain.


def main():
    shutil.rmtree(ROOT, ignore_errors=True)
    server, box = ("--home", ROOT / "server"), ("--home", ROOT / "box")
    newscomm("server", "init", *server)
    (ROOT / "server/server.toml").write_text('version = 1\nsettle_s = 0\nvoice = ""\nwhisper = ""\n')
    newscomm("server", "add-box", "car", *server)
    for pitch, name in enumerate(("radio/World/Seven", "books/Emma/Part 1", "books/Emma/Part 2"), 3):
        tone(ROOT / f"server/incoming/{name}.opus", pitch * 100, 3, "-b:a", "6k")
    newscomm("server", "scan", *server)
    newscomm("server", "source", "Emma", "--speed", "1.25", *server)
    newscomm("server", "box", "--favourites", "Emma", "--budget-mb", "500", *server)
    newscomm("device", "init", "--server", ROOT / "server/boxes/car", *box)
    newscomm("device", "sync", *box)
    newscomm("device", "simulate", "--keys", "wait:3.8 keep mark volume-down", *box)
    save_note(Home(ROOT / "box"), np.arange(1600) % 50, 16_000, "", 0)
    newscomm("device", "sync", *box)
    newscomm("server", "scan", *server)
    with closing(sqlite3.connect(ROOT / "server/library.db")) as library:
        library.execute("VACUUM")
    print(shutil.make_archive(str(Path(__file__).with_name(version("newscomm"))), "xztar", ROOT))
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
