"""The stories that a box's listener follows, and the later tellings of each that are due."""

import math
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from newscomm_server.library import history, jobs, stories
from newscomm_server.library.boxes import Box
from newscomm_server.library.comparisons import adds_nothing
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.stories import StoredStory
from newscomm_shared.usage import Listening

LAPSE_S = 7 * 86400
MOST_DUE, MOST_COMPARED = 3, 8


class Followed(NamedTuple):
    story: StoredStory  # Where the listener asked.
    chain: list[StoredStory]  # Its later tellings, oldest first.
    due: list[StoredStory]

    @property
    def in_question(self) -> list[StoredStory]:
        """Those that are due, and those that may prove to be once they have been compared."""
        return self.due + self.chain[-MOST_COMPARED:] if self.due else []


def followed_stories(library: Library, box: Box, playable: Container[str]) -> list[Followed]:
    found: list[Followed] = []
    covered: set[int] = set()
    for story, asked in sorted(_asked_for(library, box), key=lambda each: each[0].published):
        if story.id in covered:
            continue
        chain, last = [], max(story.published, asked)
        for one in stories.later_tellings(library, story):
            if one.published <= last + LAPSE_S:
                chain.append(one)
                last = max(last, one.published)
        if time.time() > last + LAPSE_S and not (chain and _has_been_away(box, chain[-1].published)):
            continue
        uses = history.listenings(library, box.name, {one.recording_id for one in (story, *chain)})
        if not any(
            _within(one, uses[one.recording_id].unfollowed_s) for one in chain if one.recording_id in uses
        ):
            covered |= {one.id for one in chain}
            found.append(Followed(story, chain, _due(library, story, chain, uses, playable)))
    return found


def _asked_for(library: Library, box: Box) -> Iterator[tuple[StoredStory, float]]:
    """Yield each with about when it was asked for. Of both marks in one story, the one further on stands."""
    for recording_id, use, changed in history.following(library, box.name):
        if not (known := stories.stories_of(library, recording_id)):
            for stage in (Stage.TRANSCRIBE, Stage.FIND_STORIES):
                jobs.hurry(library, stage, recording_id, Priority.BOX_WORDS)
            continue
        wide = [known[0]._replace(start_s=0), *known[1:]]  # A greeting goes with the first story,
        wide[-1] = wide[-1]._replace(end_s=math.inf)  # and the very end with the last.
        for story, around in zip(known, wide, strict=True):
            if _within(around, use.followed_s)[-1:] > _within(around, use.unfollowed_s)[-1:]:
                yield story, changed


def _within(story: StoredStory, times_s: Sequence[float]) -> list[float]:
    return sorted(time_s for time_s in times_s if story.start_s <= time_s < story.end_s)


def _has_been_away(box: Box, since: float) -> bool:
    """A box that was away when the last telling came has its week when it returns."""
    return (box.synced or 0) < since or (box.departed < since and time.time() < box.returned + LAPSE_S)


def _due(
    library: Library,
    story: StoredStory,
    chain: Sequence[StoredStory],
    uses: Mapping[str, Listening],
    playable: Container[str],
) -> list[StoredStory]:
    """Go back from the latest, as far as one that was heard, for those that have something of their own."""
    due: list[StoredStory] = []
    known = next((one for one in (*chain[::-1], story) if one.is_heard(uses)), None)
    for count, one in enumerate(reversed(chain)):
        if len(due) == MOST_DUE or (count >= MOST_COMPARED and (due or known)) or one.is_heard(uses):
            break
        if known and adds_nothing(library, one.id, known.id):
            continue
        if one.recording_id in playable and all(
            adds_nothing(library, one.id, later.id) is False for later in due
        ):
            due.append(one)
    return due[::-1]
