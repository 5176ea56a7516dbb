"""A feed's back catalogue, and where a series starts."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery import preferences, series
from newscomm_server.library.back_catalogue import browse, count_offers, find_offer, find_part
from newscomm_server.library.boxes import box_names, find_box
from newscomm_server.library.feeds import feed_of
from newscomm_server.library.sources import source_by_id
from newscomm_server.library.starts import start_of
from newscomm_server.web.helpers import PAGE, done, found, library, page_start

pages = Blueprint("catalogue", __name__, url_prefix="/sources/<int(max=1000000000000):source_id>")


@pages.get("/episodes")
def show(source_id: int) -> str:
    source, feed = found(source_by_id(library(), source_id)), found(feed_of(library(), source_id))
    words, start = request.args.get("words", "").strip()[:200], page_start()
    oldest_first = request.args.get("order", "oldest" if feed.serial else "newest") == "oldest"
    return render_template(
        "episodes.html",
        source=source,
        count=count_offers(library(), feed.id),
        words=words,
        oldest_first=oldest_first,
        rows=browse(
            library(), feed.id, words, oldest_first=oldest_first, notes=True, limit=PAGE + 1, offset=start
        ),
        can_start=source.kind != "news" or not feed.kind_chosen,
        starts_at=start_of(library(), source_id),
        boxes=box_names(library()),
        start=start,
        size=PAGE,
    )


@pages.post("/fetch")
def fetch(source_id: int) -> ResponseReturnValue:
    offer = find_offer(library(), found(source_by_id(library(), source_id)), request.form["part"])
    if "box" not in request.form:
        preferences.fetch(library(), offer)
        return _back(source_id, f"“{offer.title}” will be fetched.")
    box = find_box(library(), request.form["box"]).name
    preferences.send(library(), box, offer)
    when = "at its next sync" if offer.state == "ready" else "once it is fetched"
    return _back(source_id, f"“{offer.title}” goes to {box} {when}.")


@pages.post("/start")
def start(source_id: int) -> ResponseReturnValue:
    source = found(source_by_id(library(), source_id))
    series.start_at(library(), source, part := find_part(library(), source, request.form["part"]))
    return _back(source_id, f"{source.name} goes on in order from “{part.title}”.")


@pages.post("/clear-start")
def clear_start(source_id: int) -> ResponseReturnValue:
    series.clear_start(library(), source := found(source_by_id(library(), source_id)))
    return _back(source_id, f"{source.name} goes on as it did before.")


def _back(source_id: int, message: str) -> ResponseReturnValue:
    """Return to the same page of the same search."""
    came_from = request.referrer or ""
    is_ours = came_from.startswith(request.host_url)
    return done(message, came_from if is_ours else url_for("sources.show", source_id=source_id))
