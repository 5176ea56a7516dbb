"""Everything that the player knows, and the smallest moves that its rules are made of."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal, NamedTuple

from newscomm_device.player.held_note import HeldNote
from newscomm_device.player.history import UNTOUCHED, History
from newscomm_device.player.meanings import Meaning, Step, Vocabulary
from newscomm_device.player.messages import Cue, Key, Loaded
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.links import LinkedStory, Telling
from newscomm_shared.structure import Span, Structure
from newscomm_shared.toc import PART, PROGRAMME, Entry, MediaFile
from newscomm_shared.usage import Listening

# A waiting box has run out of things to play, and starts by itself when one lands.
Mode = Literal["playing", "paused", "waiting"]
# Among the things to say, beside prompts and the roles of the current recording's names.
NOTE = "note"  # The note under review.
OFFERED = "offered"  # The name of the recording that a doubtful command would play.
PHRASE_S = 3.0
NOWHERE = Span(0.0, 0.0)
NEAR_S = 1.0  # Two strong points this close would make a jump seem to stick, so they count as one place.


def must_reload(old: Entry, new: Entry) -> bool:
    """Say whether it sounds different, so that nothing may play until its small files have been read."""
    return old is not new and _sound_of(old) != _sound_of(new)


def _sound_of(entry: Entry) -> tuple[object, ...]:
    return entry.id, entry.files["audio"], entry.shorten_pauses, entry.checked


@dataclass(frozen=True, kw_only=True)
class Dialog:
    was: Mode  # Before the box paused to listen.
    since_s: float = 0.0  # Where the take that it interrupted began.
    said: tuple[str, ...] = ()  # What it had only just said.
    step: Step | Literal["note"] = "command"
    question: str = ""
    wanted: Meaning | None = None  # The command that lacks its part, or its confirmation.
    offered: Entry | None = None
    failures: int = 0


@dataclass(frozen=True, kw_only=True)
class Review:
    """The listener's own notes, played one at a time while the recording waits."""

    was: Mode
    paths: tuple[str, ...]
    index: int = 0  # One past the last while the box says that there are no more.
    deleting: bool = False


class Skim(NamedTuple):
    step: int = 1  # Or -1, backwards.
    from_s: float = 0.0
    then: tuple[Entry, ...] = ()  # The rest of the front page.
    in_passing: bool = False  # This recording gets one sample only.
    samples: tuple[Span, ...] = ()
    at: int = 0


@dataclass(frozen=True, kw_only=True)
class Visit:
    """A stretch of any recording that plays while the current one waits at its place."""

    entry: Entry
    span: Span = NOWHERE
    position_s: float = 0.0
    ended_s: float | None = None  # On the state's clock.
    was: Mode = "playing"
    loaded: Loaded | None = None
    links: tuple[LinkedStory, ...] = ()
    skim: Skim | None = None  # Without it, this is another telling of a story.
    others: tuple[Telling, ...] = ()
    followed: bool = False


class Way(NamedTuple):
    """How the listener came to be here."""

    chosen: bool = True  # False if the box came to this recording by itself.
    passing: bool = False  # The listener may only be stepping past it.
    left_s: float | None = None  # Where listening broke off, during a run of jumps.
    ring: tuple[str, ...] = ()  # The programmes' order, while a bulletin has been brought forward.
    met: frozenset[str] = frozenset()  # The bulletins that have had their turn on this drive.


class Undo(NamedTuple):
    """How things stood before a press."""

    key: Key | None  # None if it was no press of a key.
    at_s: float
    entry: Entry
    history: History
    mode: Mode
    way: Way
    moved: bool = True  # Or the press only changed a setting or a label.


