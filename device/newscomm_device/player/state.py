"""Everything that the player knows, and the moves that its rules are made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from newscomm_device.player.history import UNTOUCHED, History
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Entry
from newscomm_shared.usage import Listening

# A waiting box has run out of things to play, and starts by itself when one lands.
Mode = Literal["playing", "paused", "waiting"]


@dataclass(frozen=True, kw_only=True)
class State:
    history: History = field(default_factory=History)
    entries: tuple[Entry, ...] = ()
    current: Entry | None = None
    structure: Structure = field(default_factory=lambda: Structure(duration_s=0))
    mode: Mode = "waiting"
    take: int = 0
    take_start_s: float = 0.0
    damaged: frozenset[str] = frozenset()
    notice: str = ""  # What the last event gave the listener to know.

    @property
    def listening(self) -> Listening:
        return self.history.of(self.current.id) if self.current else UNTOUCHED

    @property
    def position_s(self) -> float:
        return min(max(self.listening.position_s, 0.0), self.duration_s)

    @property
    def duration_s(self) -> float:
        return self.current.duration_s if self.current else 0.0

    @property
    def at_end(self) -> bool:
        return self.position_s >= self.duration_s

    def noting(self, **changes: Any) -> "State":
        """Change the usage of the current recording."""
        assert self.current
        return replace(self, history=self.history.noting(self.current.id, **changes))

    def cut(self, mode: Mode) -> "State":
        """End this take. The next starts at the current position."""
        return replace(self, mode=mode, take=self.take + 1, take_start_s=self.position_s)

    def choosing(self, entry: Entry, mode: Mode = "playing") -> "State":
        """Go to a recording's place, or to its start if it was heard to the end."""
        state = replace(self, current=entry)
        return (state.noting(position_s=0.0) if state.at_end else state).cut(mode)

    def others(self, *, backwards: bool = False) -> Iterator[Entry]:
        """Go once round the shelf from the current recording, passing over damaged ones."""
        ids = [entry.id for entry in self.entries]
        ring = self.entries
        if self.current and self.current.id in ids:
            here = ids.index(self.current.id)
            ring = ring[here + 1 :] + ring[:here]
        return (entry for entry in (ring[::-1] if backwards else ring) if entry.id not in self.damaged)

    def is_stale(self, entry: Entry) -> bool:
        """Sync spares a replaced bulletin while it plays, and shelves it behind the newer one."""
        rivals = (
            other
            for other in self.entries
            if other.source == entry.source and not self.history.of(other.id).kept
        )
        return entry.kind == "updatable" and not self.history.of(entry.id).kept and next(rivals) != entry

    def moving_on(self) -> "State":
        """Go to the next recording that is neither heard nor dropped, or wait for one."""
        for entry in self.others():
            if self.history.of(entry.id).verdict == "none" and not self.is_stale(entry):
                return self.choosing(entry, "paused" if self.mode == "paused" else "playing")
        return self if self.mode == "waiting" else self.cut("waiting")

    def finishing(self) -> "State":
        verdict = "dropped" if self.listening.verdict == "dropped" else "heard"
        return self.noting(position_s=self.duration_s, verdict=verdict).moving_on()
