"""Assemble the console."""

import secrets
import time
from datetime import datetime

from flask import Flask, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.web import (
    adding,
    boxes,
    catalogue,
    notes,
    overview,
    recordings,
    sources,
    stations,
    three,
    today,
)
from newscomm_server.web.guards import guard
from newscomm_server.web.uploads import LARGEST_BYTES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import ago, clock


def create_app(home: Home) -> Flask:
    app = Flask(__name__)
    app.secret_key = secrets.token_bytes()  # Signs only the one-off messages.
    app.config.update(
        MAX_CONTENT_LENGTH=LARGEST_BYTES, SESSION_COOKIE_SAMESITE="Strict", SESSION_COOKIE_NAME="newscomm"
    )
    app.jinja_env.filters |= {
        "clock": clock,
        "ago": lambda when: ago(time.time() - when),
        "date": lambda when: f"{(day := datetime.fromtimestamp(when)).day} {day:%b %Y, %H:%M}",
        "mb": lambda size: f"{size / 1e6:,.0f}",
    }
    guard(app, home.settings.console.listen, home.settings.console.password(home.root))
    for module in (overview, sources, catalogue, recordings, boxes, adding, notes, stations, three, today):
        app.register_blueprint(module.pages)

    @app.before_request
    def open_library() -> None:
        g.library = Library(home)

    @app.teardown_request
    def close_library(_: object) -> None:
        if "library" in g:
            g.library.close()

    @app.errorhandler(OSError)
    @app.errorhandler(NewsCommError)
    def refuse(error: Exception) -> ResponseReturnValue:
        message = (isinstance(error, OSError) and error.strerror) or str(error)
        if request.method == "POST" and (request.referrer or "").startswith(request.host_url):
            flash(message[:500], "error")
            return redirect(request.referrer, 303)
        return message, 400, {"Content-Type": "text/plain; charset=utf-8"}

    @app.errorhandler(404)
    def not_found(error: HTTPException) -> ResponseReturnValue:
        return render_template("missing.html"), 404

    return app
