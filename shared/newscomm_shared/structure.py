"""What the server found in one recording. Times are seconds on the timeline of its Opus file."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from newscomm_shared.document import Document
from newscomm_shared.shapes import ShapeError, build


class Span(NamedTuple):
    start_s: float
    end_s: float


def join_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Return the same time as sorted spans that do not touch."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start_s <= joined[-1].end_s:
            joined[-1] = Span(joined[-1].start_s, max(joined[-1].end_s, span.end_s))
        elif span.end_s > span.start_s:
            joined.append(span)
    return tuple(joined)


class Turn(NamedTuple):
    start_s: float
    end_s: float
    speaker: str


def holding_the_floor(turns: Iterable[Turn]) -> list[Turn]:
    """Leave out interjections, which lie within another's turn. The rest never overlap."""
    main: list[Turn] = []
    for turn in turns:
        if not main or turn.end_s > main[-1].end_s:
            main.append(turn)
    return main


class Chapter(NamedTuple):
    start_s: float
    title: str


def chapter_index(chapters: Sequence[Chapter], time_s: float) -> int:
    """Return -1 before the first."""
    return bisect_right(chapters, time_s, key=lambda chapter: chapter.start_s) - 1


@dataclass(frozen=True)
class Story:
    """It starts at a point, or at 0. Its headline is its first words, which are spoken by `opening_end_s`."""

    start_s: float
    opening_end_s: float
    headline: str


def story_at(stories: Sequence[Story], time_s: float) -> Story | None:
    begun = bisect_right(stories, time_s, key=lambda story: story.start_s)
    return stories[begun - 1] if begun else None


def peek_at_stories(path: Path) -> tuple[Story, ...]:
    """Return a structure file's stories, or none if it is damaged. The rest, 99% of it, is not parsed."""
    try:
        # Inside a string its quotes would be escaped, so this can only be the key.
        _, key, rest = path.read_bytes().rpartition(b'"stories":')
        return build(tuple[Story, ...], json.JSONDecoder().raw_decode(rest.decode())[0]) if key else ()
    except (OSError, ValueError, RecursionError):
        return ()


class Excerpt(NamedTuple):
    """At `at_s`, a summary plays this stretch of the whole."""

    at_s: float
    start_s: float
    end_s: float


class Point(NamedTuple):
    """A place to land. Salience runs from 0 (a breath) to 1 (surely a new story)."""

    time_s: float
    salience: float


@dataclass(frozen=True, kw_only=True)
class Structure(Document):
    FORMAT = "newscomm-structure"

    duration_s: float
    points: tuple[Point, ...] = ()
    pauses: tuple[Span, ...] = ()
    silences: tuple[Span, ...] = ()  # The long pauses, or their parts, with no music or other sound.
    turns: tuple[Turn, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    stories: tuple[Story, ...] = ()  # In order, the first included. None until the words are known.
    stressed: tuple[Span, ...] = ()  # In talk with few stories, the whole sentences that a skim plays.
    excerpts: tuple[Excerpt, ...] = ()

    def __post_init__(self) -> None:
        times_s = [0, *(point.time_s for point in self.points), self.duration_s]
        if any(later < earlier for earlier, later in pairwise(times_s)):
            raise ShapeError("must be in order and inside the recording", "points")

    def in_whole_s(self, position_s: float) -> float:
        """Return the place in the whole that a place in its summary stands for."""
        begun = [one for one in self.excerpts if one.at_s <= position_s]
        return min(begun[-1].start_s + position_s - begun[-1].at_s, begun[-1].end_s) if begun else position_s
