"""The three players behind one interface, and the hour of news that they all play."""

import hashlib
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.places import BUILD, DATA
from newscomm_device.home import Home
from newscomm_device.player.messages import Key
from newscomm_device.player.shelf import Shelf
from newscomm_device.settings import DEFAULT_PINS, first_settings
from newscomm_server.audio.encode import write_opus
from newscomm_shared.structure import Point, Span, Structure
from newscomm_shared.toc import AUDIO_RATE, INBOX, MEDIA, OUTBOX, TOC_FILE, Entry, MediaFile, Toc

SPEED = 1.5
HOUR_S, STORY_S = 3600, 60
# Stories take turns to carry these tones, which are above every cue. So a recording shows when a jump
# has landed, and any silence in it is a fault.
PILOTS_HZ = (2400, 3600)
NEWS = BUILD / "playback" / "news.opus"
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]


class Running(NamedTuple):
    pid: int
    jump: Callable[[int], object]  # To the start of this story, which is the next one.


def make_news() -> None:
    if NEWS.exists():
        return
    NEWS.parent.mkdir(parents=True, exist_ok=True)
    decode = ["-i", DATA / "newscasts" / "plain1.mp3", "-ar", str(AUDIO_RATE), "-ac", "1", "-f", "f32le", "-"]
    speech = np.frombuffer(subprocess.check_output([*FFMPEG, *decode]), np.float32)
    time_s = np.arange(STORY_S * AUDIO_RATE) / AUDIO_RATE
    stories = [
        (0.3 * voices + 0.15 * np.sin(2 * np.pi * pitch_hz * time_s)).astype(np.float32)
        for voices, pitch_hz in zip(np.resize(speech, (2, len(time_s))), PILOTS_HZ, strict=True)
    ]
    write_opus(stories * (HOUR_S // STORY_S // 2), partial := NEWS.with_suffix(".partial"))
    partial.rename(NEWS)


def _store(media: Path, content: bytes, suffix: str) -> MediaFile:
    file = MediaFile(f"{hashlib.sha256(content).hexdigest()}.{suffix}", len(content))
    (media / file.name).write_bytes(content)
    return file


def make_box(folder: Path, recordings: int, *, sound: Path = NEWS) -> Home:
    """Make a box, and a server folder that offers it three more hours."""
    home, outbox = Home(folder / "box"), folder / "server" / OUTBOX
    for needed in (home.media, outbox / MEDIA, outbox.parent / INBOX):
        needed.mkdir(parents=True)
    home.settings.write_text(first_settings(str(outbox.parent)))
    structure = Structure(
        duration_s=HOUR_S,
        points=tuple(Point(time_s, 0.3 if time_s % STORY_S else 0.9) for time_s in range(4, HOUR_S, 4)),
        pauses=tuple(Span(time_s - 1.2, time_s) for time_s in range(4, HOUR_S, 4)),
    )
    files = {
        "audio": _store(home.media, sound.read_bytes(), "opus"),
        "structure": _store(home.media, structure.to_bytes(), "json"),
    }
    entry = Entry(id="", source="News", kind="series", title="", duration_s=HOUR_S, files=files)
    entry = replace(entry, speed=SPEED, shorten_pauses=True)
    entries = [replace(entry, id=f"part-{n}", title=f"Part {n}") for n in range(recordings)]
    Shelf(library="bench", generation=1, entries=tuple(entries)).save(home.shelf)
    for n in range(3):
        retag = [*FFMPEG, "-i", NEWS, "-c", "copy", "-metadata", f"title={n}", "-f", "opus", "-"]
        audio = _store(outbox / MEDIA, subprocess.check_output(retag), "opus")
        entries.append(replace(entry, id=f"new-{n}", title=f"New {n}", files=files | {"audio": audio}))
    Toc(library="bench", generation=2, entries=tuple(entries)).save(outbox / TOC_FILE)
    return home


@contextmanager
def _process(command: list[object], env: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    with (
        (NEWS.parent / "players.log").open("a") as log,
        subprocess.Popen(
            list(map(str, command)), env=env, bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def daemon(home: Home, env: dict[str, str]) -> Iterator[tuple[int, Callable[[Key], object]]]:
    """Yield the process's id, and a way to press its keys."""
    pins = Path(__file__).with_name("mock_pins.py")
    with _process([sys.executable, pins, "device", "run", "--home", home.root], env) as process:
        yield process.pid, lambda key: process.stdin.write(b"%d\n" % DEFAULT_PINS[key])


@contextmanager
def newscomm(home: Home, env: dict[str, str]) -> Iterator[Running]:
    with daemon(home, env) as (pid, press):
        yield Running(pid, lambda story: press(Key.COARSE_FORWARD))


@contextmanager
def mpv(folder: Path, env: dict[str, str]) -> Iterator[Running]:
    control = folder / "mpv"
    options = ["--no-config", "--no-terminal", "--no-video", "--ao=alsa", f"--speed={SPEED}"]
    with (
        _process(["mpv", *options, f"--input-ipc-server={control}", NEWS], env) as process,
        socket.socket(socket.AF_UNIX) as link,
    ):

        def jump(story: int) -> None:
            if story == 1:
                link.connect(str(control))
            link.sendall(json.dumps({"command": ["seek", story * STORY_S, "absolute"]}).encode() + b"\n")

        yield Running(process.pid, jump)


@contextmanager
def mpd(folder: Path, env: dict[str, str]) -> Iterator[Running]:
    control, settings = folder / "mpd", folder / "mpd.conf"
    control.unlink(missing_ok=True)
    settings.write_text(f'bind_to_address "{control}"\naudio_output {{\ntype "alsa"\nname "car"\n}}\n')
    with _process(["mpd", "--no-daemon", settings], env) as process, socket.socket(socket.AF_UNIX) as link:
        while link.connect_ex(str(control)):
            if process.poll() is not None:
                raise RuntimeError(f"MPD did not start; see {NEWS.parent / 'players.log'}")
            time.sleep(0.002)
        link.sendall(f'add "file://{NEWS}"\nplay\n'.encode())
        yield Running(process.pid, lambda story: link.sendall(b"seekcur %d\n" % (story * STORY_S)))
