"""What sort of programme a feed is, and the order of its episodes."""

import re
import time
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from newscomm_server.feeds.parse import Episode, Feed
from newscomm_server.titles import NEWS_WORDS


def is_bulletins(feed: Feed, earlier_dates: Sequence[float] = ()) -> bool:
    """Whether a feed is plainly short bulletins, about hourly. Many list only the latest."""
    lengths_s = [episode.duration_s for episode in feed.episodes if episode.duration_s]
    if feed.serial or (lengths_s and median(lengths_s) > 1200):
        return False
    if len(feed.episodes) == 1 and lengths_s and NEWS_WORDS.search(feed.title):
        return True
    claimed = {*earlier_dates, *(one.published for one in feed.episodes if one.published)}
    tomorrow = time.time() + 86400
    dates = sorted(date for date in claimed if date < tomorrow)[-12:]
    gaps_s = [later - earlier for earlier, later in pairwise(dates)]
    alike = len({re.sub(r"\d+", "", episode.title) for episode in feed.episodes}) == 1
    return len(gaps_s) >= (1 if alike else 3) and 900 <= median(gaps_s) <= 3 * 3600


def is_bulk_upload(episodes: Sequence[Episode]) -> bool:
    dates = [episode.published for episode in episodes if episode.published]
    return len(dates) > 1 and max(dates) - min(dates) < 900


def name_keys(episodes: Sequence[Episode], dates: Sequence[float], *, serial: bool) -> list[str]:
    """Return text for each episode that sorts from first to last."""
    # Failing all else, a feed lists its newest first.
    ties = [len(episodes) - place for place in range(len(episodes))]
    in_titles = [re.findall(r"\d{1,9}", episode.title) for episode in episodes]
    numbers = [[int(one) for one in found[:2]] if all(in_titles) else [] for found in in_titles]
    if restarts := serial and _numbers_restart(episodes, dates):
        numbers = [[] for _ in episodes]
        steps = pairwise(one.number for one in episodes if one.number is not None)
        if sum((below > above) - (below < above) for above, below in steps) > 0:
            ties.reverse()
    elif serial and is_bulk_upload(episodes):
        dates = [min(dates)] * len(dates)
    made, season, number = [""] * len(episodes), 0, 0
    for place in sorted(range(len(episodes)), key=lambda at: (dates[at], numbers[at], ties[at])):
        # A trailer or bonus with no number follows what was published before it.
        episode = episodes[place]
        if episode.season not in (None, season):
            season, number = episode.season or 0, 0
        number = number if episode.number is None or restarts else episode.number
        date = int(dates[place])
        first = (season, number, date) if serial else (date, season, number)
        made[place] = " ".join(f"{part:012}" for part in (*first, *numbers[place], ties[place]))
    return made


def _numbers_restart(episodes: Sequence[Episode], dates: Sequence[float]) -> bool:
    """Whether a season comes back to a number. Two halves of one episode may share theirs."""
    in_time = sorted(range(len(episodes)), key=lambda at: (dates[at], -at))
    numbered = ((episodes[at].season, episodes[at].number) for at in in_time if episodes[at].number)
    runs = [label for label, _ in groupby(numbered)]
    # One number that comes back is more likely a slip, or a bonus that is named after its episode.
    return len(runs) - len(set(runs)) > (0 if runs[-1:] == runs[:1] else 1)
