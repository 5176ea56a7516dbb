"""Choose what one box should hold, and keep the reason for each choice."""

import heapq
import time
from collections import deque
from collections.abc import Container, Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from newscomm_server.delivery.word_lists import Turn, WordLists, why_raised
from newscomm_server.library import jobs
from newscomm_server.library.boxes import Box, favourites_of
from newscomm_server.library.candidates import Candidate, candidates, programmes, ranked_sources
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Stage
from newscomm_server.library.media import entry_files, under_repair
from newscomm_server.library.mentions import mentioned
from newscomm_server.library.recordings import Recording
from newscomm_server.library.rhythm import NEWEST_FEW, plays_newest_first
from newscomm_server.library.sources import Source
from newscomm_shared.toc import MediaFile, entry_id_of, is_summary, recording_id_of

FEWEST_AHEAD = 3  # Of each series, room allowing, however long they are.
SHARED_KEEPS_S = 7 * 86400
BYTES_A_SECOND = 3200  # For a recording whose media must first be made again.
DISK_SLACK = 0.97  # Spoken titles, and the unused end of each file's last block.


class Pick(NamedTuple):
    source: Source
    candidate: Candidate
    summary: bool
    files: dict[str, MediaFile]  # Empty while its media are away.
    latest: bool
    why: str

    @property
    def recording(self) -> Recording:
        return self.candidate.recording

    @property
    def entry_id(self) -> str:
        return entry_id_of(self.candidate.id, summary=self.summary)

    @property
    def duration_s(self) -> float:
        return (self.summary and self.recording.summary_s) or self.recording.duration_s

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values()) or round(self.duration_s * BYTES_A_SECOND)


@dataclass
class Plan:
    budget_bytes: int
    word_lists: WordLists
    under_repair: dict[str, str | None]
    candidates: dict[int, list[Candidate]]  # By source.
    picks: dict[str, Pick] = field(default_factory=dict)  # By recording id, in play order.
    no_more: dict[int, str] = field(default_factory=dict)  # By source: why the rest of it waits.
    programmes: list[Source] = field(default_factory=list)  # All that have recordings, in the box's order.
    newest_first: set[int] = field(default_factory=set)  # Sources.
    places: dict[str, int] = field(default_factory=dict)  # Of each pick within its source.
    turns: dict[str, Turn] = field(default_factory=dict)  # Of each pick, in the order of checking.

    @property
    def size(self) -> int:
        return sum(pick.size for pick in self.picks.values())

    def reasons(self, unchecked: Set[str]) -> dict[str, str]:
        """Return them by entry id and by source id, so that `why` can answer without planning."""
        held = "; the box holds it back until it has been checked against the bleep list"
        picked = {
            pick.entry_id: pick.why + held * (pick.entry_id in unchecked) for pick in self.picks.values()
        }
        return picked | {f"source {source_id}": why for source_id, why in self.no_more.items()}


def plan(library: Library, box: Box) -> Plan:
    return _Planner(library, box).run()


def _turns(picks: Iterable[Pick]) -> dict[str, Turn]:
    """What is in progress goes first, the last heard foremost; then news; then the rest as it was chosen."""
    turns = {}
    for rank, pick in enumerate(
        sorted(picks, key=lambda one: (bool(one.candidate.finished), not one.latest))
    ):
        use = pick.candidate.summary if pick.summary else pick.candidate.whole
        if use.position_s and not pick.candidate.finished:
            turns[pick.candidate.id] = Turn(-1 - use.counter, is_urgent=True)
        else:
            turns[pick.candidate.id] = Turn(rank, is_urgent=pick.latest)
    return dict(sorted(turns.items(), key=lambda each: each[1].rank))


def _place_in_book(parts: list[Candidate]) -> int:
    """Return the part last heard. The admin's start holds until the listener takes it up."""
    opening = next((place for place, one in enumerate(parts) if one.opens), None)
    if opening is not None and parts[opening].is_untouched:
        return opening
    # A rewound part's counter was raised by the server, and tells nothing.
    counters = [
        0 if one.waits or (opening is not None and one.is_untouched) else one.whole.counter for one in parts
    ]
    return counters.index(max(counters))


