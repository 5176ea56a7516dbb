"""Gathers linked stories into events."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from newscomm_server.library.stories import StoredStory

# Two groups are one event if the smaller's stories are, on average, this surely linked to the larger's.
# So a stray link, which would join them if links were simply followed, counts for little.
_SURE_ENOUGH = 0.35
_MOST_EXPECTED = 10  # A story is linked to only so many others, however often its event is told.


def events_of(
    stories: Sequence[StoredStory], links: Iterable[tuple[int, int, float]]
) -> list[list[StoredStory]]:
    """Return the most told event first, and in each the latest telling first. News leads among equals."""
    groups = {story.id: [story] for story in stories}
    group_of = {key: key for key in groups}
    ties: dict[int, dict[int, float]] = {key: {} for key in groups}  # The links between groups, summed.
    for one, other, sureness in links:
        ties[one][other] = ties[other][one] = sureness

    def closeness(one: int, other: int) -> float:
        sizes = len(groups[one]), len(groups[other])
        return ties[one][other] / (min(sizes) * min(max(sizes), _MOST_EXPECTED))

    def join(one: int, other: int) -> None:
        group_of.update((story.id, one) for story in groups[other])
        groups[one] += groups.pop(other)
        for third, tie in ties.pop(other).items():
            del ties[third][other]
            if third != one:
                ties[one][third] = ties[third][one] = ties[one].get(third, 0) + tie

    # The surest links act first. One that comes too early, before its groups have formed, is tried again.
    count = None
    while count != len(groups):
        count = len(groups)
        pairs = [(tie, one, other) for one in ties for other, tie in ties[one].items() if one < other]
        for _, first, second in sorted(pairs, key=itemgetter(0), reverse=True):
            one, other = group_of[first], group_of[second]
            if one != other and closeness(one, other) >= _SURE_ENOUGH:
                join(*((one, other) if len(groups[one]) >= len(groups[other]) else (other, one)))

    events = [sorted(group, key=_latest_first) for group in groups.values()]
    return sorted(events, key=lambda event: (-len(event), event[0].kind != "news", _latest_first(event[0])))


def _latest_first(story: StoredStory) -> tuple[float, str, float]:
    return -story.published, story.recording_id, story.start_s
