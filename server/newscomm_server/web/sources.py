"""The library: its sources, their settings, and search."""

import sqlite3

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.feeds.listing import subscriptions
from newscomm_server.feeds.subscriptions import unsubscribe
from newscomm_server.library.finding import recordings_of, search_titles
from newscomm_server.library.sources import (
    RepeatRule,
    SourceKind,
    SummaryRule,
    set_source,
    sources_with_counts,
)
from newscomm_server.manager.boxes import box_names
from newscomm_server.manager.why import Whereabouts
from newscomm_server.web.asking import PAGE, choice, done, found, library, number, page_start
from newscomm_server.words.queueing import outstanding
from newscomm_server.words.search import search

pages = Blueprint("sources", __name__)
SOURCE = "/sources/<int(max=1000000000000):source_id>"


def _source(source_id: int) -> sqlite3.Row:
    return found(library().row("SELECT * FROM sources WHERE id = ?", source_id))


@pages.get("/library")
def index() -> str:
    if words := request.args.get("q", "").strip()[:200]:
        rows = search_titles(library(), words, PAGE + 1, page_start())
        hits, note = search(library(), words, PAGE + 1, page_start()), outstanding(library())
        return render_template(
            "search.html", words=words, rows=rows, hits=hits, note=note, start=page_start(), size=PAGE
        )
    return render_template("library.html", sources=sources_with_counts(library()))


@pages.get(SOURCE)
def show(source_id: int) -> str:
    return render_template(
        "source.html",
        source=_source(source_id),
        feed=next((one for one in subscriptions(library()) if one.source_id == source_id), None),
        rows=recordings_of(library(), source_id, PAGE + 1, page_start()),
        boxes=[Whereabouts(library(), box, source_id) for box in box_names(library())],
        start=page_start(),
        size=PAGE,
    )


@pages.post(SOURCE)
def change(source_id: int) -> ResponseReturnValue:
    set_source(
        library(),
        _source(source_id)["id"],
        kind=choice("kind", SourceKind),
        speed=number("speed"),
        shorten_pauses="shorten_pauses" in request.form,
        summaries=choice("summaries", SummaryRule),
        repeats=choice("repeats", RepeatRule) if "repeats" in request.form else None,
    )
    return done("Saved. Boxes take it up at their next sync.", url_for(".show", source_id=source_id))


@pages.post(f"{SOURCE}/unsubscribe")
def stop_feed(source_id: int) -> ResponseReturnValue:
    name = unsubscribe(library(), f"#{source_id}")
    return done(f"Unsubscribed from {name}. Its recordings stay.", url_for(".show", source_id=source_id))
