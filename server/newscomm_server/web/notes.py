"""Voice notes from the boxes, and the lists that they go in."""

from flask import Blueprint, Response, abort, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery import notes as naming
from newscomm_server.library import note_lists, notes
from newscomm_server.library.note_lists import NoteList
from newscomm_server.web.helpers import PAGE, done, found, library, page_start
from newscomm_shared.errors import NewsCommError

pages = Blueprint("notes", __name__, url_prefix="/notes")
GLIMPSE = 10  # Of each list's notes, on the page that has all the lists.


@pages.get("")
def index() -> str:
    lists, start = note_lists.all_lists(library()), page_start()
    only = None
    if "list" in request.args:
        only = found(next((one for one in lists if one.id == request.args["list"]), None))
    return render_template(
        "notes.html",
        lists=lists,
        only=only,
        glimpses=[
            (one, notes.list_notes(library(), GLIMPSE, list_id=one.id))
            for one in ([] if only or start else lists)
        ],
        rows=notes.list_notes(library(), PAGE + 1, start, list_id=only.id if only else ""),
        start=start,
        size=PAGE,
    )


@pages.get("/<note_id>")
def audio(note_id: str) -> Response:
    if not notes.has_note(library(), note_id):
        abort(404)
    return send_file(notes.audio_of(library(), note_id), "audio/flac")


@pages.post("/<note_id>/delete")
def delete(note_id: str) -> ResponseReturnValue:
    notes.delete_note(library(), note_id)
    return _done("The note is deleted.")


@pages.post("/<note_id>/move")
def move(note_id: str) -> ResponseReturnValue:
    with library().transaction():
        target = _list(request.form["to"]) if request.form["to"] else None
        notes.move_note(library(), note_id, target.id if target else "")
    return _done(f"The note is in {target.name if target else 'no list'}.")


@pages.post("/lists")
def add_list() -> ResponseReturnValue:
    name = naming.add_list(library(), request.form["name"])
    return _done(f"The list is made. Once a box has synced, press talk and say “add to {name}”.")


@pages.post("/lists/<list_id>/rename")
def rename_list(list_id: str) -> ResponseReturnValue:
    name = naming.rename_list(library(), _list(list_id), request.form["name"])
    return _done(f"The list is now called {name}. A box answers to the old name until it syncs.")


@pages.post("/lists/<list_id>/remove")
def remove_list(list_id: str) -> ResponseReturnValue:
    name = _list(list_id).name
    note_lists.remove_list(library(), list_id)
    return done(f"The list {name} is removed. Its notes are now in no list.", url_for(".index"))


def _list(list_id: str) -> NoteList:
    for one in note_lists.all_lists(library()):
        if one.id == list_id:
            return one
    raise NewsCommError("that list has been removed")


def _done(message: str) -> ResponseReturnValue:
    """Go back to the list that was being looked at."""
    return done(message, url_for(".index", list=request.args.get("list")))
