"""Open a capture when its bulletin is near, and hand it on when its time is up."""

import shutil

from newscomm_server.library import stations
from newscomm_server.library.database import Library
from newscomm_server.library.recordings import CLOCK_SLACK_S
from newscomm_server.library.stations import Capture, Station
from newscomm_server.stations.pieces import earlier_sounds_of, folder_of, pieces_of
from newscomm_server.stations.schedule import Schedule, Window

MISSED = "the server was not running; only `newscomm server run` records"


def advance(library: Library, now: float) -> list[Capture]:
    """Return the captures that should be recording."""
    for station in stations.all_stations(library):
        _open_due(library, station, now)
    live = []
    for capture in (one for one in stations.unfinished_captures(library) if one.state == "recording"):
        window = Window(capture.due, capture.length_s)
        if window.begins - CLOCK_SLACK_S <= now < window.ends:
            live.append(capture)
        elif pieces_of(library.home, capture):
            stations.set_captured(library, capture)
        else:
            stations.set_failed(library, capture.id, capture.reason or MISSED)
    return live


def sweep(library: Library) -> None:
    """Delete what finished captures and removed stations have left."""
    home = library.home
    present = set(home.captures.glob("*-*"))
    needed = {folder_of(home, one) for one in stations.unfinished_captures(library)}
    needed |= {earlier_sounds_of(home, one.source_id) for one in stations.all_stations(library)}
    for folder in present - needed:
        shutil.rmtree(folder, ignore_errors=True)


def _open_due(library: Library, station: Station, now: float) -> None:
    schedule, handled = Schedule(station.schedule), station.handled
    if handled > now + CLOCK_SLACK_S:  # The clock was ahead.
        handled = now
    due = []
    while (window := Window(schedule.after(handled), station.length_s)).begins <= now:
        due.append(window.due)
        handled = max(window.due, now - (window.ends - window.due))  # One stands for all that were missed.
    if handled != station.handled:
        with library.transaction():
            if stations.station_of(library, station.source_id) == station:
                stations.set_handled(library, station.source_id, handled)
                for one in due:
                    stations.open_capture(library, station, one)
