"""Slow work that the loop must not wait for."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")


class Latest(Generic[T]):
    """Hands values to `work` on a thread. One that is overtaken while it waits is skipped."""

    def __init__(self, work: Callable[[T], None], name: str) -> None:
        self._work = work
        self._waiting: list[T] = []
        self._closing = False
        self._changed = threading.Condition()
        self._busy = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def offer(self, value: T) -> None:
        with self._changed:
            self._waiting = [value]
            self._changed.notify_all()

    def settle(self) -> None:
        """Wait until the last value is done."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._waiting or self._busy))

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting or self._closing)
                if not self._waiting:
                    return
                value, self._busy = self._waiting.pop(), True
            try:
                self._work(value)
            except Exception:  # A bug shows its traceback, and the next value still gets its turn.
                log.exception("The %s thread failed.", self._thread.name)
