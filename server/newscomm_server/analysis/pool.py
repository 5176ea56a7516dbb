"""Spread an analysis over threads, no more at once than it is allowed, and tell how far it is."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager

from newscomm_server.analysis.networks import Spread


class Pool:
    """`progress` and `allowed` are called on the caller's thread. While `progress` blocks, the work rests."""

    def __init__(
        self, threads: Executor, progress: Callable[[float], object], allowed: Callable[[], int], done: float
    ) -> None:
        self.submit = threads.submit
        self._progress, self._allowed = progress, allowed
        self._first = self._planned = self._done = done
        self._changed, self._limit, self._active, self._finished = threading.Condition(), allowed(), 0, 0

    def step(self, share: float) -> Spread:
        """Return the means to run the next step, which is that share of the work that is left."""
        start, span = self._planned, share * (0.99 - self._first)
        self._planned += span

        def spread[Slice, Result](
            work: Callable[[Slice], Result], slices: Sequence[Slice], /
        ) -> Iterator[Result]:
            futures = deque(self.submit(self._turn()(work), one) for one in slices)
            for count in range(len(slices)):
                result = self.result(futures.popleft())
                self.report(start + span * count / len(slices))
                yield result

        return spread

    def paced[Slice](self, slices: Iterable[Slice]) -> Generator[Slice, None, None]:
        """For a long loop on one of the threads: each round waits its turn."""
        for one in slices:
            with self._turn():
                yield one

    def result[Result](self, future: Future[Result]) -> Result:
        finished = self._finished
        while not wait([future], timeout=1).done:
            if finished != (finished := self._finished):  # Work that hangs must fall silent.
                self.report(self._done)
        return future.result()

    def report(self, done: float) -> None:
        with self._changed:
            self._progress(done)
            self._done, self._limit = done, self._allowed()
            self._changed.notify_all()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._active < self._limit)
            self._active += 1
        try:
            yield
        finally:
            with self._changed:
                self._active, self._finished = self._active - 1, self._finished + 1
                self._changed.notify_all()
