"""A process for each station that is on. It only waits on the network, so it takes no lane and no core."""

import sys
import time
from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.library import stations
from newscomm_server.library.database import Library
from newscomm_server.stages.workers.child import Child, follow_parent
from newscomm_server.stations import timetable
from newscomm_shared.errors import NewsCommError

EVERY_S = 1.0


class Recorders:
    """A single pass records nothing, but hands on what the daemon left."""

    def __init__(self, library: Library, *, one_pass: bool) -> None:
        self._library, self._one_pass, self._next_s = library, one_pass, 0.0
        self._children: dict[int, Child] = {}  # By capture.

    def tend(self) -> None:
        if time.monotonic() < self._next_s and not self._one_pass:
            return
        self._next_s = time.monotonic() + EVERY_S
        live = {capture.id for capture in timetable.advance(self._library, time.time())}
        for capture_id, child in list(self._children.items()):
            if capture_id not in live or child.exit_code is not None:
                self._children.pop(capture_id).stop()
        timetable.sweep(self._library)
        for capture_id in () if self._one_pass else live - self._children.keys():
            self._children[capture_id] = Child(__name__, self._library.home.root, capture_id)

    def stop(self) -> None:
        while self._children:
            self._children.popitem()[1].stop()


def main(root: str, capture_id: str) -> None:
    from newscomm_server.stations.recording import record  # The daemon itself needs no HTTP client.

    follow_parent()
    try:
        with Library(Home(Path(root))) as library:
            if capture := stations.capture_by_id(library, int(capture_id)):
                record(library, capture)
    except NewsCommError as error:
        sys.exit(str(error))
