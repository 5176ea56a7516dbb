"""The library: its sources, their settings, and search."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery import series
from newscomm_server.delivery.why import Whereabouts
from newscomm_server.feeds.subscriptions import subscriptions, unsubscribe
from newscomm_server.library.back_catalogue import count_offers
from newscomm_server.library.boxes import all_boxes
from newscomm_server.library.feeds import feed_of, find_feed
from newscomm_server.library.finding import recordings_of, search_titles
from newscomm_server.library.rhythm import rhythm_of
from newscomm_server.library.search import search
from newscomm_server.library.sources import (
    FirstRule,
    RepeatRule,
    Source,
    SummaryRule,
    source_by_id,
    tallies,
)
from newscomm_server.library.starts import start_of
from newscomm_server.library.transcripts import outstanding
from newscomm_server.settings import SourceKind
from newscomm_server.web.helpers import PAGE, choice, done, found, library, number, page_start

pages = Blueprint("sources", __name__)
SOURCE = "/sources/<int(max=1000000000000):source_id>"


def _source(source_id: int) -> Source:
    return found(source_by_id(library(), source_id))


@pages.get("/library")
def index() -> str:
    if words := request.args.get("q", "").strip()[:200]:
        rows = search_titles(library(), words, PAGE + 1, page_start())
        hits, caveat = search(library(), words, PAGE + 1, page_start()), outstanding(library())
        return render_template(
            "search.html", words=words, rows=rows, hits=hits, caveat=caveat, start=page_start(), size=PAGE
        )
    return render_template("library.html", sources=tallies(library()))


@pages.get(SOURCE)
def show(source_id: int) -> str:
    stored = feed_of(library(), source_id)
    return render_template(
        "source.html",
        source=(source := _source(source_id)),
        is_daily_news=rhythm_of(library(), source).is_daily_news,
        feed=next((one for one in subscriptions(library()) if one.source_id == source_id), None),
        episodes=count_offers(library(), stored.id) if stored else 0,
        waiting=series.count_waiting(library(), source_id) if stored and not stored.address else 0,
        starts_at=start_of(library(), source_id),
        rows=recordings_of(library(), source_id, PAGE + 1, page_start()),
        boxes=[Whereabouts(library(), box, source_id) for box in all_boxes(library())],
        start=page_start(),
        size=PAGE,
    )


@pages.post(SOURCE)
def change(source_id: int) -> ResponseReturnValue:
    series.change_source(
        library(),
        _source(source_id),
        kind=choice("kind", SourceKind),
        speed=number("speed"),
        shorten_pauses="shorten_pauses" in request.form,
        summaries=choice("summaries", SummaryRule),
        repeats=choice("repeats", RepeatRule) if "repeats" in request.form else None,
        first=choice("first", FirstRule) if "first" in request.form else None,
    )
    return done("Saved. Boxes take it up at their next sync.", url_for(".show", source_id=source_id))


@pages.post(f"{SOURCE}/unsubscribe")
def stop_feed(source_id: int) -> ResponseReturnValue:
    source, said = _source(source_id), []
    if find_feed(library(), source).address or "off_boxes" not in request.form:
        said.append(f"Unsubscribed from {unsubscribe(library(), f'#{source_id}')}. Its recordings stay.")
    if "off_boxes" in request.form:
        series.take_off_boxes(library(), source_id)
        said.append("Its waiting episodes leave the boxes at their next sync.")
    return done(" ".join(said), url_for(".show", source_id=source_id))