@dataclass(frozen=True, kw_only=True)
class State:
    history: History = field(default_factory=History)
    entries: tuple[Entry, ...] = ()
    programmes: dict[str, tuple[Entry, ...]] = field(default_factory=dict)  # In the order of next.
    prompts: dict[str, MediaFile] = field(default_factory=dict)
    today: int = 0
    now_s: float = 0.0  # On a clock that only measures lengths of time.
    current: Entry | None = None
    structure: Structure = field(default_factory=lambda: Structure(duration_s=0))
    outdated: bool = False  # A better structure, or new annotations, have landed and are yet to be read.
    skips: tuple[Span, ...] = ()
    bleeps: tuple[Span, ...] = ()
    held_back: int = 0  # Recordings that await their check against the bleep list.
    heard_before: tuple[Span, ...] = ()  # Its passages that were heard in other recordings.
    skipped: tuple[tuple[str, float], ...] = ()  # The id and start of those that were lately passed over.
    mode: Mode = "waiting"
    way: Way = field(default_factory=Way)
    announced: frozenset[str] = frozenset()  # The bulletins that the listener has been told of.
    damaged: frozenset[str] = frozenset()
    last: Undo | None = None  # What a hold, or a spoken "undo", takes back.

    links: tuple[LinkedStory, ...] = ()  # Of the current recording.
    linked: tuple[Entry, ...] = ()  # On the box only for links to lead to.
    followed: tuple[tuple[Telling, ...], ...] = ()
    visit: Visit | None = None
    visited: frozenset[Telling] = frozenset()  # Offered on this drive.
    asked_for: tuple[str, float] = ("", 0.0)  # A time in the story that was last entered from a skim.

    dialog: Dialog | None = None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    notes: tuple[HeldNote, ...] = ()
    review: Review | None = None
    deleted_note: str = ""  # While it is the last thing that was done.
    deleted_s: float = -inf

    # The present take.
    take: int = 0
    take_start_s: float = 0.0
    lead_in_s: float = PHRASE_S  # How far its start may move back, if a structure has yet to be loaded.
    saying: tuple[str, ...] = ()  # Until the recording itself is heard.
    said: tuple[str, ...] = ()  # And after that.
    came_back: bool = False
    undo: tuple[Undo, ...] = ()  # What further presses of back, or of drop, take back.
    headline: str = ""  # Of the story that a jump has landed on, until the next key or notice.

    # What the last event gave the listener to know.
    notice: str = ""
    cue: Cue | None = None
    restored_note: str = ""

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

    @property
    def shown(self) -> Entry | None:
        """The recording that is being heard."""
        return self.visit.entry if self.visit else self.current

    @property
    def shown_s(self) -> float:
        return self.visit.position_s if self.visit else self.position_s

    @property
    def going(self) -> Mode:
        """The mode after a move that leaves a paused box paused."""
        return "paused" if self.mode == "paused" else "playing"

    def updating(self, **changes: Any) -> "State":
        """Change the usage of the current recording."""
        assert self.current
        return replace(self, history=self.history.updating(self.current.id, **changes))

    def by_way(self, **changes: Any) -> "State":
        return replace(self, way=self.way._replace(**changes))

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

    def cut(
        self, mode: Mode | None = None, *, say: tuple[str, ...] = (), lead_in_s: float = PHRASE_S
    ) -> "State":
        """End this take. The next starts at the current position, after anything that there is to say."""
        begun = replace(
            self, take=self.take + 1, take_start_s=self.position_s, lead_in_s=lead_in_s, saying=say
        )
        return replace(begun, mode=mode or self.mode, said=(), came_back=False, undo=(), headline="")

    def first_saying(self, prompt: str, notice: str = "") -> "State":
        """Speak before a take that has just been cut. That leaves time for one name only."""
        rest = (PROGRAMME,) if self.saying == (PROGRAMME, PART) else self.saying
        return replace(self, saying=(prompt, *rest), notice=notice or self.notice)

    def confirming(self, prompt: str, notice: str = "") -> "State":
        return replace(self.first_saying(prompt, notice), cue=Cue.DONE)

    def refusing(self, prompt: str, notice: str = "") -> "State":
        return replace(self.cut().first_saying(prompt, notice), cue=Cue.REFUSED)
