"""The player's two files: its usage, and the id of what it is playing."""

import logging
from contextlib import suppress

from newscomm_device.home import Home
from newscomm_device.player.history import History
from newscomm_device.player.state import State
from newscomm_shared.errors import FormatError, NewerFormatError
from newscomm_shared.files import write_safely

log = logging.getLogger(__name__)


class Journal:
    """No fault here stops the sound."""

    def __init__(self, home: Home) -> None:
        self._home, self._writable, self._failing = home, True, False
        self.history, self.playing = History(), ""
        with suppress(OSError):
            self.playing = home.playing.read_text(errors="replace").strip()
        try:
            self.history = History.load(home.usage)
        except FileNotFoundError:
            pass
        except (NewerFormatError, OSError) as error:
            self._writable = False
            log.warning("%s. It is left as it is, so places are not saved.", error)
        except FormatError as error:
            log.warning("%s. Using the places that the server last sent.", error)

    def write(self, state: State) -> None:
        playing = state.current.id if state.current and state.mode != "waiting" else ""
        try:
            if playing != self.playing:
                write_safely(self._home.playing, playing.encode())
                self.playing = playing
            if self._writable and state.history != self.history:
                state.history.save(self._home.usage)
                self.history = state.history
            self._failing = False
        except OSError as error:
            if not self._failing:
                log.warning("Cannot save the place in %s (%s); playing on.", self._home.root, error.strerror)
            self._failing = True
