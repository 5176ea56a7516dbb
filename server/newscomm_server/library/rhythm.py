"""How often a source publishes, and whether its newest episode is the one that matters."""

import re
from collections.abc import Collection
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from newscomm_server.dates import date_in
from newscomm_server.library.database import Library
from newscomm_server.library.sources import Source
from newscomm_server.titles import NEWS_WORDS

NEWEST_FEW = 3  # Of a source that plays its newest first. What is older is stale.
_RECENT = 12
_HOUR_S = 3600
_TOPICAL_WORDS = re.compile(r"\b(daily|today|briefing)\b", re.IGNORECASE)


class Rhythm(NamedTuple):
    gap_s: float | None  # The usual time between recordings, if there are enough to tell.
    is_daily_news: bool
    titles: tuple[str, ...]  # The latest few.


def rhythm_of(library: Library, source: Source) -> Rhythm:
    return library.remember(f"rhythm of {source.id}", lambda: _read_rhythm(library, source))


def _read_rhythm(library: Library, source: Source) -> Rhythm:
    query = "SELECT title, published FROM recordings WHERE source_id = ? ORDER BY published DESC LIMIT ?"
    recent = library.rows(query, source.id, _RECENT)
    titles, dates = tuple(title for title, _ in recent), [aired(source, *one) for one in recent]
    query = "SELECT id, serial, filed_as_news FROM feeds WHERE source_id = ?"
    feed_id, is_serial, filed_as_news = next(iter(library.rows(query, source.id)), (None, False, None))
    if feed_id:  # It lists more than has been downloaded.
        query = """SELECT published FROM episodes WHERE feed_id = ? AND published NOT NULL
            ORDER BY name_key DESC LIMIT ?"""
        dates = max(library.column(query, feed_id, _RECENT), dates, key=len)
    if filed_as_news is None:
        is_news = bool(_TOPICAL_WORDS.search(source.name) or (titles and all(map(date_in, titles))))
    else:
        is_news = bool(filed_as_news)
    is_news = not is_serial and (is_news or bool(NEWS_WORDS.search(source.name)))
    gap_s = _usual_gap_s(dates)
    return Rhythm(gap_s, is_news and gap_s is not None and gap_s <= 36 * _HOUR_S, titles)


def plays_newest_first(library: Library, source: Source) -> bool:
    if source.kind != "podcast":
        return False
    return rhythm_of(library, source).is_daily_news if source.first == "auto" else source.first == "newest"


def aired(source: Source, title: str, published: float) -> float:
    """An episode's file may have been copied long after the date in its name."""
    is_copied = source.kind == "podcast" and not source.origin.startswith("feed/")
    return (is_copied and date_in(title)) or published


def _usual_gap_s(dates: Collection[float]) -> float | None:
    """The median allows for weekends. A batch that came all at once has no gaps."""
    gaps_s = [later - earlier for earlier, later in pairwise(sorted(dates)) if later - earlier > 600]
    return median_low(gaps_s) if gaps_s and 2 * len(gaps_s) >= len(dates) else None
