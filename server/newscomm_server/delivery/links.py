"""For one box: where its stories lead, which are old news, and what else it must hold for that."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from newscomm_server.delivery.following import Followed, followed_stories
from newscomm_server.delivery.plan import Pick, Plan
from newscomm_server.delivery.word_lists import Turn
from newscomm_server.library import history, stories
from newscomm_server.library.boxes import Box
from newscomm_server.library.comparisons import adds_nothing
from newscomm_server.library.database import Library
from newscomm_server.library.media import whole_files
from newscomm_server.library.stories import StoredStory
from newscomm_shared.links import LinkedStory, Links, Telling

BUDGET_SHARE, MOST_LINKED = 0.1, 30  # For the recordings that are held only for links.
MOST_MORE, MOST_COMPARED = 3, 4  # For one story.
LONGER = 1.5  # A telling this many times as long is a longer treatment.
RECALL_S, MOST_RECALLED = 7 * 86400, 200  # What was heard before that may be told again in full.


@dataclass(frozen=True)
class Linking:
    files: dict[str, Links]  # By entry id.
    linked: Plan  # Its picks are in no queue.
    followed: list[Followed]


def link(library: Library, box: Box, plan: Plan) -> Linking:
    return _Linker(library, box, plan).run()


def tellings(plan: Plan, linked: Plan, some: Iterable[StoredStory]) -> tuple[Telling, ...]:
    """Return those that the box is to hold."""
    picks = ((one, linked.picks.get(one.recording_id) or plan.picks.get(one.recording_id)) for one in some)
    return tuple(one.telling for one, pick in picks if pick and pick.files and not pick.summary)


class _Linker:
    def __init__(self, library: Library, box: Box, plan: Plan) -> None:
        self.library, self.box, self.plan = library, box, plan
        self.whole = {key: pick for key, pick in plan.picks.items() if pick.files and not pick.summary}
        self.playable = {
            one.id: (source, place, one)
            for source in plan.programmes
            for place, one in enumerate(plan.candidates[source.id])
            if not one.recording.removed and one.id not in plan.under_repair
        }
        self.linked = replace(plan, picks={}, places={}, turns={})
        self.room = min(plan.budget_bytes * BUDGET_SHARE, plan.budget_bytes - plan.size)

    def run(self) -> Linking:
        library, name = self.library, self.box.name
        followed = followed_stories(library, self.box, self.playable)
        ours = dict(stories.linked_stories(library, self.whole))
        links = stories.links_of(library, [one.id for one in ours])
        others = {story: [other for other, _ in links[story.id]] for story in ours}
        recalled = history.lately_heard(library, name, time.time() - RECALL_S, MOST_RECALLED) if ours else []
        ids = {*recalled, *(other.recording_id for some in others.values() for other in some)}
        self.uses = history.listenings(library, name, ids)

        places = {recording_id: place for place, recording_id in enumerate(self.whole)}
        more = {
            one: self.more(one, others[one]) for one in sorted(ours, key=lambda one: places[one.recording_id])
        }
        self.hold([each.due[::-1] for each in followed])
        self.hold(more.values())

        # The box may yet hear what it holds now, though that is about to go.
        at_hand = {*self.whole, *self.linked.picks, *self.box.holding}
        known = dict(stories.linked_stories(library, {*recalled, *at_hand}) if ours else ())
        by_event, by_entry = defaultdict(set), defaultdict(list)
        for story, event in known.items():
            by_event[event].add(story)
        for story, event in ours.items():
            one = LinkedStory(start_s=story.start_s, opening_end_s=story.opening_end_s, end_s=story.end_s)
            one = replace(one, more=tellings(self.plan, self.linked, more[story]))
            if self.may_shorten(story):
                kin = by_event[event] | (known.keys() & others[story])
                one = self.with_told(one, story, kin, at_hand)
            if one.more or one.told or one.told_by:
                by_entry[story.recording_id].append(one)
        files = {entry_id: Links(stories=tuple(some)) for entry_id, some in by_entry.items()}
        return Linking(files, self.linked, followed)

    def more(self, story: StoredStory, others: Iterable[StoredStory]) -> list[StoredStory]:
        """Longer treatments come first, the longest foremost; then other tellings, from the newest."""

        def is_longer(other: StoredStory) -> bool:
            return other.length_s >= LONGER * story.length_s

        unheard = [
            one
            for one in others
            if one.recording_id in self.playable
            and self.playable[one.recording_id][2].whole.verdict != "dropped"
            and not one.is_heard(self.uses)
            and (one.published > story.published or LONGER * one.length_s > story.length_s)
        ]
        unheard.sort(key=lambda one: (-one.length_s * is_longer(one), -one.published, one.id))
        return [
            one
            for one in unheard[:MOST_COMPARED]
            if is_longer(one) or adds_nothing(self.library, one.id, story.id) is False
        ][:MOST_MORE]

    def hold(self, choices: Iterable[Sequence[StoredStory]]) -> None:
        """Every story gets its first choice before any gets its second."""
        wanted = (one.recording_id for turn in zip_longest(*choices) for one in turn if one)
        for key in dict.fromkeys(wanted):
            picks = self.linked.picks
            if key not in self.whole and key not in picks and len(picks) < MOST_LINKED:
                source, place, candidate = self.playable[key]
                pick = Pick(
                    source, candidate, False, whole_files(self.library, key), False, "a story leads to it"
                )
                if pick.files and pick.size <= self.room:
                    picks[key], self.linked.places[key] = pick, place
                    self.linked.turns[key] = Turn(len(self.plan.picks) + len(picks), is_urgent=False)
                    self.room -= pick.size

    def may_shorten(self, story: StoredStory) -> bool:
        """With more than one listener, the server cannot know who has heard what."""
        source = self.whole[story.recording_id].source
        return source.kind == "news" and source.skips_repeats and not (self.box.shared or self.box.contested)

    def with_told(
        self, linked: LinkedStory, story: StoredStory, kin: set[StoredStory], at_hand: set[str]
    ) -> LinkedStory:
        """Only what was really heard counts, so small changes cannot add up unheard over many bulletins."""
        others = [one for one in kin if one.recording_id != story.recording_id]
        others.sort(key=lambda one: (one.source != story.source, -one.published, one.id))
        heard = [one for one in others if one.is_heard(self.uses)]
        if any(self.covering(story, heard)):
            return replace(linked, told=True)
        unheard = [one for one in others if one.recording_id in at_hand and one not in heard]
        return replace(linked, told_by=tuple(one.telling for one in self.covering(story, unheard)))

    def covering(self, story: StoredStory, others: Sequence[StoredStory]) -> Iterator[StoredStory]:
        return (one for one in others[:MOST_COMPARED] if adds_nothing(self.library, story.id, one.id))
