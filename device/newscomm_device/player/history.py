"""The box's own record of listening, and how it is reconciled with what the server remembers."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import attrgetter
from typing import Any, NamedTuple

from newscomm_shared.prompts import SPEEDS
from newscomm_shared.toc import Entry, Toc
from newscomm_shared.usage import Listening, Usage, merge_listenings

LOUDEST, VOLUME_STEP_DB = 10, 3
REMEMBERED = 100  # Listenings of recordings that have left, for a server that is restored from a backup.
UNTOUCHED = Listening()
_choices = attrgetter("counter", "position_s", "verdict", "kept")


class ChosenSpeed(NamedTuple):
    speed: float
    instead_of: float


@dataclass(frozen=True, kw_only=True)
class History(Usage):
    """Stored as usage. The server ignores the added fields."""

    counter: int = 0
    acknowledged: int = 0  # The server had every change up to this counter.
    saves: int = 0  # Tells which stored copy is the latest.
    playing: str = ""  # As last stored, for the next power on.
    left_s: float | None = None  # And where it was left, if its chapters were being stepped through.
    volume: int = LOUDEST
    speeds: dict[str, ChosenSpeed] = field(default_factory=dict)  # By source.

    @property
    def gain(self) -> float:
        return float(10 ** ((min(self.volume, LOUDEST) - LOUDEST) * VOLUME_STEP_DB / 20))

    def speed_of(self, entry: Entry) -> float:
        """The speed key's choice stands until the server's setting changes."""
        chosen = self.speeds.get(entry.programme) or self.speeds.get(entry.source)
        speed = chosen.speed if chosen and chosen.instead_of == entry.speed else entry.speed
        return min(max(speed, SPEEDS[0]), SPEEDS[-1])

    def at_speed(self, entry: Entry, speed: float) -> "History":
        return replace(self, speeds=self.speeds | {entry.programme: ChosenSpeed(speed, entry.speed)})

    def of(self, recording: str) -> Listening:
        return self.recordings.get(recording, UNTOUCHED)

    def updating(self, recording: str, **changes: Any) -> "History":
        counter = self.counter + 1
        listening = replace(self.of(recording), counter=counter, amended=0, **changes)
        return replace(self, counter=counter, recordings={**self.recordings, recording: listening})

    def reconciled_with(self, toc: Toc, *, in_use: Collection[str] = ()) -> "History":
        """Learn what the server knows, and forget what only the server still needs."""
        fresh = {
            entry_id: one for entry_id, one in self.recordings.items() if one.own_counter > self.acknowledged
        }
        counter = max((self.counter, *(one.own_counter for one in fresh.values())))
        # Only this box counts, so a server that is ahead of it means that the card was rewound.
        # What the server has yet to acknowledge then moves past everything that it has seen.
        if toc.counter > counter or any(
            _loses(one, toc.usage.get(entry_id)) for entry_id, one in fresh.items()
        ):
            fresh = {
                entry_id: replace(one, counter=one.counter + toc.counter) for entry_id, one in fresh.items()
            }
        merged = merge_listenings({**self.recordings, **fresh}, toc.usage)
        wanted = {*in_use, *(entry.id for entry in (*toc.entries, *toc.linked))}
        latest = set(nlargest(REMEMBERED, merged.keys() - wanted, key=lambda one: merged[one].counter))
        return replace(
            self,
            damaged=tuple(entry_id for entry_id in self.damaged if entry_id in wanted),
            recordings={
                entry_id: one
                for entry_id, one in merged.items()
                if entry_id in wanted or entry_id in latest or one.own_counter > toc.counter
            },
            counter=max(counter, toc.counter, *(one.counter for one in merged.values())),
            acknowledged=toc.counter,
        )


def _loses(ours: Listening, theirs: Listening | None) -> bool:
    """A change that the server itself has made is meant to win."""
    return theirs is not None and not theirs.amended and _choices(ours.merged(theirs)) != _choices(ours)
