"""The player's files: its usage, and for sync the id of what it is playing.

Replacing a file safely costs a card some 40 kB, too much for every few seconds. So changes since the last
whole copy go into one of two fixed slots of another file, in place. A power cut can spoil only the slot that
is being written. Writing in place also works on a full card.
"""

import errno
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from newscomm_device.home import Home
from newscomm_device.player.history import History
from newscomm_device.player.state import State
from newscomm_shared.errors import FormatError, NewerFormatError
from newscomm_shared.files import write_safely

log = logging.getLogger(__name__)

SLOT_BYTES = 4096


def load_history(home: Home) -> History:
    """Return the latest good usage. Raises only if it is whole, yet cannot be read here."""
    whole = _whole_copy(home)
    recent = max(_slots(home), key=lambda slot: slot.saves, default=whole)
    if recent.saves <= whole.saves:
        return whole
    return replace(recent, recordings=whole.recordings | recent.recordings)


def _whole_copy(home: Home) -> History:
    for path in (home.usage, home.usage_spare):
        try:
            return History.load(path)
        except FileNotFoundError:
            continue
        except (NewerFormatError, PermissionError):
            raise
        except (FormatError, OSError) as error:
            log.warning("%s. Using the last good copy.", error)
    return History()


def _slots(home: Home) -> Iterator[History]:
    with suppress(OSError), home.recent.open("rb") as file:
        for slot in (file.read(SLOT_BYTES), file.read(SLOT_BYTES)):
            if slot[:8] == _checksum(slot[8:]):
                with suppress(FormatError):
                    yield History.from_bytes(slot[8:])


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


class Journal:
    """No fault here stops the sound. While there is one, `trouble` names its prompt."""

    def __init__(self, home: Home) -> None:
        self._home, self._writable = home, True
        self.history, self.trouble, self._told = History(), "", ""
        try:
            self.history = load_history(home)
        except (NewerFormatError, OSError) as error:
            self._writable, self.trouble = False, "card-fault"
            log.warning("%s. It is left as it is, so places are not saved.", error)
        self._saves, self.playing = self.history.saves, self.history.playing
        self._whole: History | None = None  # As this run last wrote it.

    def write(self, state: State, *, last: bool = False) -> None:
        if not self._writable:
            return
        playing = state.current.id if state.current and state.mode != "waiting" else ""
        try:
            left_s = state.way.left_s if state.way.passing else None
            self._write_history(replace(state.history, playing=playing, left_s=left_s), last)
            in_use = f"{playing}\n{state.visit.entry.id}" if state.visit else playing
            if in_use != self._told:
                self._overwrite(self._home.playing, in_use.encode().ljust(256), 0)
                self._told = in_use
            self.trouble = ""
        except OSError as error:
            if not self.trouble:
                log.warning("Cannot save the place in %s (%s); playing on.", self._home.root, error.strerror)
            self.trouble = "card-full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "card-fault"

    def _write_history(self, history: History, last: bool) -> None:
        if history == self.history and not last:
            return
        self.history, self._saves = history, self._saves + 1
        history = replace(history, saves=self._saves)
        self._whole = self._whole or _whole_copy(self._home)
        changed = {
            entry_id: one
            for entry_id, one in history.recordings.items()
            if one != self._whole.recordings.get(entry_id)
        }
        content = replace(history, recordings=changed).to_bytes().ljust(SLOT_BYTES - 8)
        if fits := len(content) + 8 == SLOT_BYTES:
            self._overwrite(self._home.recent, _checksum(content) + content, self._saves % 2)
        if last or not fits or not self._home.usage.exists():
            for path in (self._home.usage, self._home.usage_spare):
                history.save(path)
            self._whole = history

    def _overwrite(self, path: Path, content: bytes, slot: int) -> None:
        if not path.exists():
            write_safely(path, b" " * 2 * len(content))
        descriptor = os.open(path, os.O_WRONLY | os.O_DSYNC)
        try:
            os.pwrite(descriptor, content, slot * len(content))
        finally:
            os.close(descriptor)
