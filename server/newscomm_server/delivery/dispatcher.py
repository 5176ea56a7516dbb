"""Keep every outbox in step with the library and with its box's inbox."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from newscomm_server.delivery import inbox, retention
from newscomm_server.delivery.outbox import lay_out
from newscomm_server.folders.layout import stamp_of
from newscomm_server.library.boxes import box_names, set_problem
from newscomm_server.library.database import Library
from newscomm_shared.errors import FormatError
from newscomm_shared.toc import INBOX, NOTES_FILE, USAGE_FILE

log = logging.getLogger(__name__)
TIDY_EVERY_S, TIDY_WHEN_FULL_S = 6 * 3600, 60


class Dispatcher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._inbox_stamps: dict[Path, str] = {}
        self._revisions: dict[str, int] = {}
        self._tidied = 0.0
        self._measured = -1

    def tend(self) -> None:
        """Cheap when nothing has changed. One box's trouble never holds up another."""
        revision = self._library.revision
        for box in box_names(self._library):
            arrived = [
                self._read_if_new(box, "usage was", USAGE_FILE, inbox.read_usage),
                self._read_if_new(box, "notes were", NOTES_FILE, inbox.read_notes),
            ]
            if any(arrived) or self._revisions.get(box) != revision:
                self._revisions[box] = revision
                try:
                    lay_out(self._library, box)
                except OSError as error:
                    self._complain(box, f"its outbox cannot be laid out: {error}")
        if revision != self._measured or time.time() > self._tidied + TIDY_EVERY_S:
            self._measured = revision
            self._tidy_if_due()

    def _tidy_if_due(self) -> None:
        since_s = time.time() - self._tidied
        if since_s > TIDY_EVERY_S or (since_s > TIDY_WHEN_FULL_S and retention.is_over_limit(self._library)):
            if self._tidied:
                self._revisions.clear()  # Some rules go by the clock.
            self._tidied = time.time()
            retention.tidy(self._library)

    def _complain(self, box: str, problem: str) -> None:
        log.warning("Box %s: %s", box, problem)
        set_problem(self._library, box, problem)

    def _read_if_new(
        self, box: str, what: str, name: str, read: Callable[[Library, str, Path], None]
    ) -> bool:
        path = self._library.home.boxes / box / INBOX / name
        try:
            if (stamp := stamp_of(path.lstat())) == self._inbox_stamps.get(path):
                return False
            self._inbox_stamps[path] = stamp
            read(self._library, box, path)
        except FileNotFoundError:
            return False
        except (OSError, FormatError) as error:
            self._complain(box, f"its {what} ignored: {error}")
        return True
