"""The dates that recorders and publishers write in names. The patterns find one, and dateutil reads it."""

import re
import time
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from dateutil import parser

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = r"(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?\ )"
_YEAR, _DAY, _HOUR = r"(?:19|20)\d\d", r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:[01]\d|2[0-3])"
_STAMP = re.compile(
    rf"""{WEEKDAY}?(?<!\d)(?:
        (?P<packed>{_YEAR}[01]\d[0-3]\d)
      | (?P<year_first>{_YEAR}[-./ 年][01]?\d[-./ 月][0-3]?\d(?!\d)日?)
      | (?P<day_first>[0-3]?\d\.[01]?\d\.{_YEAR} | \d\d\ \d\d\ {_YEAR})(?!\d)
      | (?P<either>\d\d?[-/]\d\d?[-/]{_YEAR})(?!\d)
      | (?P<worded>{_DAY}[-. ]?{MONTH}[-., ]{{0,2}}{_YEAR} | {_YEAR}[-. ]?{MONTH}[-. ]?\d\d?
            | (?<![a-z]){MONTH}[-. ]{{1,2}}{_DAY}[-., ]{{1,2}}{_YEAR})(?!\d)
      | (?P<short>\d\d[0-3]\d[0-3]\d)(?=[-T ]{_HOUR}[0-5]\d)
    )(?:
        (?:[-T., ]{{0,3}}|\ at\ )
        (?P<hour>{_HOUR}|\d(?=[.:h]|\ ?[ap]m\b))
        (?: [-.:h時时 ]?(?P<minute>[0-5]\d)(?:[-.:m分 ]?(?P<second>[0-5]\d)(?:\.?\d{{3}})?s?|h(?:rs)?\b)?
          | h\b | (?=\ ?[ap]m\b) | (?<=\d{{10}}) )
        (?:\ ?(?P<half>[ap]m)\b)?
        (?P<zone>Z\b | \ ?(?:UTC|GMT)\b(?![+-]\d) | \+[01]\d:?[0-5]\d | (?<=:\d\d)-[01]\d:?[0-5]\d)?
    )?(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIX_TIME = re.compile(r"(?<![^\W_])(1[5-9]\d{8})(?:\d{3})?(?![^\W_])")
_DAY_S = 86_400


def without_dates(text: str, instead: str = " ") -> str:
    """One that runs on into letters is part of a code, and stays."""
    return _STAMP.sub(lambda found: found[0] if text[found.end() :][:1].islower() else instead, text)


@lru_cache(maxsize=20_000)
def date_in(title: str) -> float | None:
    """Return the date in a title as Unix time, at noon unless it gives the hour."""
    for found in _STAMP.finditer(title):
        if not found["short"] and (when := _moment(found)):
            return when.timestamp()
    return None


def recorded_at(name: str, modified: float) -> float:
    """Return when a bulletin went out: by its file's name, or else when the file was written."""
    named = _named_time(name.replace("_", " "), modified)
    return named if named and named <= time.time() else modified


def _named_time(name: str, modified: float) -> float | None:
    for found in _STAMP.finditer(name):
        if not (when := _moment(found)):
            continue
        if short := found["short"]:  # The year comes first, unless it is the last and the file is new.
            days = [datetime.fromtimestamp(modified) - timedelta(days=back) for back in (0, 1)]
            if any(short in (f"{day:%d%m%y}", f"{day:%m%d%y}") for day in days):
                return None
        if found["hour"]:
            return when.timestamp()
        noon = when.timestamp()
        if -_DAY_S / 2 <= modified - noon <= 0.75 * _DAY_S:
            return None  # It was written on that day or night, and knows the hour.
        if count := re.match(rf"[- ]({_HOUR})\b", name[found.end() :]):  # Hour or not, it gives the order.
            return when.replace(hour=int(count[1])).timestamp()
        return noon + modified / 4e7  # Under a minute, to break a tie.
    return float(unix[1]) if (unix := _UNIX_TIME.search(name)) else None


def _moment(found: re.Match[str]) -> datetime | None:
    """03/04/2027 could be either of two days, so it is none."""
    form = next(name for name, text in found.groupdict().items() if text)
    day = " ".join(re.findall(r"\d+|[a-z]{3,}", found[form].lower()))
    clock = (
        ":".join(found[part] or "00" for part in ("hour", "minute", "second")) if found["hour"] else "12:00"
    )
    text = f"{day} {clock} {found['half'] or ''} {(found['zone'] or '').upper()}"
    orders = {"day_first": [True], "either": [True, False]}.get(form, [False])
    with suppress(ValueError, OverflowError):
        readings = {parser.parse(text, dayfirst=order, yearfirst=form == "short") for order in orders}
        return readings.pop() if len(readings) == 1 else None
    return None
