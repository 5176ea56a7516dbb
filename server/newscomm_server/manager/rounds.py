"""Keep every outbox in step with the library and with its box's inbox."""

import logging

from newscomm_server.intake.folders import stamp_of
from newscomm_server.library.database import Library
from newscomm_server.manager import history
from newscomm_server.manager.boxes import box_names
from newscomm_server.manager.outbox import lay_out
from newscomm_shared.errors import FormatError

log = logging.getLogger(__name__)


class Manager:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._inbox_stamps: dict[str, str] = {}
        self._revisions: dict[str, int] = {}

    def tend(self) -> None:
        """Cheap when nothing has changed. One box's trouble never holds up another."""
        revision = self._library.value("SELECT revision FROM library")
        for box in box_names(self._library):
            if self._read_new_usage(box) or self._revisions.get(box) != revision:
                self._revisions[box] = revision
                try:
                    lay_out(self._library, box)
                except OSError as error:
                    log.error("Cannot lay out the outbox of %s: %s", box, error)

    def _read_new_usage(self, box: str) -> bool:
        try:
            stamp = stamp_of(history.inbox_file(self._library, box).lstat())
            if stamp == self._inbox_stamps.get(box):
                return False
            self._inbox_stamps[box] = stamp
            history.read_inbox(self._library, box)
        except FileNotFoundError:
            return False
        except (OSError, FormatError) as error:
            log.warning("Ignored the usage of %s: %s", box, error)
            return False
        return True
