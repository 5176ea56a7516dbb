"""The true turns and story starts of a recording, from the files that people keep beside it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from newscomm_server.analysis.scoring import TOLERANCE_S, read_rttm_by_name, read_time_s, rttm_name
from newscomm_shared.errors import FormatError, NewsCommError
from newscomm_shared.settings import read_typed_file
from newscomm_shared.structure import Span, Turn
from newscomm_shared.times import clock

_LIKE_A_TIME = re.compile(r"\d[\d:.,;]*")


class MisfitError(NewsCommError):
    """A reference goes on after its recording ends."""


class Reference(NamedTuple):
    turns: list[Turn] | None
    stories: list[Span] | None  # From the start of any ident before each, to its own start.

    def check_fits(self, duration_s: float) -> None:
        """Refuse the reference of another recording, or one in other units."""
        last_s = max((one.start_s for one in (*(self.turns or ()), *(self.stories or ()))), default=0)
        if last_s > duration_s + TOLERANCE_S:
            raise MisfitError(f"is {clock(duration_s)} long, but its reference names {clock(last_s)}")


def read_file[T](path: Path, read: Callable[[str], T]) -> T:
    try:
        if not (text := read_typed_file(path)).strip():  # A failed export must not score 100%.
            raise FormatError("is empty; if the recording has no speech, say so in a comment in its RTTM")
        return read(text)
    except OSError as error:
        raise NewsCommError(f"{path}: {error.strerror}") from None
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None


def turns_beside(recording: Path) -> list[Turn] | None:
    path = _beside(recording, ".rttm")
    return turns_of(recording, read_file(path, read_rttm_by_name), alone=True) if path else None


def stories_beside(recording: Path) -> list[Span] | None:
    if path := _beside(recording, ".stories"):
        return read_file(path, read_stories)
    path = _beside(recording, ".tsv")  # It may as well be a table of something else.
    return read_file(path, lambda text: read_stories(text) if _is_table(text) else None) if path else None


def turns_of(recording: Path, named: dict[str, list[Turn]], *, alone: bool) -> list[Turn]:
    """Pick a recording's turns. If the RTTM is its `alone` and has one name, any name will do."""
    for name in map(rttm_name, (recording.stem, recording.name)):
        if name in named:
            return named[name]
    if alone and len(named) <= 1:
        return next(iter(named.values()), [])
    others = ", ".join(list(named)[:3]) + ", ..." * (len(named) > 3)
    raise NewsCommError(f"the RTTM has no turns for {rttm_name(recording.stem)} (it names: {others})")


def read_stories(text: str) -> list[Span]:
    """Read one start a line, perhaps with a title; or a table with `start_s` and perhaps `from_s`."""
    if _is_table(text):
        return _read_table(text)
    starts_s = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        start, *title = words
        # Neither a row of times nor "2 1:23 Weather" may pass for a time and its title.
        if title and (all(map(_LIKE_A_TIME.fullmatch, title)) or re.match(r"\d+:\d\d", title[0])):
            raise FormatError(f"line {number} has several numbers; give one start a line")
        starts_s.append(read_time_s(start, number))
    if not starts_s:
        raise FormatError("lists no story; give one start a line")
    return [Span(start_s, start_s) for start_s in starts_s]


def _is_table(text: str) -> bool:
    return "start_s" in next(_rows(text), [])


def _rows(text: str) -> Iterator[list[str]]:
    for line in text.strip().splitlines():
        yield [cell.strip(' "').lower() for cell in line.split("\t")]


def _read_table(text: str) -> list[Span]:
    (heading, *rows), stories = _rows(text), []
    for number, cells in enumerate(rows, 2):
        if any((row := dict(zip(heading, cells, strict=False))).values()):
            start_s = read_time_s(row.get("start_s", ""), number)
            stories.append(
                Span(min(read_time_s(row.get("from_s") or row["start_s"], number), start_s), start_s)
            )
    if not stories:
        raise FormatError("lists no story; give a row for each")
    return stories


def _beside(recording: Path, suffix: str) -> Path | None:
    names = (recording.stem + suffix, recording.stem + suffix.upper(), recording.name + suffix)
    return next(filter(Path.exists, map(recording.parent.joinpath, names)), None)
