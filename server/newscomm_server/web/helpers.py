"""What every page needs from its request."""

from typing import Any, get_args

from flask import abort, flash, g, redirect, request
from flask.typing import ResponseReturnValue

from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

PAGE = 40


def library() -> Library:
    opened: Library = g.library
    return opened


def found[T](record: T | None) -> T:
    return abort(404) if record is None else record


def number(name: str) -> float:
    try:
        if abs(value := float(request.values[name])) < 1e12:
            return value
    except ValueError:
        pass
    raise NewsCommError(f"{name.replace('_', ' ')} must be a number")


def choice(name: str, choices: Any) -> Any:
    """Return a form's value, which must be one of a Literal's."""
    return request.form[name] if request.form[name] in get_args(choices) else abort(400)


def page_start() -> int:
    return min(max(request.args.get("from", 0, int), 0), 10**9)


def done(message: str, then: str) -> ResponseReturnValue:
    flash(message[:1000])
    return redirect(then, 303)
