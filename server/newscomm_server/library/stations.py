"""Stations, and each try at recording one."""

import time
from datetime import datetime
from typing import Literal, NamedTuple

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage

REMEMBERED = 24  # Of a station's captures, besides those whose recordings are in the library.


class Station(NamedTuple):
    source_id: int
    name: str
    address: str
    schedule: str
    length_s: float
    handled: float


class Capture(NamedTuple):
    id: int
    source_id: int
    name: str
    due: float
    length_s: float
    state: Literal["recording", "captured", "ready", "failed"]
    reason: str | None
    recording_id: str | None

    @property
    def title(self) -> str:
        return f"{self.name} {datetime.fromtimestamp(self.due):%Y-%m-%d %H:%M}"


_STATIONS = """SELECT source_id, name, address, schedule, length_s, handled
    FROM stations JOIN sources s ON s.id = source_id"""
_CAPTURES = """SELECT c.id, source_id, name, due, length_s, state, reason, recording_id
    FROM captures c JOIN sources s ON s.id = source_id"""


def all_stations(library: Library) -> list[Station]:
    return library.records(Station, f"{_STATIONS} ORDER BY name COLLATE NOCASE")


def station_of(library: Library, source_id: int) -> Station | None:
    return library.record(Station, f"{_STATIONS} WHERE source_id = ?", source_id)


def save_station(library: Library, source_id: int, address: str, schedule: str, length_s: float) -> None:
    """It is first recorded when its next bulletin is due."""
    library.make_private()
    query = "REPLACE INTO stations VALUES (?, ?, ?, ?, ?)"
    library.run(query, source_id, address, schedule, length_s, time.time())


def delete_station(library: Library, source_id: int) -> None:
    """What is being recorded is given up. What has been is still prepared."""
    with library.transaction():
        library.run("DELETE FROM stations WHERE source_id = ?", source_id)
        query = "DELETE FROM captures WHERE source_id = ? AND state IN ('recording', 'failed')"
        library.run(query, source_id)


def set_handled(library: Library, source_id: int, handled: float) -> None:
    library.update("stations", "source_id", source_id, {"handled": handled})


def open_capture(library: Library, station: Station, due: float) -> None:
    query = "INSERT OR IGNORE INTO captures (source_id, due, length_s) VALUES (?, ?, ?)"
    library.run(query, station.source_id, due, station.length_s)
    library.run(
        """DELETE FROM captures WHERE source_id = ?1
        AND (state = 'failed' OR (SELECT removed NOT NULL FROM recordings WHERE id = recording_id))
        AND id NOT IN (SELECT id FROM captures WHERE source_id = ?1 ORDER BY id DESC LIMIT ?2)""",
        *(station.source_id, REMEMBERED),
    )


def capture_by_id(library: Library, capture_id: int) -> Capture | None:
    return library.record(Capture, f"{_CAPTURES} WHERE c.id = ?", capture_id)


def all_captures(library: Library) -> list[Capture]:
    return library.records(Capture, f"{_CAPTURES} ORDER BY name, c.id")


def unfinished_captures(library: Library) -> list[Capture]:
    return library.records(Capture, f"{_CAPTURES} WHERE state IN ('recording', 'captured') ORDER BY c.id")


def last_finished(library: Library, source_id: int) -> Capture | None:
    query = f"{_CAPTURES} WHERE source_id = ? AND state IN ('ready', 'failed') ORDER BY c.id DESC LIMIT 1"
    return library.record(Capture, query, source_id)


def set_trouble(library: Library, capture_id: int, reason: str | None) -> None:
    library.run("UPDATE captures SET reason = ? WHERE id = ? AND state = 'recording'", reason, capture_id)


def replace_trouble(library: Library, capture_id: int, old: str | None, new: str | None) -> None:
    library.run("UPDATE captures SET reason = ? WHERE id = ? AND reason IS ?", new, capture_id, old)


def set_captured(library: Library, capture: Capture) -> None:
    with library.transaction():
        library.update("captures", "id", capture.id, {"state": "captured"})
        jobs.enqueue(library, Stage.IMPORT_CAPTURE, capture.id, Priority.NEWS, rank=capture.length_s)


def set_failed(library: Library, capture_id: int, reason: str) -> None:
    library.update("captures", "id", capture_id, {"state": "failed", "reason": reason})


def set_ready(library: Library, capture_id: int, recording_id: str, remark: str | None) -> None:
    query = "UPDATE captures SET state = 'ready', recording_id = ?, reason = ? WHERE id = ?"
    library.run(query, recording_id, remark, capture_id)
