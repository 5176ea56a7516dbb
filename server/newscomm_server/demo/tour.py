"""Run the main job as a person would: start a server, drop files, sync a box, press its keys."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import OUTBOX, TOC_FILE, Toc

NEWSCOMM = (sys.executable, "-P", "-m", "newscomm_shared")
TOUR = """wait:8 coarse-forward wait:2 coarse-forward wait:2 fine-forward wait:1 fine-back coarse-back
    next wait:8 keep fine-forward next wait:5 previous previous play"""


def run(folder: Path, audio: Path | None) -> None:
    server, box = folder / "server", folder / "box"
    _newscomm("server", "init", "--home", server)
    _newscomm("server", "add-box", "demo", "--home", server)
    _newscomm("device", "init", "--home", box, "--server", server / "boxes" / "demo")
    if audio:
        _link_into(server / "incoming", audio)
    else:
        from newscomm_server.demo.programmes import record_into

        record_into(server / "incoming")
    with _serving(server) as daemon:
        assert daemon.stdout
        console = f"The server's console is at {daemon.stdout.readline().decode().rpartition(' ')[2].strip()}"
        print(console)
        _await_recordings(server, daemon)
        print(_newscomm("device", "sync", "--home", box))
        if sys.stdin.isatty() and sys.stdout.isatty():
            subprocess.run(
                [*NEWSCOMM, "device", "simulate", "--home", box, "--caption", console], check=False
            )
        else:
            _show_tour(box)


def _newscomm(*words: object) -> str:
    done = subprocess.run([*NEWSCOMM, *map(str, words)], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise NewsCommError(f"the demo stopped at: newscomm {words[0]} {words[1]}")
    return done.stdout


def _link_into(incoming: Path, audio: Path) -> None:
    """A folder with radio/, podcasts/ or books/ in it is taken as laid out; any other is one series."""
    if not audio.exists():
        raise NewsCommError(f"{audio} does not exist; name a folder of audio files")
    laid_out = [kind for kind in incoming.iterdir() if (audio / kind.name).is_dir()]
    for kind in laid_out:
        kind.rmdir()
        kind.symlink_to(audio / kind.name)
    if not laid_out:
        (incoming / "podcasts" / audio.name.lstrip(".")).symlink_to(audio)


@contextmanager
def _serving(server: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run the daemon, with its log in a file so that it cannot scribble on the simulator."""
    from newscomm_server.models import fetch_models

    fetch_models()
    command = [*NEWSCOMM, "server", "run", "--home", str(server)]
    with (
        (server / "log.txt").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as daemon,
    ):
        try:
            yield daemon
        finally:
            daemon.terminate()


def _await_recordings(server: Path, daemon: subprocess.Popen[bytes]) -> None:
    """Wait for all of a few files, or the first few of many: a later sync brings the rest."""
    told: set[str] = set()
    while daemon.poll() is None:
        files = [
            json.loads(line) for line in _newscomm("server", "list", "--json", "--home", server).splitlines()
        ]
        settled = [file for file in files if file["state"] == "ready" or file["reason"]]
        for file in settled:
            if file["path"] not in told:
                print(f"  {file['source']}: {file['title']} ({file['reason'] or 'ready'})", flush=True)
                told.add(file["path"])
        ready = sum(file["state"] == "ready" for file in files)
        time.sleep(1)
        if len(settled) == len(files) or ready >= 5:
            if not ready:
                raise NewsCommError("there is no playable audio to try")
            return _await_titles(server / "boxes" / "demo" / OUTBOX / TOC_FILE)
    raise NewsCommError(f"the server stopped: {(server / 'log.txt').read_text().strip()}")


def _await_titles(toc_file: Path) -> None:
    """A real box would get them at its next sync, but the demo syncs only once."""
    for _ in range(120):
        if (entries := Toc.load(toc_file).entries) and all("title" in entry.files for entry in entries):
            return
        time.sleep(0.5)


def _show_tour(box: Path) -> None:
    print("There is no terminal, so here is a scripted tour, without sound.")
    for line in _newscomm("device", "simulate", "--home", box, "--keys", TOUR).splitlines():
        shown = json.loads(line)
        top, bottom = shown["lcd"]
        print(f"\n  +{'-' * 16}+\n  |{top}|  {shown['key']}")
        print(f"  |{bottom}|  at {shown['position_s']:.1f} s of {shown['title']}\n  +{'-' * 16}+")