class _Planner:
    def __init__(self, library: Library, box: Box) -> None:
        self.library = library
        self.box = box
        self.favourites = {source.id for source in favourites_of(library, box.name)}
        self.recordings, damaged = candidates(library, box.name), under_repair(library)
        # A box of the first release, which names no card, would delete a good copy that was not listed.
        self.away = damaged.keys() - set(box.holding if box.card == "" else ())
        if lost := {recording_id for recording_id in self.away if damaged[recording_id]}:
            whole = {
                source_id: [one for one in some if one.id not in lost]
                for source_id, some in self.recordings.items()
            }
            self.recordings = {source_id: series for source_id, series in whole.items() if series}
        self.sources = [
            source for source in ranked_sources(library, box.name) if source.id in self.recordings
        ]
        self.plan = Plan(self.budget_bytes(), WordLists.of(self.box), damaged, self.recordings)
        self.interesting = mentioned(library, self.plan.word_lists.interests)
        self.room = self.plan.budget_bytes
        self.plan.programmes = [one for one in programmes(library, box.name) if one.id in self.recordings]
        self.plan.newest_first = {one.id for one in self.sources if plays_newest_first(library, one)}

    def budget_bytes(self) -> int:
        """The admin's budget, or what the card can take if that is less."""
        budget = self.box.budget_mb * 10**6
        if self.box.free_bytes is None:
            return budget
        held = sum(
            file.size
            for entry_id in self.box.holding
            for file in self.files(recording_id_of(entry_id), is_summary(entry_id)).values()
        )
        return min(budget, int((self.box.free_bytes + held) * DISK_SLACK))

    def files(self, recording_id: str, summary: bool) -> dict[str, MediaFile]:
        return entry_files(self.library, recording_id, summary=summary)

    def run(self) -> Plan:
        wanted = {source.id: self.sort_out(source) for source in self.sources}
        for source in self.sources:
            if source.kind == "news" and wanted[source.id]:
                self.offer(source, wanted[source.id][0], "it is the latest bulletin")
        if self.box.shared:
            self.keep_for_others()
        raised = self.raise_interests(wanted)
        self.fill([source for source in self.sources if source.kind != "news"], wanted)
        picks = self.plan.picks
        self.plan.turns = _turns(picks.values())
        self.plan.places = {
            one.id: place
            for source in self.plan.programmes
            for place, one in enumerate(self.recordings[source.id])
            if one.id in picks
        }
        chosen = sorted(
            (picks[one] for one in self.plan.places),
            key=lambda pick: (pick.source.kind != "news", pick.candidate.id not in raised),
        )
        self.plan.picks = {pick.candidate.id: pick for pick in chosen}
        return self.plan

    def sort_out(self, source: Source) -> deque[Candidate]:
        """Add what may never be evicted, and return what else is wanted, soonest first."""
        wanted, recordings = [], self.recordings[source.id]
        for one in recordings:
            replaced = one is not recordings[0] if source.kind == "news" else one.recording.replaced
            if one.whole.held:
                self.add(source, one, "it was kept")
            elif one.finished:
                continue
            elif one.sent or one.summary.held:
                self.add(source, one, "you sent it" if one.sent else "its summary was kept")
            elif replaced or one.waits:
                continue
            elif one.whole.position_s or one.summary.position_s:
                summary = not one.whole.position_s and bool(one.recording.summary_s)
                self.add(source, one, "it is in progress", summary=summary)
            else:
                wanted.append(one)
        if source.kind == "book":  # Go on from where the listener is, even past parts that were skipped.
            behind = {one.id for one in recordings[: _place_in_book(recordings)]}
            wanted.sort(key=lambda one: one.id in behind)
        elif source.id in self.plan.newest_first:
            fresh = {one.id for one in recordings[:NEWEST_FEW]}
            wanted = [one for one in wanted if one.id in fresh]
            self.plan.no_more[source.id] = f"its source plays the newest first, and only {NEWEST_FEW} go"
        return deque(wanted)

    def raise_interests(self, wanted: dict[int, deque[Candidate]]) -> set[str]:
        """Episodes that mention an interest go out of turn, and play straight after the news."""
        for source in (source for source in self.sources if source.kind == "podcast"):
            queue, is_short = wanted[source.id], source.summaries == "always"
            found = [
                (one, interests)
                for one in queue
                if one.id in self.interesting
                and (
                    interests := self.interesting.get(
                        entry_id_of(one.id, summary=is_short and bool(one.recording.summary_s))
                    )
                )
            ]
            for one, interests in found[:FEWEST_AHEAD]:
                if self.offer(source, one, why_raised(interests), only=self.interesting):
                    queue.remove(one)
        raised = set()
        for recording_id, pick in self.plan.picks.items():
            interests, source = self.interesting.get(pick.entry_id), pick.source
            if interests and source.kind != "book" and source.id not in self.plan.newest_first:
                raised.add(recording_id)
                if (why := why_raised(interests)) not in pick.why:
                    self.plan.picks[recording_id] = pick._replace(why=f"{pick.why}, and {why}")
        return raised

    def keep_for_others(self) -> None:
        """If there is no room for all, the most recently heard stay."""
        heard = [
            (use, source, one)
            for source in self.sources
            for one in self.recordings[source.id][: 1 if source.kind == "news" else None]
            if (use := one.finished) and use.changed > time.time() - SHARED_KEEPS_S
        ]
        why = "a shared box keeps what was heard for a week"
        for use, source, one in sorted(heard, key=lambda each: -each[0].changed):
            summary = use is one.summary and bool(one.recording.summary_s)
            if one.id not in self.plan.picks and self.pick(source, one, why, summary).size <= self.room:
                self.add(source, one, why, summary=summary)

    def fill(self, series: list[Source], wanted: dict[int, deque[Candidate]]) -> None:
        """Each series gets its next part, in rank order. Then they take turns, the better ones more often."""
        enough_s = self.box.hours_ahead * 3600
        ahead_s = dict.fromkeys(wanted, 0.0)
        for pick in self.plan.picks.values():
            if not pick.candidate.finished and not pick.summary:
                ahead_s[pick.source.id] += pick.duration_s - pick.candidate.whole.position_s
        total_s = sum(ahead_s[source.id] for source in series)
        # All those hours might be spent on one favourite, or on the book that has been begun.
        deep = {
            source.id
            for source in series
            if source.id in self.favourites
            or (source.kind == "book" and any(one.whole.counter for one in self.recordings[source.id]))
        }
        turns = [(0.0, rank, 0) for rank in range(len(series))]
        while turns:
            _, rank, count = heapq.heappop(turns)
            source = series[rank]
            queue = wanted[source.id]
            if not queue or (
                count >= FEWEST_AHEAD and (ahead_s[source.id] if source.id in deep else total_s) >= enough_s
            ):
                continue
            # One that does not fit ends its series' turns, so that a series never goes with a gap in it.
            if added := self.offer(source, queue.popleft(), f"it is among the next unheard of {source.name}"):
                ahead_s[source.id], total_s = (
                    ahead_s[source.id] + added.duration_s,
                    total_s + added.duration_s,
                )
                heapq.heappush(turns, (ahead_s[source.id] * (1 + rank / 2), rank, count + 1))

    def offer(
        self, source: Source, one: Candidate, why: str, *, only: Container[str] | None = None
    ) -> Pick | None:
        """Add a recording if it fits: whole, or failing that as a summary. `only` holds entry ids."""
        rule, has_summary = source.summaries, bool(one.recording.summary_s)
        if rule == "always" and not has_summary and jobs.is_under_way(self.library, Stage.SUMMARIZE, one.id):
            self.plan.no_more[source.id] = "its summary is still being made"
            return None
        choices = [] if rule == "always" and has_summary else [(False, why)]
        if has_summary and rule == "always":
            choices.append((True, f"{why}, and its source is set to go as summaries"))
        elif has_summary and rule == "if-full" and source.kind != "book":
            choices.append((True, "the whole does not fit"))
        for summary, reason in choices:
            pick = self.pick(source, one, reason, summary)
            if pick.size <= self.room and (only is None or pick.entry_id in only):
                return self.enter(pick)
        self.plan.no_more[source.id] = f"it does not fit in the box's {self.plan.budget_bytes / 1e6:.0f} MB"
        return None

    def pick(self, source: Source, one: Candidate, why: str, summary: bool) -> Pick:
        latest = source.kind == "news" and one is self.recordings[source.id][0]
        files = {} if one.id in self.away and not summary else self.files(one.id, summary)
        return Pick(source, one, summary, files, latest, why)

    def add(self, source: Source, one: Candidate, why: str, *, summary: bool = False) -> Pick:
        return self.enter(self.pick(source, one, why, summary))

    def enter(self, pick: Pick) -> Pick:
        self.plan.picks[pick.candidate.id] = pick
        self.room -= pick.size
        return pick
