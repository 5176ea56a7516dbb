"""The short names that a box says as it moves: a programme's, and a part's within it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import dropwhile

from newscomm_server.delivery.announce import MONTHS, WEEKDAYS, has_words, ordinal
from newscomm_server.delivery.cleaning import (
    cleaned,
    cleaned_name,
    common_words,
    number_in,
    shared_opening,
    without_opening,
)
from newscomm_server.delivery.shortening import JOINING_WORDS, TAIL, shortened
from newscomm_server.library.rhythm import Rhythm
from newscomm_server.library.sources import Source

PROGRAMME_S, PART_S = 1.6, 2.0  # The longest that each may take to say.
_SURELY_SAID = 16  # Letters of a programme's name.
_ABOUT_DAILY_S = 18 * 3600, 36 * 3600
_HOURS = "twelve one two three four five six seven eight nine ten eleven"


def programme_names(sources: Iterable[Source], masked: Callable[[str], str]) -> dict[int, str]:
    """Return a name for each source, by id, that sounds unlike the others'."""
    by_age = sorted(sources, key=lambda source: source.id)
    names = {source.id: masked(cleaned_name(masked(source.name))) for source in by_age}
    for group in _alike(by_age, names):  # Of two volumes in a series, say what differs.
        shared = len(common_words(names[source.id].split() for source in group))
        for source in group:
            words = names[source.id].split()
            rest = " ".join(dropwhile(_is_filler, words[shared:]))
            if any(map(str.isalpha, rest)):
                names[source.id] = rest
            elif rest:
                names[source.id] = f"{' '.join(words[:shared])}{TAIL}{rest}"
    for group in _alike(by_age, names):  # The first keeps the name by which the listener knows it.
        kinds = [source.kind for source in group]
        for number, source in enumerate(group[1:], 2):
            name = names[source.id].partition(TAIL)[0]
            names[source.id] = f"{name}{TAIL}{source.kind if kinds.count(source.kind) == 1 else number}"
    return names


def _is_filler(word: str) -> bool:
    return word.casefold() in JOINING_WORDS or not has_words(word)


def _alike(sources: Sequence[Source], names: dict[int, str]) -> list[list[Source]]:
    groups = defaultdict(list)
    for source in sources:
        groups[shortened(names[source.id], _SURELY_SAID).casefold()].append(source)
    return [group for group in groups.values() if len(group) > 1]


class PartNames:
    """Names the recordings of one source."""

    def __init__(self, source: Source, rhythm: Rhythm, *, newest_first: bool) -> None:
        self._source, self._rhythm, self._newest_first = source, rhythm, newest_first

    @cached_property
    def _opening(self) -> list[str]:
        return shared_opening(self._rhythm.titles, self._source.name)

    def full(self, title: str, place: int) -> str:
        """Return all that a title says, which for a dated one may be nothing. `place` counts from 0."""
        own = cleaned(title, self._source.name)
        if self._source.kind == "news" or without_opening(own, self._opening):
            return own
        return self._numbered(title, place) or own

    def short(self, title: str, place: int, aired: datetime) -> str:
        """It is empty for a book in one file that has no title of its own."""
        gap_s, (shortest_s, longest_s) = self._rhythm.gap_s or 0, _ABOUT_DAILY_S
        weekday = WEEKDAYS.split()[aired.weekday()]
        if self._source.kind == "news":
            return weekday if gap_s >= shortest_s else time_of_day(aired)
        if self._newest_first and shortest_s <= gap_s <= longest_s:
            return weekday
        own = without_opening(cleaned(title, self._source.name), self._opening)
        if name := own if has_words(own) else self._numbered(title, place):
            return name
        if self._source.kind == "book":
            return ""
        if 0 < gap_s < shortest_s:
            return f"{weekday}, {time_of_day(aired)}"
        return f"{MONTHS.split()[aired.month - 1]} {ordinal(aired.day)}"

    def _numbered(self, title: str, place: int) -> str:
        number = number_in(title.replace(self._source.name, ""))
        if self._source.kind == "book":
            titles = self._rhythm.titles
            # Each disc of a book counts its tracks from 1.
            is_sound = number is not None and len(set(map(number_in, titles))) == len(titles)
            return f"Part {number if is_sound else place + 1}" if is_sound or len(titles) > 1 else ""
        return f"Episode {number}" if number is not None else ""


def time_of_day(published: datetime) -> str:
    """A bulletin appears a little before its hour, or some minutes after."""
    when = published + timedelta(minutes=3)
    minutes = ("o'clock", "fifteen", "thirty", "forty-five")[when.minute // 15]
    return f"{_HOURS.split()[when.hour % 12]} {minutes}"
