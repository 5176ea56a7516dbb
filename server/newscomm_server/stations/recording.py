"""Save a stream until its time is up, connecting again after every drop. Nothing is decoded here."""

import time
from contextlib import ExitStack, closing

from newscomm_server.faults import explain
from newscomm_server.library import stations
from newscomm_server.library.database import Library
from newscomm_server.library.stations import Capture
from newscomm_server.stations.pieces import new_piece, pieces_of
from newscomm_server.stations.schedule import Window
from newscomm_server.stations.streams import listen
from newscomm_shared.errors import NewsCommError

MOST_BYTES_PER_S, BURST_BYTES = 250_000, 20_000_000
MOST_PIECES = 500
UNANSWERED = "the stream did not answer"
FIRST_REST_S, LONGEST_REST_S = 0.25, 5.0


class _TooMuch(NewsCommError):
    pass


def record(library: Library, capture: Capture) -> None:
    window, rest_s = Window(capture.due, capture.length_s), FIRST_REST_S
    if not pieces_of(library.home, capture):  # The time may be up before any try has failed.
        stations.replace_trouble(library, capture.id, None, UNANSWERED)
    # The station is read each time, so that a corrected address is used at once.
    while (began := time.time()) < window.ends and (
        station := stations.station_of(library, capture.source_id)
    ):
        try:
            _save(library, capture, station.address, window)
        except Exception as error:
            if time.time() < window.ends - 1:  # Else it is only that the time is up.
                stations.set_trouble(library, capture.id, explain(error))
            if isinstance(error, _TooMuch):
                time.sleep(max(window.ends - time.time(), 0))
        rest_s = FIRST_REST_S if time.time() - began > LONGEST_REST_S else min(2 * rest_s, LONGEST_REST_S)
        time.sleep(rest_s)


def _save(library: Library, capture: Capture, address: str, window: Window) -> None:
    had = [piece.stat() for piece in pieces_of(library.home, capture)]
    room = BURST_BYTES + MOST_BYTES_PER_S * (window.ends - window.begins) - sum(one.st_size for one in had)
    since, count = had[-1].st_mtime if had else window.begins, len(had)
    with (
        closing(listen(address, library.home.settings.user_agent, since=since, until=window.ends)) as stream,
        ExitStack() as opened,
    ):
        for data, is_first in stream:
            room, count = room - len(data), count + is_first
            if room < 0:
                raise _TooMuch(f"the stream is faster than the limit of {MOST_BYTES_PER_S * 8e-6:g} Mbit/s")
            if count > MOST_PIECES:
                raise _TooMuch(f"the stream broke off more than {MOST_PIECES} times")
            if is_first:
                opened.close()
                stations.replace_trouble(library, capture.id, UNANSWERED, None)
                file = opened.enter_context(new_piece(library.home, capture).open("xb"))
            file.write(data)
            file.flush()  # The daemon may be killed at any moment.
