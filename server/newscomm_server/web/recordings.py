"""One recording: its timeline, its sound, and where it stands with each box."""

import sqlite3
from functools import lru_cache
from pathlib import Path

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.library import media, removal
from newscomm_server.library.finding import recording_by_id
from newscomm_server.manager import history, preferences
from newscomm_server.manager.boxes import box_names
from newscomm_server.manager.outbox import lay_out
from newscomm_server.manager.why import Whereabouts
from newscomm_server.web.asking import done, found, library, number
from newscomm_shared import jumps
from newscomm_shared.structure import Structure

pages = Blueprint("recordings", __name__, url_prefix="/recordings/<recording_id>")
TYPES = {".opus": "audio/ogg", ".json": "application/json"}

_structure = lru_cache(maxsize=4)(Structure.load)  # A media file never changes.


def _recording(recording_id: str) -> sqlite3.Row:
    return found(recording_by_id(library(), recording_id))


def _file(recording_id: str, role: str) -> Path:
    files = (media.summary_files if "summary" in request.args else media.whole_files)(library(), recording_id)
    return library().home.media / found(files.get(role)).name


@pages.get("")
def show(recording_id: str) -> str:
    row, names = _recording(recording_id), box_names(library())
    summary = "summary" in request.args and bool(row["summary_s"])
    key = recording_id + "-summary" * summary
    return render_template(
        "recording.html",
        row=row,
        view={"summary": 1} if summary else {},
        speed=library().value("SELECT speed FROM sources WHERE id = ?", row["source_id"]),
        boxes=[Whereabouts(library(), box, row["source_id"]) for box in names],
        listenings={
            box: vars(one) for box in names for one in history.listenings(library(), box, [key]).values()
        },
        thresholds={"fine": jumps.FINE.threshold, "coarse": jumps.COARSE.threshold},
    )


@pages.get("/<any(audio, structure):role>")
def file(recording_id: str, role: str) -> Response:
    path = _file(recording_id, role)
    return send_file(path, TYPES[path.suffix], etag=path.stem)


@pages.get("/jump/<any(fine, coarse):size>-<any(back, forward):way>")
def jump(recording_id: str, size: str, way: str) -> dict[str, float]:
    """The browser asks, so that the box's own rule decides."""
    structure, reach = (
        _structure(_file(recording_id, "structure")),
        jumps.FINE if size == "fine" else jumps.COARSE,
    )
    if way == "forward":
        return {"time_s": jumps.jump_forward(structure, number("at"), reach)}
    from_s = jumps.back_from_s(
        number("at"), number("landed"), max(number("speed"), 0.1), again="again" in request.args
    )
    return {"time_s": jumps.jump_back(structure, from_s, reach)}


@pages.post("/send")
def send(recording_id: str) -> ResponseReturnValue:
    box = preferences.find_box(library(), request.form["box"])["name"]
    preferences.send(library(), box, _recording(recording_id))
    lay_out(library(), box)
    return done(f"It will go to {box}.", url_for(".show", recording_id=recording_id))


@pages.post("/remove")
def remove(recording_id: str) -> ResponseReturnValue:
    removal.remove(library(), _recording(recording_id)["id"], "hand")
    return done("Removed. Its original is untouched.", url_for(".show", recording_id=recording_id))
