"""The instant that a feed's date names, in any language and time zone."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate, parsedate_tz
from typing import Any
from zoneinfo import ZoneInfo

MOST_LOOKUPS = 500  # For one feed. Each takes dateparser about 10 ms.
_CLOCK = re.compile(
    r"(?P<day>.+?)(?:T|[\s,]+)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?P<zone>.*)",
    re.IGNORECASE,
)
# The weekday is passed over: `mar` is a Tuesday in three languages, and March in more.
_DAY = re.compile(r"\D*(\d\d?)\.?[\s-]+(?:de )?([^\d\s,.-]+)[\s,.-]+(?:de )?(\d{4})\D*")
_YEAR_LAST = re.compile(r"^(\D+ \d\d?) (\d\d?:\d\d.*) (\d{4})$")  # As the `date` command writes it.
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?(?!\d)")
_IST = {"en-ie": 1, "ga": 1, "he": 2, "he-il": 2, "en-il": 2}  # Otherwise it is India's.


class Dates:
    """Reads one feed's dates. dateparser is slow, so it is asked once about each month and each zone."""

    def __init__(self, language: str) -> None:
        self._language = language.lower().replace("_", "-")
        self._known: dict[str, datetime | None] = {}

    def instant(self, text: str) -> float | None:
        """A time with no zone is taken as UTC."""
        text = _YEAR_LAST.sub(r"\1 \3 \2", " ".join(text.split()))
        with suppress(ValueError, OverflowError):
            return _timestamp(datetime.fromisoformat(text))
        with suppress(ValueError, OverflowError):
            if not (parts := _CLOCK.fullmatch(text)):
                return _timestamp(day) if (day := self._day(text)) else None
            hour = int(parts["hour"])
            if parts["half"] and hour <= 12:
                hour = hour % 12 + 12 * (parts["half"].lower() == "p")
            clock = time(hour, int(parts["minute"]), int(parts["second"] or 0))
            if day := self._day(parts["day"]):
                return datetime.combine(day, clock, self._zone(parts["zone"])).timestamp()
        return None

    def _day(self, text: str) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        # A program with no date to give writes the year 0001, which this would take for 2001.
        if (english := parsedate(f"{text} 00:00 GMT")) and "0001" not in text:
            return datetime(*english[:3])
        if (parts := _DAY.fullmatch(text)) and (month := self._look_up(f"15 {parts[2]} 2001")):
            return datetime(int(parts[3]), month.month, int(parts[1]))
        return self._look_up(text) if re.search(r"\d", text) else None

    def _zone(self, text: str) -> tzinfo:
        name = text.strip("() ")
        if offset := _OFFSET.search(name):
            size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(-size if offset[1] == "-" else size)
        if name.upper() in ("", "Z", "UT", "UTC", "GMT"):
            return UTC
        if (american := parsedate_tz(f"1 Jan 2001 00:00 {name}")) and american[9]:
            return timezone(timedelta(seconds=american[9]))
        if name.upper() == "IST":
            return timezone(timedelta(hours=_IST.get(self._language, 5.5)))
        if re.fullmatch(r"[A-Z]\w+(/[A-Z][\w-]+)+", name):
            with suppress(LookupError, OSError):
                return ZoneInfo(name)
        found = self._look_up(f"2001-01-15 12:00 {name}", languages=["en"])
        return timezone(found.utcoffset() or timedelta()) if found else UTC

    def _look_up(self, text: str, languages: list[str] | None = None) -> datetime | None:
        if text not in self._known and len(self._known) < MOST_LOOKUPS:
            import dateparser

            # It must never fill a gap from today's date, or the answer would change from poll to poll.
            settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
            self._known[text] = None
            # `lip` is July in Polish and June in Croatian, so the feed's own language comes first.
            for tried in [languages] if languages else [[self._language.partition("-")[0]], None]:
                with suppress(ValueError, OverflowError):
                    if found := dateparser.parse(text, languages=tried, settings=settings):
                        self._known[text] = found
                        break
        return self._known.get(text)


def _timestamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).timestamp()
