"""When each episode really came out. Publishers mistype dates, so its place in the feed counts too."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from newscomm_server.feeds.parse import Episode
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.recordings import CLOCK_SLACK_S

_DAY_S = 86400  # A wrong time zone, or a show that goes up early, is never further ahead.
_MONTH_S = 30 * _DAY_S  # A stale copy of a feed is never further behind.


def believed_dates(
    listed: Sequence[Episode],
    matches: Mapping[int, StoredEpisode],
    known: Sequence[StoredEpisode],
    now: float,
) -> list[float]:
    """Return a date for each episode. Once settled, it stands until the publisher changes theirs."""
    along = _oldest_first(listed, matches, now)
    settled = {at: was.believed_date for at, was in matches.items() if was.published == listed[at].published}
    dates = _plausible(listed, along, settled, now)
    if not known:
        return dates
    # What has just come in at the newest end of the feed is the latest, whatever its date.
    latest = newest = max(one.believed_date for one in known)
    claimed = max(
        (one.published or 0 for one in known if (one.published or 0) <= one.seen + _DAY_S), default=0
    )
    steps = [step for step, at in enumerate(along) if at in matches]
    front = max(steps, key=lambda step: (dates[along[step]], step), default=len(along))
    for step, at in enumerate(along):
        if at in matches:
            continue
        is_alone_and_far_behind = not matches and at == along[-1] and dates[at] < claimed - _MONTH_S
        if dates[at] <= latest and (step > front or dates[at] > claimed or is_alone_and_far_behind):
            dates[at] = newest + 1
        newest = max(newest, dates[at])
    return dates


def _oldest_first(listed: Sequence[Episode], matches: Mapping[int, StoredEpisode], now: float) -> list[int]:
    """Return the places in the feed. Most feeds list the newest first, and new items have no say."""
    dates = [listed[at].published for at in sorted(matches) or range(len(listed))]
    pairs = pairwise(date for date in dates if date and date <= now + _DAY_S)
    is_rising = sum((below > above) - (below < above) for above, below in pairs) > 0
    return list(range(len(listed)))[:: 1 if is_rising else -1]


def _plausible(
    listed: Sequence[Episode], along: Sequence[int], settled: Mapping[int, float], now: float
) -> list[float]:
    """An episode with no date, or one in the future, goes just before the next in the feed."""
    dates, following = [now] * len(listed), None
    claims = (one.published for at, one in enumerate(listed) if at not in settled)
    newest = max((date for date in claims if date and date <= now + _DAY_S), default=None)
    for at in reversed(along):
        date, is_followed_by_past = listed[at].published, following is not None and following <= now
        if at in settled:
            following = dates[at] = settled[at]
        elif date and date <= now + (CLOCK_SLACK_S if is_followed_by_past else _DAY_S):
            following = dates[at] = date
        elif following:
            dates[at] = following - 1
        elif date and newest:  # A feed that is sorted by date has it at the top, however old it is.
            dates[at] = newest - 1
    return dates
