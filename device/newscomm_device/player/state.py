"""Everything that the player knows, and the moves that its rules are made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from newscomm_device.player.history import UNTOUCHED, History
from newscomm_device.player.meanings import Meaning, Step, Vocabulary
from newscomm_device.player.messages import Cue
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.structure import Span, Structure
from newscomm_shared.toc import Entry, MediaFile
from newscomm_shared.usage import Listening

# A waiting box has run out of things to play, and starts by itself when one lands.
Mode = Literal["playing", "paused", "waiting"]
TITLE = "title"  # Among the things to say: the current recording's own name.
NOTES = "notes"  # And the listener's own notes.
OFFERED = "offered"  # And the name of the recording that a doubtful command would play.


def must_reload(old: Entry, new: Entry) -> bool:
    """Say whether it sounds different, so that nothing may play until its small files have been read."""
    return old is not new and _sound_of(old) != _sound_of(new)


def _sound_of(entry: Entry) -> tuple[object, ...]:
    return entry.id, entry.files["audio"], entry.shorten_pauses, entry.checked


@dataclass(frozen=True, kw_only=True)
class Dialog:
    was: Mode  # Before the box paused to listen.
    step: Step | Literal["note"] = "command"
    question: str = ""
    wanted: Meaning | None = None  # The command that lacks its part, or its confirmation.
    offered: Entry | None = None
    failures: int = 0


class Undo(NamedTuple):
    """How things stood before a press that the next one may undo."""

    by: Literal["back", "drop"]
    entry: Entry
    listening: Listening
    mode: Mode


@dataclass(frozen=True, kw_only=True)
class State:
    history: History = field(default_factory=History)
    entries: tuple[Entry, ...] = ()
    prompts: dict[str, MediaFile] = field(default_factory=dict)
    current: Entry | None = None
    structure: Structure = field(default_factory=lambda: Structure(duration_s=0))
    outdated: bool = False  # A better structure, or new annotations, have landed and are yet to be read.
    skips: tuple[Span, ...] = ()
    bleeps: tuple[Span, ...] = ()
    held_back: int = 0  # Recordings that await their check against the bleep list.
    heard_before: tuple[Span, ...] = ()  # Its passages that were heard in other recordings.
    skipped: tuple[tuple[str, float], ...] = ()  # The id and start of those that were lately passed over.
    chosen: bool = True  # False if the box came to this recording by itself.
    mode: Mode = "waiting"
    up_next: tuple[str, ...] = ()  # Ids that play before the shelf's order goes on.
    damaged: frozenset[str] = frozenset()

    dialog: Dialog | None = None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    notes: tuple[str, ...] = ()

    # The present take.
    take: int = 0
    take_start_s: float = 0.0
    saying: tuple[str, ...] = ()  # Until the recording itself is heard.
    came_back: bool = False
    undo: tuple[Undo, ...] = ()
    headline: str = ""  # Of the story that a jump has landed on, until the next key or notice.

    # What the last event gave the listener to know.
    notice: str = ""
    cue: Cue | None = None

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

    @property
    def speed(self) -> float:
        return self.history.speed_of(self.current) if self.current else 1.0

    @property
    def into_take_s(self) -> float:
        """How long the listener has been hearing this take."""
        return (self.position_s - self.take_start_s) / self.speed

    def updating(self, **changes: Any) -> "State":
        """Change the usage of the current recording."""
        assert self.current
        return replace(self, history=self.history.updating(self.current.id, **changes))

    def at(self, position_s: float) -> "State":
        return self if position_s == self.listening.position_s else self.updating(position_s=position_s)

    def from_the_sentence(self) -> "State":
        """Step back, so that an interruption does not leave the listener half-way through a thought."""
        return self.at(sentence_start_s(self.structure, self.position_s)) if self.mode == "playing" else self

    def reporting_damage(self) -> "State":
        """Ask sync to check the current recording's files, and fetch them again."""
        assert self.current
        damaged = tuple(sorted({*self.history.damaged, self.current.id}))
        return replace(self, history=replace(self.history, damaged=damaged))

    def cut(self, mode: Mode | None = None, *, say: tuple[str, ...] = ()) -> "State":
        """End this take. The next starts at the current position, after anything that there is to say."""
        begun = replace(self, take=self.take + 1, take_start_s=self.position_s, saying=say)
        return replace(begun, mode=mode or self.mode, came_back=False, undo=(), headline="")

    def first_saying(self, prompt: str, notice: str = "") -> "State":
        """Speak before a take that has just been cut."""
        return replace(self, saying=(prompt, *self.saying), notice=notice or self.notice)

    def choosing(self, entry: Entry, mode: Mode = "playing") -> "State":
        """Go to a recording's place, or to its start if it was heard to the end."""
        state = replace(
            self, current=entry, up_next=tuple(other for other in self.up_next if other != entry.id)
        )
        return replace(state.at(0.0) if state.at_end else state, chosen=True).cut(mode, say=(TITLE,))

    def others(self, *, backwards: bool = False) -> Iterator[Entry]:
        """Go once round the shelf from the current recording, passing over damaged ones."""
        ids = [entry.id for entry in self.entries]
        ring = self.entries
        if self.current and self.current.id in ids:
            here = ids.index(self.current.id)
            ring = ring[here + 1 :] + ring[:here]
        if backwards:
            ring = ring[::-1]
        else:
            ring = (*(entry for entry_id in self.up_next for entry in ring if entry.id == entry_id), *ring)
        return (entry for entry in ring if entry.id not in self.damaged)

    def is_stale(self, entry: Entry) -> bool:
        """Sync spares a replaced bulletin while it plays, and shelves it behind the newer one."""
        rivals = (
            other
            for other in self.entries
            if other.source == entry.source and not self.history.of(other.id).kept
        )
        return entry.is_news and not self.history.of(entry.id).kept and next(rivals) != entry

    def unheard(self) -> Iterator[Entry]:
        fresh = (entry for entry in self.others() if self.history.of(entry.id).verdict == "none")
        return (entry for entry in fresh if not self.is_stale(entry))

    def moving_on(self) -> "State":
        """Go to the next recording that is neither heard nor dropped, or wait for one."""
        if entry := next(self.unheard(), None):
            return replace(
                self.choosing(entry, "paused" if self.mode == "paused" else "playing"), chosen=False
            )
        return self.cut("waiting", say=("nothing-new", "holding") if self.held_back else ("nothing-new",))

    def skipping_damage(self) -> "State":
        assert self.current
        state = replace(self.reporting_damage(), damaged=self.damaged | {self.current.id})
        return state.moving_on().first_saying("damaged", "Damaged: skipped")

    def finishing(self) -> "State":
        verdict = "dropped" if self.listening.verdict == "dropped" else "heard"
        return self.updating(position_s=self.duration_s, verdict=verdict).moving_on()
