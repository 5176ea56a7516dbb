"""Show notes as plain text, and chapters from their times. A time of day, a verse or a score is none."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median

from newscomm_shared.structure import Chapter
from newscomm_shared.terminal import harmless
from newscomm_shared.times import parse_clock

MOST_CHAPTERS = 1000
LONGEST_NOTES = 200_000
LONGEST_TEXT = 10_000
_LONGEST_LINE = 1000  # Longer is prose.
_SHORTEST_USUAL_S = 20  # Verses that follow one another are closer.

_BREAK = re.compile(r"</?(?:br|p|li|[uo]l|div|tr|h\d)\b[^<>]*+>", re.IGNORECASE)
_CELL = re.compile(r"</t[dh]>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*+>|\Z)", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"://(?:[^\s/@]*+@)*+([^\s/?#]*+)(\S*+)")
_TIME = r"(?:\d\d?:[0-5]\d|\d{1,3}):[0-5]\d(?:\.\d{1,3})?(?!\w|[:.,]\d)"
_DASHES = "-\u2013\u2014"
_SEPARATORS = f"{_DASHES}:|\u2022\u00b7*>\u2192,; "
_STAMP = rf"(?P<time>{_TIME})(?: ?(?:[{_DASHES}]|to) ?{_TIME})?"
_TIME_FIRST = re.compile(
    rf"(?:(?i:time ?stamps|time ?codes|chapters|topics):|\d\d?[.)] )?\W*+{_STAMP} ?[])]?(?P<title>.*)"
)
_TIME_LAST = re.compile(rf"(?P<title>.*)[(\[] ?{_STAMP} ?[])]\.?")
_BARE_TIME_LAST = re.compile(rf"(?P<title>.*?) {_STAMP}")
_WITHIN_LINE = re.compile(rf"(?<![\w:(\[])(?=[(\[]?{_TIME})")
_ZERO = re.compile(r"\W?(?:00?:){1,2}00(?!:)")
_OF_DAY = re.compile(r"(?i:[ap]\.?m\.?(?!\w)(?! I\b)|uhr\b|o.clock)|(?:[ECMP][SD]?T|GMT|UTC|BST|CES?T)\b")
_NO_TOPIC = re.compile(
    r"\W*+(?:(?:first|second|third|total|episode) )?"
    r"(?:ads?|advert(?:isement)?s?|commercials?|sponsors?(?= break)|(?:pre|mid|post)-? ?rolls?|werbung"
    r"|duration|length|run(?:ning)? ?time|dauer)"
    r"(?: (?:ads?|breaks?|markers?|spots?|slots?|insertion|points?|at)\b)*+[\W\d]*+",
    re.IGNORECASE,
)
_ADVERT = re.compile(r"\b(?:ads?|advert\w*|sponsor\w*|mid-?roll|promo)\b", re.IGNORECASE)


def as_text(notes: str) -> str:
    """Return lines with no markup. An address is cut to its host, since a private feed's hold its secret."""
    text = harmless(_without_tags(_UNSEEN.sub("", notes[:LONGEST_NOTES]))[: 5 * LONGEST_TEXT])
    text = _ADDRESS.sub(lambda found: f"://{found[1]}{'/…' if len(found[2]) > 1 else ''}", text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))[:LONGEST_TEXT]


def chapters_in(notes: str, duration_s: float | None) -> list[Chapter]:
    """The notes may be HTML or plain text. Their titles are returned as they are written."""
    lines = list(islice(_lines(notes[:LONGEST_NOTES]), 10 * MOST_CHAPTERS))
    lists = []
    for form in (_TIME_FIRST, _TIME_LAST, _BARE_TIME_LAST):
        listed = list(dict.fromkeys(_entries(lines, form)))[:MOST_CHAPTERS]
        rising = _rising(listed)
        # "John 3:16" has this form too, but no verse is 0.
        is_verses = form is _BARE_TIME_LAST and bool(rising) and rising[0].start_s >= 60
        if len(rising) >= 0.75 * len(listed) and not is_verses and _are_chapters(rising, duration_s):
            lists.append(rising)
    return max(lists, key=len, default=[])


def _without_tags(notes: str) -> str:
    text = _TAG.sub("", _CELL.sub(" ", _BREAK.sub("\n", notes)))
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text)


def _lines(notes: str) -> Iterator[str]:
    text = _without_tags(notes)
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        # Some hosts run a list together. It shows by starting at 0, or by its brackets.
        parts = _WITHIN_LINE.split(line)
        if len(parts) < 4 or not (_ZERO.match(parts[1]) or all(part[0] in "([" for part in parts[1:])):
            parts = [line]
        elif _TIME_LAST.fullmatch(parts[-1]):
            parts = re.split(r"(?<=:\d\d[])])", line)
        yield from filter(None, map(str.strip, parts))


def _entries(lines: Sequence[str], form: re.Pattern[str]) -> Iterator[Chapter]:
    for line, following in pairwise([*lines, ""]):
        if len(line) > _LONGEST_LINE or not (found := form.fullmatch(line)):
            continue
        title = found["title"].strip(_SEPARATORS)
        if not title and form is _TIME_FIRST and not form.match(following):
            title = following[:_LONGEST_LINE].strip(_SEPARATORS)
        is_topic = any(map(str.isalpha, title)) and not _NO_TOPIC.fullmatch(title)
        if is_topic and not (form is _TIME_FIRST and _OF_DAY.match(found["title"].lstrip())):
            yield Chapter(parse_clock(found["time"]), title)


def _rising(listed: Sequence[Chapter]) -> list[Chapter]:
    """Return the most that are in order, which leaves out a mistyped time or a stray line."""
    best: list[list[Chapter]] = [[]]  # Of each length, the one that ends soonest.
    for chapter in listed:
        length = bisect_left(best, chapter.start_s, lo=1, key=lambda run: run[-1].start_s)
        if length == len(best) or chapter.start_s < best[length][-1].start_s:
            best[length : length + 1] = [[*best[length - 1], chapter]]
    return best[-1]


def _are_chapters(listed: Sequence[Chapter], duration_s: float | None) -> bool:
    times_s = [chapter.start_s for chapter in listed]
    if len(times_s) < 2 or median(b - a for a, b in pairwise(times_s)) < _SHORTEST_USUAL_S:
        return False
    if duration_s and median(times_s) > duration_s:
        return False
    if sum(bool(_ADVERT.search(chapter.title)) for chapter in listed) > len(listed) / 2:
        return False
    if times_s[0] < 60:
        return True
    is_timetable = all(6 * 60 <= time_s < 24 * 60 and time_s % 5 == 0 for time_s in times_s)
    is_huddled = times_s[-1] < 0.2 * (duration_s or 0)  # As are the lengths of songs.
    return (len(times_s) > 2 or times_s[-1] >= 3600) and not is_timetable and not is_huddled
