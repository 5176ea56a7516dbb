"""The one loop that owns the player's state and carries out its effects."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from newscomm_device.audio.renderer import Renderer
from newscomm_device.background import Latest
from newscomm_device.home import Home
from newscomm_device.player import dialog
from newscomm_device.player.machine import QUICK_TO_LOAD_S, step
from newscomm_device.player.messages import (
    Cue,
    DeleteNote,
    Event,
    Hush,
    Input,
    Key,
    Listen,
    Load,
    Peek,
    Peeked,
    Play,
    PoweredOn,
    Revised,
    Save,
    Shelved,
    Tell,
    Trouble,
)
from newscomm_device.player.shelf import Shelf
from newscomm_device.player.state import State
from newscomm_device.store.journal import Journal
from newscomm_device.store.links import links_in
from newscomm_device.store.repeats import recalled
from newscomm_device.store.shelf import load_shelf
from newscomm_device.store.structures import load_structure
from newscomm_device.store.sync_status import load_status
from newscomm_shared.errors import FormatError

log = logging.getLogger(__name__)

NOTICE_S = 2.0
TROUBLES = {"card-full": "Card is full", "card-fault": "Card unwritable"}
JUMPS = (Key.FINE_BACK, Key.FINE_FORWARD, Key.COARSE_BACK, Key.COARSE_FORWARD)


class Box:
    """Other threads may only call `send`. Whoever calls `turn` supplies the time."""

    def __init__(self, home: Home) -> None:
        self.stopping = False
        self.presses = 0
        self.listening: Listen | None = None  # What an ear should be listening for.
        self.renderer = Renderer(home.media)
        self._home = home
        self._events: SimpleQueue[Input] = SimpleQueue()
        self._shelf_file, self._status_file = _Watched(home.shelf), _Watched(home.sync_status)
        self._now_s, self._notice, self._notice_until_s = 0.0, "", 0.0
        self._journal, self._troubles_told = Journal(home), {""}
        self._saver = Latest(self._journal.write, "journal")
        self.state = State(history=self._journal.history)
        self._shelf, self._must_recall = self._read_shelf() or Shelf(), False
        self._new_shelf: Shelf | None = None
        self._handle(PoweredOn(self._shelf, self._journal.playing))
        self.sync_state = load_status(home).state

    @property
    def notice(self) -> str:
        """That the microphone is open, else a passing message, else a lasting fault, else nothing."""
        if self.listening:
            return "Recording" if self.listening.step == "note" else "Listening"
        if (review := self.state.review) and not review.deleting and review.index < len(review.paths):
            return f"Note {review.index + 1} of {len(review.paths)}"
        passing = self._notice if self._now_s < self._notice_until_s else ""
        return passing or TROUBLES.get(self._journal.trouble, "")

    def send(self, event: Input) -> None:
        self._events.put(event)

    def turn(self, now_s: float, *, wait_s: float = 0.0) -> None:
        """Handle what has happened, after waiting up to `wait_s` for a press."""
        self._now_s, events = now_s, []
        with suppress(Empty):
            events.append(self._events.get(timeout=wait_s))
            events += [self._events.get_nowait() for _ in range(self._events.qsize())]
        self._handle(self.renderer.heard)
        for event in events:
            if isinstance(event, Key):
                self._notice, self.presses = "", self.presses + 1
            if event in JUMPS:
                self._read_revision()
            self._handle(event)
        if self.state.dialog or self.state.review:
            return  # Changes to the shelf and the card can wait until it is over.
        if self._status_file.changed():
            self.sync_state = load_status(self._home).state
        if self._shelf_file.changed() and (shelf := self._read_shelf()):
            self._new_shelf = shelf
        # So they can during a visit, but for a new bleep list.
        if (shelf := self._new_shelf) and not (self.state.visit and shelf.allows(self.state.visit.entry)):
            self._shelf, self._new_shelf, self._must_recall = shelf, None, True
            self._handle(Shelved(shelf))
        # Reading a very long one could starve the sound, so that waits for a pause or a jump.
        if self.state.mode != "playing" or self.state.duration_s <= QUICK_TO_LOAD_S:
            self._read_revision()
        if self._must_recall and (entry := self.state.current):  # Only now, so that the sound starts first.
            self._must_recall = False
            self._handle(recalled(self._home.media, entry, self._shelf, self.state.history))
        if (trouble := self._journal.trouble) not in self._troubles_told:
            self._troubles_told.add(trouble)  # Once a drive is enough.
            self._handle(Trouble(trouble))

    def close(self) -> None:
        self._handle(self.renderer.heard)
        self._saver.close()
        self._journal.write(self.state, last=True)

    def _handle(self, event: Event) -> None:
        self.state, effects = step(self.state, event, self._now_s)
        self.listening = dialog.request(self.state)
        self.renderer.volume = self.state.history.gain
        for effect in effects:
            match effect:
                case Play() | Hush():
                    self.renderer.wanted = effect if isinstance(effect, Play) else None
                    self.renderer.changed.set()
                case Cue():
                    self.renderer.cue(effect)
                case Load(entry):
                    self._must_recall = True
                    self._handle(load_structure(self._home, entry))
                case Peek(entry):
                    self._handle(Peeked(load_structure(self._home, entry), links_in(self._home.media, entry)))
                case Tell(text):
                    self._notice, self._notice_until_s = text, self._now_s + NOTICE_S
                case Save():
                    self._saver.offer(self.state)
                case DeleteNote():
                    self._delete_note(effect)

    def _delete_note(self, effect: DeleteNote) -> None:
        from newscomm_device.store.notes import delete_note, restore_note  # Most boxes have no microphone.

        try:
            (restore_note if effect.undo else delete_note)(self._home, effect.path)
        except OSError as error:
            log.warning("Cannot change the note %s: %s.", effect.path, error.strerror)
            self._notice, self._notice_until_s = TROUBLES["card-fault"], self._now_s + NOTICE_S

    def _read_revision(self) -> None:
        if self.state.outdated and (entry := self.state.current):
            self._must_recall = True
            self._handle(Revised(load_structure(self._home, entry)))

    def _read_shelf(self) -> Shelf | None:
        try:
            shelf = load_shelf(self._home)
            # A Pi's own date is stale until it has seen a network, but is never ahead.
            return replace(shelf, day=max(shelf.day, int(time.time() // 86400)))
        except (FormatError, OSError) as error:
            log.warning("%s. Waiting for a sync.", error)
            return None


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
