"""Go on after a fault, so that a full disk or one bad file stops only the step that met it."""

import logging
import time
from collections.abc import Callable

from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
RETRY_S = 5


def explain(error: Exception) -> str:
    """Return the cause in a line. A bug also logs its traceback."""
    if isinstance(error, NewsCommError | OSError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    first_line = str(error).partition("\n")[0][:200]
    return f"{type(error).__name__}: {first_line}; see the server's log"


class Attempts:
    """Runs named steps. One that fails is logged once, and rests before its next try."""

    def __init__(self) -> None:
        self.causes: dict[str, str] = {}  # Of the steps whose last try failed.
        self._failed: dict[str, tuple[float, str]] = {}

    def run(self, name: str, step: Callable[[], object]) -> bool:
        rest_until_s, before = self._failed.get(name, (0, ""))
        if time.monotonic() < rest_until_s:
            return False
        try:
            step()
        except Exception as error:
            if repr(error) != before:
                self.causes[name] = f"cannot {name}: {explain(error)}"
                log.warning("Will try again; %s", self.causes[name])
            self._failed[name] = time.monotonic() + RETRY_S, repr(error)
            return False
        self.forget(name)
        return True

    def forget(self, name: str) -> None:
        self._failed.pop(name, None)
        self.causes.pop(name, None)
