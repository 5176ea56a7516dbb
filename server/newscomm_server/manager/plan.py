"""Choose what one box should hold, and keep the reason for each choice."""

import heapq
import json
import sqlite3
import time
from collections import deque
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.media import summary_files, whole_files
from newscomm_server.manager.standing import SUMMARY, Standing, ranked_sources, standings
from newscomm_server.manager.wording import Wording
from newscomm_server.words.store import recordings_saying
from newscomm_shared.toc import MediaFile

FEWEST_AHEAD = 3  # Of each series, room allowing, however long they are.
SHARED_KEEPS_S = 7 * 86400
BYTES_A_SECOND = 3200  # For a recording whose media must first be made again.
DISK_SLACK = 0.97  # Spoken titles, and the unused end of each file's last block.


class Pick(NamedTuple):
    source: sqlite3.Row
    standing: Standing
    summary: bool
    files: dict[str, MediaFile]  # Empty while its media are away.
    latest: bool
    why: str

    @property
    def entry_id(self) -> str:
        return self.standing.id + SUMMARY * self.summary

    @property
    def duration_s(self) -> float:
        return float(self.standing.row["summary_s" if self.summary else "duration_s"])

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values()) or round(self.duration_s * BYTES_A_SECOND)


@dataclass
class Plan:
    budget_bytes: int
    wording: Wording
    picks: dict[str, Pick] = field(default_factory=dict)  # By recording id, in play order.
    no_more: dict[int, str] = field(default_factory=dict)  # By source: why the rest of it waits.

    @property
    def size(self) -> int:
        return sum(pick.size for pick in self.picks.values())

    def reasons(self, unchecked: Set[str]) -> str:
        """Return JSON by entry id and by source id, from which `why` can answer without planning."""
        held = "; the box holds it back until it has been checked against the bleep list"
        picked = {
            pick.entry_id: pick.why + held * (pick.entry_id in unchecked) for pick in self.picks.values()
        }
        return json.dumps(picked | {f"source {key}": why for key, why in self.no_more.items()})


def plan(library: Library, box: str) -> Plan:
    return _Planner(library, box).run()


