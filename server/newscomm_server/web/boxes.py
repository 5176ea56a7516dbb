"""One box: its queue and its preferences."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery import preferences
from newscomm_server.delivery.dispatcher import deliver
from newscomm_server.delivery.held_back import held_back
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.delivery.status import box_status
from newscomm_server.library.boxes import box_by_name, favourites_of, find_box
from newscomm_server.library.sources import all_sources, find_source
from newscomm_server.web.helpers import PAGE, done, found, library, number, page_start
from newscomm_shared.toc import recording_id_of

pages = Blueprint("boxes", __name__, url_prefix="/boxes/<name>")


@pages.get("")
def show(name: str) -> str:
    box = found(box_by_name(library(), name))
    toc, favourites = published_toc(library(), name), favourites_of(library(), name)
    liked, start = {source.id for source in favourites}, page_start()
    return render_template(
        "box.html",
        box=box,
        status=box_status(library(), box),
        favourites=favourites,
        others=[source for source in all_sources(library()) if source.id not in liked],
        rows=[(recording_id_of(one.id), one) for one in toc.entries[start : start + PAGE + 1]] if toc else [],
        usage=toc.usage if toc else {},
        holding=set(box.holding),
        held=set(box.unchecked),
        start=start,
        size=PAGE,
    )


@pages.post("")
def change(name: str) -> ResponseReturnValue:
    find_box(library(), name)
    preferences.set_box(
        library(),
        name,
        budget_mb=round(number("budget_mb")),
        hours_ahead=number("hours_ahead"),
        shared="shared" in request.form,
        bleep_english="bleep_english" in request.form,
        bleep_words=request.form.get("bleep_words"),
        interests=request.form.get("interests"),
    )
    deliver(library(), name)
    held = held_back(library(), find_box(library(), name))
    return done(f"Saved. The box takes it up at its next sync. {held}".strip(), url_for(".show", name=name))


@pages.post("/favourites/<any(add, up, down, remove):move>")
def move_favourite(name: str, move: str) -> ResponseReturnValue:
    find_box(library(), name)
    source = find_source(library(), f"#{request.form['source']}")
    order = [one.id for one in favourites_of(library(), name)]
    place = order.index(source.id) if source.id in order else len(order)
    order = [other for other in order if other != source.id]
    if move != "remove":
        order.insert(max(place + {"add": 0, "up": -1, "down": 1}[move], 0), source.id)
    preferences.set_box(library(), name, favourites=order)
    deliver(library(), name)
    now = f"favourite number {order.index(source.id) + 1}" if move != "remove" else "not a favourite"
    return done(f"{source.name} is now {now}.", url_for(".show", name=name))
