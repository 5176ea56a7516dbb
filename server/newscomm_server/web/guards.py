"""Who may use the console: this machine, or whoever has the password. Never another web page."""

import hmac
import time
from collections import deque
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

LOCAL_NAMES = {"localhost", "127.0.0.1", "::1"}
MOST_GUESSES, GUESSES_S = 10, 60
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, listen: str, password: str | None) -> None:
    guesses: deque[tuple[float, str | None]] = deque(maxlen=1000)

    @app.before_request
    def check_host_or_password() -> Response | None:
        if password is None:
            # A page can point its own name at 127.0.0.1. With a password that gains it nothing.
            if urlsplit(f"//{request.host}").hostname not in {*LOCAL_NAMES, listen}:
                abort(403, "Open the console as localhost, or give it a password.")
            return None
        since_s, who = time.monotonic() - GUESSES_S, request.remote_addr
        if sum(at_s > since_s and by == who for at_s, by in list(guesses)) >= MOST_GUESSES:
            abort(429, "Too many wrong passwords. Wait a minute.")
        if given := request.authorization:
            if hmac.compare_digest((given.password or "").encode(), password.encode()):
                return None
            guesses.append((time.monotonic(), who))
        return Response(
            "The console needs its password.",
            401,
            {"WWW-Authenticate": 'Basic realm="NewsComm", charset="UTF-8"'},
        )

    @app.before_request
    def check_origin() -> None:
        # Browsers send Origin with every request that changes something. Other programs send none.
        if (
            request.method not in ("GET", "HEAD")
            and request.origin
            and urlsplit(request.origin).netloc != request.host
        ):
            abort(403, "Another web page may not use the console.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
