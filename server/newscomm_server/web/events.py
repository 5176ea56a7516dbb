"""Gathers linked stories into events.

A story is linked to the last few tellings of its event. So if two groups were one event, their stories would
be linked wherever they are neighbours in time. They are joined only if enough of those links exist. A stray
link, which would join them if links were simply followed, counts for little.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter, ne

from newscomm_server.library.stories import StoredStory

_NEIGHBOURS = 5  # As many earlier tellings as a story is linked to.
_SURE_ENOUGH = 0.35  # The mean sureness of the expected links, where a missing one counts as 0.


class _Groups:
    """Stories are numbered in order of time, and a group has the number of one of its stories."""

    def __init__(self, count: int, links: Iterable[tuple[int, int, float]]) -> None:
        self.of = list(range(count))
        self.members = {number: [number] for number in self.of}
        self._ties: defaultdict[int, dict[int, float]] = defaultdict(dict)  # Links between groups, summed.
        for one, other, sureness in links:
            self._ties[one][other] = self._ties[other][one] = sureness

    def join_close_ones(self) -> bool:
        """Go once through the ties, the strongest first. Returns whether any were joined."""
        count = len(self.members)
        ties = [(tie, a, b) for a, others in self._ties.items() for b, tie in others.items() if a < b]
        for _, first, second in sorted(ties, key=itemgetter(0), reverse=True):
            one, other = self.of[first], self.of[second]
            if one != other and self._are_close(one, other):
                self._join(*sorted((one, other), key=lambda group: len(self.members[group])))
        return len(self.members) < count

    def _are_close(self, one: int, other: int) -> bool:
        sides = [self.of[number] for number in sorted(self.members[one] + self.members[other])]
        expected = sum(sum(map(ne, sides, sides[step:], strict=False)) for step in range(1, _NEIGHBOURS + 1))
        return self._ties[one][other] >= _SURE_ENOUGH * expected

    def _join(self, small: int, large: int) -> None:
        for number in self.members[small]:
            self.of[number] = large
        self.members[large] += self.members.pop(small)
        for third, tie in self._ties.pop(small).items():
            del self._ties[third][small]
            if third != large:
                self._ties[large][third] = self._ties[third][large] = self._ties[large].get(third, 0) + tie


def events_of(
    stories: Sequence[StoredStory], links: Iterable[tuple[int, int, float]]
) -> list[list[StoredStory]]:
    """Return the most told event first, and in each the latest telling first. News leads among equals."""
    stories = sorted(stories, key=lambda story: (-story.published, story.recording_id, story.start_s))
    numbers = {story.id: number for number, story in enumerate(stories)}
    groups = _Groups(len(stories), ((numbers[one], numbers[other], sure) for one, other, sure in links))
    while groups.join_close_ones():
        pass
    events = sorted(map(sorted, groups.members.values()))
    events.sort(key=lambda event: (-len(event), stories[event[0]].kind != "news"))
    return [[stories[number] for number in event] for event in events]
