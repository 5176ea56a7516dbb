"""Keep every outbox in step with the library and with its box's inbox."""

import time
from contextlib import suppress
from functools import partial

from newscomm_server.delivery import inbox, retention
from newscomm_server.delivery.outbox import lay_out, today
from newscomm_server.faults import Attempts
from newscomm_server.library import removal
from newscomm_server.library.boxes import box_names, set_problem
from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

TIDY_EVERY_S, SWEEP_EVERY_S = 6 * 3600, 60


def deliver(library: Library, box: str) -> None:
    """Bring one outbox up to date, whether or not a daemon is running."""
    inbox.read(library, box)
    lay_out(library, box)


class Dispatcher:
    def __init__(self, library: Library) -> None:
        self.attempts = Attempts()
        self._library = library
        self._inbox_stamps: dict[str, inbox.Stamps] = {}
        self._revisions: dict[str, int] = {}
        self._tended = self._measured = -1  # Revisions.
        self._tidied = self._swept = 0.0
        self._day = today()

    @property
    def is_up_to_date(self) -> bool:
        return self._tended == self._library.revision

    def tend(self) -> None:
        """Cheap when nothing has changed. One box's trouble never holds up another."""
        self._tended = self._library.revision
        if (day := today()) != self._day:  # A box knows the date only from its TOC.
            self._day, self._revisions = day, {}
        for box in box_names(self._library):
            step = f"lay out the outbox of {box}"
            before = self.attempts.causes.get(step)
            self.attempts.run(step, partial(self._serve, box))
            if (cause := self.attempts.causes.get(step)) != before:
                with suppress(NewsCommError):  # On a full disk, the log must do.
                    set_problem(self._library, box, cause)
        if abs(time.time() - self._swept) > SWEEP_EVERY_S:
            self.attempts.run("clear away old recordings", self._tidy)

    def _serve(self, box: str) -> None:
        stamps = inbox.stamps(self._library, box)
        if stamps != self._inbox_stamps.get(box):
            self._revisions.pop(box, None)
            inbox.read(self._library, box, since=self._inbox_stamps.get(box))
            self._inbox_stamps[box], self._measured = stamps, -1  # What it has finished may now go.
        if self._revisions.get(box) != self._tended:
            lay_out(self._library, box)
            self._revisions[box] = self._tended

    def _tidy(self) -> None:
        library, is_due = self._library, abs(time.time() - self._tidied) > TIDY_EVERY_S
        # An inbox that could not be read may say that something is kept.
        is_informed = self._inbox_stamps.keys() >= set(box_names(library))
        if is_informed and (is_due or (self._measured != self._tended and retention.is_over_limit(library))):
            retention.tidy(library)
            if is_due and self._tidied:
                self._revisions.clear()  # Some rules go by the clock.
            self._tidied, self._measured = time.time() if is_due else self._tidied, self._tended
        removal.sweep(library)
        self._swept = time.time()
