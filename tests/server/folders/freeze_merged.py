"""Made merged.tar.xz. It must run against commit c102536, which took an author's books for one."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from newscomm_device.home import Home
from newscomm_device.store.notes import save_note
from tests.running import json_lines, newscomm, tone

ROOT = Path("/tmp/newscomm-merged")
FILES = {
    "Jane Austen/Emma/Chapter One": (),
    "Jane Austen/Emma/Chapter Two": (),
    "Jane Austen/Emma/Chapter Three": (),
    "Jane Austen/Persuasion/CD1/01": ("-metadata", "title=Persuasion"),
    "Jane Austen/Persuasion/CD2/01": ("-metadata", "title=Persuasion"),
    "Wells/Kipps": ("-metadata", "album=Kipps"),
    "Wells/Tono-Bungay": ("-metadata", "album=Tono-Bungay"),
    os.fsdecode("Война/a".encode("cp1251")): (),
    os.fsdecode("Идиот/b".encode("cp1251")): (),
}


def main():
    shutil.rmtree(ROOT, ignore_errors=True)
    server, box = ("--home", ROOT / "server"), ("--home", ROOT / "car")
    newscomm("server", "init", *server)
    (ROOT / "server/server.toml").write_text('settle_s = 0\nvoice = ""\nwhisper = ""\n')
    newscomm("server", "add-box", "car", *server)
    for pitch, (name, tags) in enumerate(FILES.items(), 3):
        tone(ROOT / f"server/incoming/books/{name}.opus", pitch * 100, 3, "-b:a", "6k", *tags)
    newscomm("server", "scan", *server)
    newscomm("server", "source", "Jane Austen", "--speed", "1.25", *server)
    newscomm("server", "box", "--favourites", "Jane Austen", *server)
    newscomm("device", "init", "--server", ROOT / "server/boxes/car", *box)
    newscomm("device", "sync", *box)
    newscomm("device", "simulate", "--keys", "wait:3.8 keep mark speed", *box)
    (begun,) = (one for one in json_lines("device", "list", "--json", *box) if one["kept"])
    save_note(Home(ROOT / "car"), np.arange(1600) % 50, 16_000, begun["id"], 0.5)
    newscomm("device", "sync", *box)
    newscomm("server", "scan", *server)
    with closing(sqlite3.connect(ROOT / "server/library.db")) as library:
        library.execute("VACUUM")
    print(shutil.make_archive(str(Path(__file__).with_name("merged")), "xztar", ROOT))
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
