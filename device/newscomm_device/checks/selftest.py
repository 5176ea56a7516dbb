"""Check a box's parts one by one. At a terminal, a person presses, looks and listens too."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.speaker import Speaker
from newscomm_device.checks.sd_card import check_card
from newscomm_device.controls.buttons import Buttons
from newscomm_device.display.glyphs import PLAYING, SYNCED
from newscomm_device.display.lcd import Frame, Lcd
from newscomm_device.display.screen import progress_bar
from newscomm_device.gpio import input_pin
from newscomm_device.home import Home
from newscomm_device.player.messages import Key, Play
from newscomm_device.settings import Settings
from newscomm_device.sync.link import Link
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sha256_of
from newscomm_shared.toc import AUDIO_RATE, TOC_FILE, Entry, MediaFile, Toc

PATIENCE_S = 15.0
TONE_S = 6.0
HEARD_S = 1.0
FAST = 1.5
MOST_LOAD = 0.8  # The rest of the core is for the buttons, the display and sync.
PATTERN = Frame(("NewsComm test  " + SYNCED, PLAYING + progress_bar(0.5, 15)))


def selftest(home: Home, settings: Settings, *, attended: bool) -> list[str]:
    """Print a line for each check, and return the names of those that failed."""
    failed = []
    with home.player_running(), TemporaryDirectory(prefix="newscomm") as scratch:
        checks = _Checks(settings, Path(scratch), attended)
        named: dict[str, Callable[[], str | None]] = {
            "card": lambda: check_card(home.root),
            "buttons": checks.buttons,
            "display": checks.display,
            "ignition": checks.ignition,
            "sound": checks.sound,
            "server": checks.server,
            "imports": checks.imports,
            "decode": lambda: checks.load(1.0),
            "stretch": lambda: checks.load(FAST),
            "mic": checks.microphone,
            "voice": checks.voice,
        }
        for name, check in named.items():
            try:
                verdict, detail = ("ok", found) if (found := check()) else ("-", "this box has none")
            except (NewsCommError, OSError) as error:
                verdict, detail = "FAIL", str(error)
                failed.append(name)
            print(f"{verdict:<5}{name:<10}{detail}", flush=True)
    return failed


class _Checks:
    """Each returns what it found, or None for a part that the box does not have, or raises."""

    def __init__(self, settings: Settings, scratch: Path, attended: bool) -> None:
        self._settings, self._scratch, self._attended = settings, scratch, attended

    def buttons(self) -> str | None:
        if not (pins := self._settings.buttons):
            return None
        presses: SimpleQueue[Key] = SimpleQueue()
        with closing(Buttons(pins, presses.put)) as buttons:
            if buttons.fault:
                raise NewsCommError(buttons.fault)
            if held := buttons.held():
                raise NewsCommError(f"stuck down: {', '.join(held)}")
            if not self._attended:
                return f"{len(pins)} pins are free and none is stuck; nobody pressed them"
            if faults := [fault for key, pin in pins.items() if (fault := _try_button(key, pin, presses))]:
                raise NewsCommError("; ".join(faults))
        return f"all {len(pins)} answered"

    def display(self) -> str | None:
        if self._settings.display.wiring == "none":
            return None
        with closing(Lcd(self._settings.display)) as lcd:
            lcd.show(PATTERN)
            if lcd.fault:
                raise NewsCommError(lcd.fault)
            self._confirm('Does it show "NewsComm test" over a half-full bar?', "turn its contrast screw")
        return f"sent a pattern to the display {lcd.where}"

    def ignition(self) -> str | None:
        if not (ignition := self._settings.ignition):
            return None
        with input_pin(ignition.sense_pin, pull_up=ignition.on_level == "low") as sense:
            if not sense.is_active:
                raise NewsCommError("it reads off, so the player would shut down; check the key and on_level")
        return "it reads on"

    def sound(self) -> str:
        renderer = Renderer(self._scratch)
        renderer.wanted = Play(1, self._tone, TONE_S - HEARD_S)
        give_up_s = time.monotonic() + PATIENCE_S
        taken: list[int] = []  # A write that hangs counts as heard, but never reaches the tap.
        speaker = Speaker(renderer, self._settings.audio, tap=lambda block: taken.append(len(block)))
        with closing(renderer), closing(speaker):
            while renderer.heard.status != "ended" or sum(taken) < HEARD_S * AUDIO_RATE:
                if speaker.missing or time.monotonic() > give_up_s:
                    raise NewsCommError("no sound card took the tone; `python -m sounddevice` lists them")
                time.sleep(0.05)
        self._confirm("Did you hear a tone?", "check the volume, the lead and audio.device")
        return "played a tone"

    def server(self) -> str:
        path = self._scratch / TOC_FILE
        Link(self._settings.sync, self._scratch).fetch_toc(path)
        toc = Toc.from_bytes(path.read_bytes(), origin="the server's TOC")
        return f"{self._settings.sync.server} lists {len(toc.entries)} for this box"

    def imports(self) -> str:
        start_s = time.monotonic()
        code = "import newscomm_device.commands, newscomm_device.daemon.main, sounddevice"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, errors="replace")
        if done.returncode:
            raise NewsCommError(done.stderr.strip().rpartition("\n")[2])
        return f"{time.monotonic() - start_s:.2f} s to start Python and load the player"

    def load(self, speed: float) -> str:
        frames = 0
        with closing(Renderer(self._scratch)) as renderer:
            renderer.wanted = Play(1, self._tone, 0.0, speed=speed)
            start_s = time.thread_time()
            while renderer.heard.status not in ("ended", "failed"):
                frames += len(renderer.render())
            share = (time.thread_time() - start_s) / (frames / AUDIO_RATE)
        if renderer.heard.status == "failed":
            raise NewsCommError("Opus does not decode")
        found = f"Opus at {speed:g}x takes {share:.1%} of one core"
        if share > MOST_LOAD:
            raise NewsCommError(f"{found}, which would stutter")
        return found

    def microphone(self) -> str | None:
        if not self._settings.voice.enabled:
            return None
        from newscomm_device.checks.voice import check_microphone

        return check_microphone(self._settings.voice.device, attended=self._attended)

    def voice(self) -> str | None:
        if not self._settings.voice.enabled:
            return None
        from newscomm_device.checks.voice import time_recogniser

        return time_recogniser()

    @cached_property
    def _tone(self) -> Entry:
        """A quiet tone with some hiss, which gives the decoder as much to do as speech does."""
        time_s = np.arange(round(TONE_S * AUDIO_RATE)) / AUDIO_RATE
        hiss = np.random.default_rng(0).normal(0, 0.003, len(time_s))
        draft = self._scratch / "tone"
        try:
            soundfile.write(
                draft, 0.15 * np.sin(2 * np.pi * 440 * time_s) + hiss, AUDIO_RATE, "OPUS", format="OGG"
            )
        except (soundfile.SoundFileError, ValueError) as error:
            raise NewsCommError(f"libsndfile cannot make Opus: {error}") from None
        file = MediaFile(f"{sha256_of(draft)}.opus", draft.stat().st_size)
        draft.rename(self._scratch / file.name)
        files = {"audio": file, "structure": file}  # An entry must list both; only the audio is read.
        return Entry(id="tone", source="", kind="series", title="", duration_s=TONE_S, files=files)

    def _confirm(self, question: str, advice: str) -> None:
        if not self._attended:
            return
        with suppress(EOFError):
            if input(f"     {question} [y/n] ").strip().lower().startswith("y"):
                return
        raise NewsCommError(advice)


def _try_button(key: str, pin: int, presses: SimpleQueue[Key]) -> str:
    """Return what is wrong with one button, if anything."""
    while not presses.empty():
        presses.get()
    print(f"     Press {key} (GPIO {pin}).", flush=True)
    try:
        pressed = presses.get(timeout=PATIENCE_S)
    except Empty:
        return f"{key} did not answer"
    return "" if pressed == key else f"{key} is wired as {pressed}"
