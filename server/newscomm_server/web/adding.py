"""Bring things in: files, a feed, or an OPML list of feeds."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.feeds import subscriptions
from newscomm_server.folders.layout import KINDS
from newscomm_server.settings import SourceKind
from newscomm_server.web.helpers import choice, done, library
from newscomm_server.web.uploads import LARGEST_BYTES, save_upload

pages = Blueprint("adding", __name__)
LARGEST_OPML_BYTES = 10**7


@pages.get("/add")
def show() -> str:
    parents = (library().home.incoming / folder for folder in KINDS)
    names = {path.name for parent in parents for path in parent.glob("[!.]*/")}
    folders = sorted(name for name in names if name.isprintable())
    return render_template(
        "add.html", folders=folders, feeds=subscriptions.subscriptions(library()), largest=LARGEST_BYTES
    )


@pages.put("/upload")
def upload() -> ResponseReturnValue:
    folder, source, name = (request.args.get(field, "").strip() for field in ("folder", "source", "name"))
    return {"name": save_upload(library().home, folder, source, name, request.stream).name}, 201


@pages.post("/feeds")
def subscribe() -> ResponseReturnValue:
    kind = choice("kind", SourceKind) if request.form.get("kind") else None
    feed = subscriptions.subscribe(library(), request.form["address"], kind=kind)
    return done(f"Subscribed to {feed.name}.", url_for("sources.show", source_id=feed.source_id))


@pages.post("/opml")
def import_opml() -> ResponseReturnValue:
    request.max_content_length = LARGEST_OPML_BYTES
    result = subscriptions.import_opml(library(), request.files["file"].read())
    if result.refused:
        name, cause = result.refused[0]
        flash(f"{len(result.refused)} could not be added, such as {name}: {cause}"[:500], "error")
    return done(f"Added {len(result.added)} feeds; {len(result.known)} were there already.", url_for(".show"))