class _Planner:
    def __init__(self, library: Library, box: str) -> None:
        self.library = library
        self.box = library.rows("SELECT * FROM boxes WHERE name = ?", box)[0]
        self.recordings = standings(library, box)
        self.sources = [source for source in ranked_sources(library, box) if source["id"] in self.recordings]
        self.plan = Plan(self.budget_bytes(), Wording.of(self.box))
        self.interesting = recordings_saying(library, self.plan.wording.interests)
        self.room = self.plan.budget_bytes

    def budget_bytes(self) -> int:
        """The admin's budget, or what the card can take if that is less."""
        budget = int(self.box["budget_mb"]) * 10**6
        if self.box["free_bytes"] is None:
            return budget
        held = sum(
            file.size
            for key in json.loads(self.box["holding"])
            for file in self.files(key.removesuffix(SUMMARY), key.endswith(SUMMARY)).values()
        )
        return min(budget, int((self.box["free_bytes"] + held) * DISK_SLACK))

    def files(self, recording_id: str, summary: bool) -> dict[str, MediaFile]:
        return (summary_files if summary else whole_files)(self.library, recording_id)

    def run(self) -> Plan:
        wanted = {source["id"]: self.sort_out(source) for source in self.sources}
        for source in self.sources:
            if source["kind"] == "news" and wanted[source["id"]]:
                self.offer(source, wanted[source["id"]][0], "it is the latest bulletin")
        if self.box["shared"]:
            self.keep_for_others()
        raised = self.raise_interests(wanted)
        self.fill([source for source in self.sources if source["kind"] != "news"], wanted)
        picks = self.plan.picks
        ids = (one.id for source in self.sources for one in self.recordings[source["id"]])
        chosen = sorted(
            (picks[key] for key in ids if key in picks),
            key=lambda pick: (pick.source["kind"] != "news", pick.standing.id not in raised),
        )
        self.plan.picks = {pick.standing.id: pick for pick in chosen}
        return self.plan

    def sort_out(self, source: sqlite3.Row) -> deque[Standing]:
        """Take what may never be evicted, and return what else is wanted, soonest first."""
        wanted, recordings = [], self.recordings[source["id"]]
        for one in recordings:
            replaced = source["kind"] == "news" and one is not recordings[0]
            if one.whole.held:
                self.take(source, one, "it was kept")
            elif one.finished:
                continue
            elif one.sent or one.summary.held:
                self.take(source, one, "you sent it" if one.sent else "its summary was kept")
            elif replaced:
                continue
            elif one.whole.position_s or one.summary.position_s:
                summary = not one.whole.position_s and bool(one.row["summary_s"])
                self.take(source, one, "it is in progress", summary=summary)
            else:
                wanted.append(one)
        if source["kind"] == "book":  # Go on from where the listener is, even past parts that were skipped.
            here = max(range(len(recordings)), key=lambda place: recordings[place].whole.counter)
            behind = {one.id for one in recordings[:here]}
            wanted.sort(key=lambda one: one.id in behind)
        return deque(wanted)

    def raise_interests(self, wanted: dict[int, deque[Standing]]) -> set[str]:
        """Episodes that mention an interest go out of turn, and play straight after the news."""
        for source in (source for source in self.sources if source["kind"] == "podcast"):
            queue = wanted[source["id"]]
            for one in [one for one in queue if one.id in self.interesting][:FEWEST_AHEAD]:
                if self.offer(source, one, "it mentions one of the box's interests"):
                    queue.remove(one)
        return {
            key
            for key in self.interesting & self.plan.picks.keys()
            if self.plan.picks[key].source["kind"] != "book"
        }

    def keep_for_others(self) -> None:
        """If there is no room for all, the most recently heard stay."""
        heard = [
            (use, source, one)
            for source in self.sources
            for one in self.recordings[source["id"]][: 1 if source["kind"] == "news" else None]
            if (use := one.finished) and use.changed > time.time() - SHARED_KEEPS_S
        ]
        why = "a shared box keeps what was heard for a week"
        for use, source, one in sorted(heard, key=lambda each: -each[0].changed):
            summary = use is one.summary and bool(one.row["summary_s"])
            if one.id not in self.plan.picks and self.pick(source, one, why, summary).size <= self.room:
                self.take(source, one, why, summary=summary)

    def fill(self, series: list[sqlite3.Row], wanted: dict[int, deque[Standing]]) -> None:
        """Each series gets its next part, in rank order. Then they take turns, the better ones more often."""
        week_s = self.box["hours_ahead"] * 3600
        ahead_s = dict.fromkeys(wanted, 0.0)
        for pick in self.plan.picks.values():
            if not pick.standing.finished and not pick.summary:
                ahead_s[pick.source["id"]] += pick.duration_s - pick.standing.whole.position_s
        total_s = sum(ahead_s[source["id"]] for source in series)
        # The whole week might be spent on one favourite, or on the book that has been begun.
        deep = {
            source["id"]
            for source in series
            if source["favourite"]
            or (source["kind"] == "book" and any(one.whole.counter for one in self.recordings[source["id"]]))
        }
        turns = [(0.0, rank, 0) for rank in range(len(series))]
        while turns:
            _, rank, count = heapq.heappop(turns)
            source = series[rank]
            key, queue = source["id"], wanted[source["id"]]
            if not queue or (count >= FEWEST_AHEAD and (ahead_s[key] if key in deep else total_s) >= week_s):
                continue
            # One that does not fit ends its series' turns, so that a series never goes with a gap in it.
            if taken := self.offer(
                source, queue.popleft(), f"it is among the next unheard of {source['name']}"
            ):
                ahead_s[key], total_s = ahead_s[key] + taken.duration_s, total_s + taken.duration_s
                heapq.heappush(turns, (ahead_s[key] * (1 + rank / 2), rank, count + 1))

    def offer(self, source: sqlite3.Row, one: Standing, why: str) -> Pick | None:
        """Take a recording if it fits: whole, or failing that as a summary."""
        rule, has_summary = source["summaries"], bool(one.row["summary_s"])
        if rule == "always" and not has_summary and self.is_being_summarized(one):
            self.plan.no_more[source["id"]] = "its summary is still being made"
            return None
        choices = [] if rule == "always" and has_summary else [(False, why)]
        if has_summary and rule == "always":
            choices.append((True, f"{why}, which is set to go as summaries"))
        elif has_summary and rule == "if-full" and source["kind"] != "book":
            choices.append((True, "the whole does not fit"))
        for summary, reason in choices:
            if self.pick(source, one, reason, summary).size <= self.room:
                return self.take(source, one, reason, summary=summary)
        self.plan.no_more[source["id"]] = (
            f"it does not fit in the box's {self.plan.budget_bytes / 1e6:.0f} MB"
        )
        return None

    def is_being_summarized(self, one: Standing) -> bool:
        query = (
            "SELECT 1 FROM jobs WHERE stage = 'summarize' AND subject = ? AND state IN ('waiting', 'working')"
        )
        return self.library.row(query, one.id) is not None

    def pick(self, source: sqlite3.Row, one: Standing, why: str, summary: bool) -> Pick:
        latest = source["kind"] == "news" and one is self.recordings[source["id"]][0]
        return Pick(source, one, summary, self.files(one.id, summary), latest, why)

    def take(self, source: sqlite3.Row, one: Standing, why: str, *, summary: bool = False) -> Pick:
        pick = self.plan.picks[one.id] = self.pick(source, one, why, summary)
        self.room -= pick.size
        return pick
