"""Add, change and remove stations."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.library.stations import station_of
from newscomm_server.stations import lineup
from newscomm_server.web.helpers import done, found, library, number
from newscomm_shared.errors import NewsCommError

pages = Blueprint("stations", __name__)
STATION = "/stations/<int(max=1000000000000):source_id>"


@pages.get("/stations")
def index() -> str:
    return _page()


@pages.post("/stations")
def add() -> ResponseReturnValue:
    try:
        return _save(request.form["address"], request.form["name"])
    except NewsCommError as error:  # Shown with what was typed, so that nothing need be typed again.
        flash(str(error)[:500], "error")
        return _page(), 400


@pages.post(STATION)
def change(source_id: int) -> ResponseReturnValue:
    station = found(station_of(library(), source_id))
    return _save(request.form["address"].strip() or station.address, station.name)


@pages.post(f"{STATION}/remove")
def remove(source_id: int) -> ResponseReturnValue:
    name = lineup.remove(library(), found(station_of(library(), source_id)).name)
    return done(f"Removed {name}. Its recordings stay.", url_for(".index"))


def _page() -> str:
    limits = lineup.FEWEST_MINUTES, lineup.MOST_MINUTES
    return render_template("stations.html", stations=lineup.lineup(library()), limits=limits)


def _save(address: str, name: str) -> ResponseReturnValue:
    added = lineup.add(library(), address, name=name, at=request.form["at"], minutes=number("minutes"))
    if added.warning:
        flash(added.warning, "error")
    return done(f"{added.outcome}: {added.station.name}.", url_for(".index"))
