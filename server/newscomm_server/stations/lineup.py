"""Add, change, list and remove stations."""

import time
from contextlib import closing
from datetime import datetime
from typing import Literal, NamedTuple

from newscomm_server.feeds.addresses import FeedError, host_of, typed
from newscomm_server.library import stations
from newscomm_server.library.database import Library
from newscomm_server.library.sources import NewSource, ensure_source, label_source
from newscomm_server.library.stations import Capture, Station
from newscomm_server.stations.schedule import Schedule, Window
from newscomm_server.titles import folded, plain_text
from newscomm_shared.errors import NewsCommError

MOST_STATIONS = 30
FEWEST_MINUTES, MOST_MINUTES = 0.05, 180
SHORTEST_GAP_S = 10
TRY_S = 10


class Shown(NamedTuple):
    """A station without its address, which may hold a secret."""

    source_id: int
    name: str
    host: str
    at: str
    minutes: float
    next: float
    recording: bool
    trouble: str | None


class Added(NamedTuple):
    station: Shown
    outcome: Literal["Added", "Changed", "Unchanged"]
    warning: str | None


def add(library: Library, address: str, *, name: str, at: str, minutes: float) -> Added:
    """A name that is there already is changed. A new address is tried, but may be off the air."""
    address, name, at, length_s = typed(address), plain_text(name), " ".join(at.split()), minutes * 60
    if not name:
        raise NewsCommError("the station needs a name")
    _check_times(Schedule(at), minutes)
    old = _named(library, name)
    warning = None if old and old.address == address else _try(address, library.home.settings.user_agent)
    with library.change():
        old = _named(library, name)
        if not old and len(stations.all_stations(library)) >= MOST_STATIONS:
            raise NewsCommError(f"there are {MOST_STATIONS} stations, which is the limit; remove one first")
        source_id = ensure_source(library, NewSource(f"station/{folded(name)}", name, "news"))
        label_source(library, source_id, name, None)
        if not old or (old.address, old.schedule, old.length_s) != (address, at, length_s):
            stations.save_station(library, source_id, address, at, length_s)
        new = stations.station_of(library, source_id)
        assert new
        return Added(
            _shown(library, new), "Unchanged" if new == old else "Changed" if old else "Added", warning
        )


def remove(library: Library, name: str) -> str:
    """Stop recording it, and forget its address. Its recordings stay. Returns its name."""
    if not (station := _named(library, plain_text(name))):
        raise NewsCommError(f"there is no station {name!r}; `newscomm server station list` shows them")
    stations.delete_station(library, station.source_id)
    return station.name


def lineup(library: Library) -> list[Shown]:
    return [_shown(library, station) for station in stations.all_stations(library)]


def _named(library: Library, name: str) -> Station | None:
    return next((one for one in stations.all_stations(library) if folded(one.name) == folded(name)), None)


def _check_times(schedule: Schedule, minutes: float) -> None:
    if not FEWEST_MINUTES <= minutes <= MOST_MINUTES:
        raise NewsCommError(f"the length is {minutes:g} minutes; use {FEWEST_MINUTES} to {MOST_MINUTES}")
    if (gap_s := schedule.shortest_gap_s()) < max(minutes * 60, SHORTEST_GAP_S):
        raise NewsCommError(
            f"recordings of {minutes:g} minutes would begin only {gap_s / 60:.3g} minutes apart; "
            "record less often, or for less long"
        )


def _try(address: str, user_agent: str) -> str | None:
    """Refuse what can never be recorded, and return any trouble that may pass."""
    # Imported late, so that the status does not load the HTTP client.
    from newscomm_server.stations.hls import Unusable
    from newscomm_server.stations.streams import listen

    try:
        with closing(listen(address, user_agent, since=time.time(), until=time.time() + TRY_S)) as stream:
            next(stream)
    except Unusable as error:
        raise NewsCommError(f"not added: {error}") from None
    except FeedError as error:
        return f"It cannot be heard just now: {error}. It will be tried at its times."
    return None


def _shown(library: Library, station: Station) -> Shown:
    live = [
        one
        for one in stations.unfinished_captures(library)
        if (one.source_id, one.state) == (station.source_id, "recording")
        and time.time() < Window(one.due, one.length_s).ends
    ]
    return Shown(
        source_id=station.source_id,
        name=station.name,
        host=host_of(station.address),
        at=station.schedule,
        minutes=round(station.length_s / 60, 6),
        next=Schedule(station.schedule).after(time.time()),
        recording=bool(live),
        trouble=_trouble(stations.last_finished(library, station.source_id)),
    )


def _trouble(last: Capture | None) -> str | None:
    if not (last and last.reason):
        return None
    outcome = "failed" if last.state == "failed" else "has a gap"
    return f"the recording of {datetime.fromtimestamp(last.due):%a %d %b %H:%M} {outcome}: {last.reason}"
