"""When a station is recorded: a cron line or a few plain words, in local time."""

import heapq
import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from newscomm_shared.errors import NewsCommError

LONGEST = 200
EXAMPLES = "use hourly, 'hourly :30', 'daily 18:30', 'weekdays 07:00' or a cron line such as '0 6-9 * * 1-5'"
_WEEK = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAYS = {"daily": "0-6", "day": "0-6", "weekday": "1-5", "weekend": "0,6"}
_TIME = re.compile(r"(\d\d?)?(?:[:.](\d\d))?([ap]m)?")


class Window(NamedTuple):
    """A bulletin's time, with its margins. Streams run late and never early, so the second is wider."""

    due: float
    length_s: float

    @property
    def late_s(self) -> float:
        return min(90, self.length_s)

    @property
    def begins(self) -> float:
        return self.due - min(30, self.length_s / 4)

    @property
    def ends(self) -> float:
        return self.due + self.length_s + self.late_s


class Schedule:
    def __init__(self, text: str) -> None:
        try:
            if len(text) > LONGEST:
                raise ValueError(f"it is longer than {LONGEST} characters")
            self._lines = _cron_lines(text.lower().strip().removeprefix("@"))
            if not any(self._times(datetime.now(UTC).timestamp(), UTC)):
                raise ValueError("that day never comes")
        except (CronSimError, ValueError) as error:
            cause = str(error)[:1].lower() + str(error)[1:]
            raise NewsCommError(f"{text[:LONGEST]!r} is not a schedule ({cause}); {EXAMPLES}") from None

    def after(self, moment: float, zone: tzinfo | None = None) -> float:
        """As in cron, a set time that a change of clocks skips or repeats comes once. Hourly goes on."""
        return next(self._times(moment, zone or local_zone()))

    def shortest_gap_s(self) -> float:
        times = islice(self._times(datetime.now(UTC).timestamp(), UTC), 200)
        return min(later - earlier for earlier, later in pairwise(times))

    def _times(self, moment: float, zone: tzinfo) -> Iterator[float]:
        start = datetime.fromtimestamp(moment, zone)
        times = heapq.merge(*(map(datetime.timestamp, CronSim(line, start)) for line in self._lines))
        return (one for one, _ in groupby(times) if one > moment)


def local_zone() -> tzinfo:
    try:
        return get_localzone()
    except (LookupError, ValueError) as error:
        raise NewsCommError(
            f"the time zone is unclear; set TZ to the likes of Europe/London ({error})"
        ) from None


def _cron_lines(text: str) -> list[str]:
    if re.match(r"[\d*][\d*,/-]*\s+[\d*]", text) and ":" not in text:
        return [text]
    text = re.sub(r"\s+(?=[ap]m\b)", "", text).replace("every hour", "hourly")
    words = [word for word in re.split(r"[\s,]+", text) if word not in ("", "at", "and", "every", "on")]
    is_hourly = "hourly" in words
    days = ",".join(_days(word) for word in words if word[0].isalpha() and word != "hourly") or "*"
    times = [_time(word, is_hourly) for word in words if not word[0].isalpha()]
    if not (times or is_hourly):
        raise ValueError("it has no time of day")
    return [f"{time} * * {days}" for time in times or ["0 *"]]


def _days(word: str) -> str:
    """Read the likes of weekdays, saturday and fri-mon."""
    if days := _DAYS.get(word.removesuffix("s")):
        return days
    names = word.split("-")
    ends = [
        number
        for name in names
        for number, day in enumerate(_WEEK)
        if len(name) > 2 and f"{day}s".startswith(name)
    ]
    if len(ends) != len(names) or len(ends) > 2:
        raise ValueError(f"{word!r} is not a day")
    return ",".join(str((ends[0] + step) % 7) for step in range((ends[-1] - ends[0]) % 7 + 1))


def _time(word: str, is_hourly: bool) -> str:
    """Return cron's minute and hour."""
    hour, minute, half = found.groups() if (found := _TIME.fullmatch(word)) else (None, None, None)
    if is_hourly:
        if hour or half or not minute or int(minute) > 59:
            raise ValueError(f"{word!r} is not minutes past the hour")
        return f"{int(minute)} *"
    hours = range(1, 13) if half else range(24)
    if not (hour and (minute or half) and int(hour) in hours and int(minute or 0) < 60):
        raise ValueError(f"{word!r} is not a time of day")
    return f"{int(minute or 0)} {int(hour) % 12 + 12 * (half == 'pm') if half else int(hour)}"
