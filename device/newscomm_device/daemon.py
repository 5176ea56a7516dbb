"""The one loop that owns the player's state and carries out its effects."""

import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.speaker import Speaker
from newscomm_device.background import Latest
from newscomm_device.buttons import buttons
from newscomm_device.display.lcd import Lcd
from newscomm_device.display.screen import Screen, compose
from newscomm_device.home import Home
from newscomm_device.journal import Journal
from newscomm_device.player.machine import step
from newscomm_device.player.messages import (
    Event,
    Hush,
    Key,
    Load,
    Loaded,
    Play,
    PoweredOn,
    Save,
    Shelved,
    Tell,
)
from newscomm_device.player.state import State
from newscomm_device.settings import Settings
from newscomm_device.shelf import Shelf, load_shelf
from newscomm_device.sync.status import load_status
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Entry

log = logging.getLogger(__name__)

TICK_S = 0.2
NOTICE_S = 2.0
SYNC_NOTICES = {"syncing": "Syncing", "done": "Synced", "failed": "Sync failed"}


class Box:
    """Other threads may only call `press`. Whoever calls `turn` supplies the time."""

    def __init__(self, home: Home, lcd: Lcd) -> None:
        self.stopping = False
        self.fault = ""  # Shown for as long as it lasts.
        self.renderer = Renderer(home.media)
        self._home = home
        self._keys: SimpleQueue[Key] = SimpleQueue()
        self._shelf_file, self._status_file = _Watched(home.shelf), _Watched(home.sync_status)
        self._now_s, self._notice, self._notice_until_s = 0.0, "", 0.0
        self._screen: Screen | None = None
        journal = Journal(home)
        self._saver = Latest(journal.write, "journal")
        self.display = Latest(lcd.show, "display")
        self.state = State(history=journal.history)
        self._handle(PoweredOn(self._read_shelf() or Shelf(), journal.playing))

    def press(self, key: Key) -> None:
        self._keys.put(key)

    def turn(self, now_s: float, *, wait_s: float = 0.0) -> None:
        """Take in what has happened, after waiting up to `wait_s` for a press."""
        self._now_s, key = now_s, None
        with suppress(Empty):
            key = self._keys.get(timeout=wait_s)
        self._handle(self.renderer.heard)
        if key:
            self._notice = ""
            self._handle(key)
        if self._status_file.changed():
            self._tell(SYNC_NOTICES.get(load_status(self._home).state, ""))
        if self._shelf_file.changed() and (shelf := self._read_shelf()):
            self._handle(Shelved(shelf))
        notice = self._notice if now_s < self._notice_until_s else ""
        if (screen := compose(self.state, notice or self.fault)) != self._screen:
            self._screen = screen
            self.display.offer(screen)

    def close(self) -> None:
        self._handle(self.renderer.heard)
        self._saver.offer(self.state)
        self._saver.close()
        self.display.close()

    def _handle(self, event: Event) -> None:
        self.state, effects = step(self.state, event)
        for effect in effects:
            match effect:
                case Play():
                    self.renderer.wanted = effect
                case Hush():
                    self.renderer.wanted = None
                case Load(entry):
                    self._handle(Loaded(self._read_structure(entry)))
                case Tell(text):
                    self._tell(text)
                case Save():
                    self._saver.offer(self.state)

    def _tell(self, text: str) -> None:
        self._notice, self._notice_until_s = text, self._now_s + NOTICE_S

    def _read_shelf(self) -> Shelf | None:
        try:
            return load_shelf(self._home)
        except (FormatError, OSError) as error:
            log.warning("%s. Waiting for a sync.", error)
            return None

    def _read_structure(self, entry: Entry) -> Structure:
        try:
            return Structure.load(self._home.media / entry.files["structure"].name)
        except (FormatError, OSError) as error:
            log.warning("Jumps in %r go by the clock: %s", entry.title, error)
            return Structure(duration_s=entry.duration_s)


class _Watched:
    """A file that another process replaces."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen = self._stamp()

    def changed(self) -> bool:
        before, self._seen = self._seen, self._stamp()
        return before != self._seen

    def _stamp(self) -> tuple[int, ...]:
        try:
            stat = self._path.stat()
        except OSError:
            return ()
        return stat.st_ino, stat.st_mtime_ns, stat.st_size


@contextmanager
def powered(home: Home, lcd: Lcd) -> Iterator[Box]:
    """Start a box, and save its place however it ends. A signal sets its `stopping`."""
    with ExitStack() as stack:
        stack.enter_context(home.player_running())
        box = Box(home, lcd)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            usual = signal.signal(number, lambda *_: setattr(box, "stopping", True))
            stack.callback(signal.signal, number, usual)
        with closing(box):
            yield box


def run(home: Home, settings: Settings) -> None:
    # sounddevice mutes standard error while PortAudio starts, so the log needs its own way out.
    stderr = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    logging.basicConfig(format="%(message)s", stream=stderr, force=True)
    # The speaker starts before the buttons, so that sound does not wait for gpiozero's import.
    with (
        powered(home, Lcd(settings.display)) as box,
        closing(Speaker(box.renderer, settings.audio)) as speaker,
        buttons(settings.buttons, box.press),
    ):
        log.info("Playing from %s.", home.root)
        while not box.stopping:
            box.fault = "No sound card" if speaker.missing else ""
            box.turn(time.monotonic(), wait_s=TICK_S)
