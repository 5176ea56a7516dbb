"""Voice notes from the boxes."""

from flask import Blueprint, Response, abort, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.library import notes
from newscomm_server.web.helpers import PAGE, done, library, page_start

pages = Blueprint("notes", __name__, url_prefix="/notes")


@pages.get("")
def index() -> str:
    rows = notes.list_notes(library(), PAGE + 1, page_start())
    return render_template("notes.html", rows=rows, start=page_start(), size=PAGE)


@pages.get("/<note_id>")
def audio(note_id: str) -> Response:
    if not notes.has_note(library(), note_id):
        abort(404)
    return send_file(notes.audio_of(library(), note_id), "audio/flac")


@pages.post("/<note_id>/delete")
def delete(note_id: str) -> ResponseReturnValue:
    notes.delete_note(library(), note_id)
    return done("The note is deleted.", url_for(".index"))
