"""What the player can be told (events), and what it can ask for (effects)."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal

from newscomm_device.player.held_note import HeldNote
from newscomm_device.player.meanings import Meaning, Step, Vocabulary
from newscomm_device.player.shelf import Shelf
from newscomm_shared.links import LinkedStory
from newscomm_shared.structure import Span, Structure
from newscomm_shared.toc import Entry


class Key(StrEnum):
    PLAY = "play"
    RESTART = "restart"
    FINE_BACK = "fine-back"
    FINE_FORWARD = "fine-forward"
    COARSE_BACK = "coarse-back"
    COARSE_FORWARD = "coarse-forward"
    PREVIOUS = "previous"
    NEXT = "next"
    KEEP = "keep"
    DROP = "drop"
    # These have no default pin.
    PREVIOUS_PART = "previous-part"
    NEXT_PART = "next-part"
    SKIM = "skim"
    MORE = "more"
    SPEED = "speed"
    MARK = "mark"
    TALK = "talk"
    VOLUME_UP = "volume-up"
    VOLUME_DOWN = "volume-down"


HOLDS = (Key.PREVIOUS, Key.NEXT, Key.COARSE_BACK, Key.COARSE_FORWARD)
HOLD_S = 0.6


@dataclass(frozen=True)
class Hold:
    """A key whose press has been sent is still down."""

    key: Key


class Signal(Enum):
    """Events from the hardware that are not presses of the box's own keys."""

    PAUSE = auto()  # Unlike the play key, these two do not toggle.
    RESUME = auto()
    OUTPUT_BACK = auto()  # The sound card has returned.


class Cue(Enum):
    """A short sound, mixed over whatever is playing."""

    FORWARD = auto()
    BACK = auto()
    TICK = auto()
    DONE = auto()
    REFUSED = auto()
    ARRIVAL = auto()
    SKIPPED = auto()
    LISTEN = auto()
    SAMPLE = auto()


@dataclass(frozen=True)
class PoweredOn:
    shelf: Shelf
    last_id: str


@dataclass(frozen=True)
class Shelved:
    shelf: Shelf


@dataclass(frozen=True)
class Loaded:
    structure: Structure
    damaged: bool = False  # Then it is only a stand-in, with no points.
    bleeps: tuple[Span, ...] | None = ()  # None if they cannot be read, and then it must not play.


@dataclass(frozen=True)
class Revised:
    """The current recording's newer small files, read while it plays on."""

    loaded: Loaded


@dataclass(frozen=True)
class Recalled:
    """The current recording's passages that recur, and the parts of them that were heard in others."""

    passages: tuple[Span, ...]
    heard: tuple[Span, ...]
    links: tuple[LinkedStory, ...] = ()


@dataclass(frozen=True)
class Peeked:
    loaded: Loaded
    links: tuple[LinkedStory, ...] = ()


@dataclass(frozen=True)
class Trouble:
    """A fault has begun that the listener should hear of."""

    prompt: str


@dataclass(frozen=True)
class Heard:
    """How far the listener's ear has got in one take."""

    take: int
    position_s: float
    status: Literal["prompting", "sounding", "ended", "failed"] = "sounding"


@dataclass(frozen=True)
class Play:
    """Cut to a new take: prompts, then one run of a recording. Its number tells late reports from current."""

    take: int
    entry: Entry | None  # Without one, silence follows the prompts.
    position_s: float
    prompts: tuple[str, ...] = ()  # Names of media files.
    speed: float = 1.0
    skips: tuple[Span, ...] = ()  # In order. Source time that is passed over.
    bleeps: tuple[Span, ...] = ()
    prompt_speed: float = 1.0


@dataclass(frozen=True)
class Listen:
    """Open the microphone for one answer. It is answered with `Understood`."""

    take: int
    step: Step | Literal["note"]
    vocabulary: Vocabulary
    recording: str  # The place that a note is tied to.
    position_s: float
    list_name: str = ""


@dataclass(frozen=True)
class Understood:
    take: int
    meaning: Meaning | None  # None if the box could not listen.
    ready: bool = False  # Not an answer: the microphone has just opened.
    notes: tuple[HeldNote, ...] = ()  # Those on the box, newest first.


@dataclass(frozen=True)
class Hush:
    pass


@dataclass(frozen=True)
class Load:
    """Answered with `Loaded` before any other event."""

    entry: Entry


@dataclass(frozen=True)
class Peek:
    """Read the small files of a recording that is visited. Answered with `Peeked` before any other event."""

    entry: Entry


@dataclass(frozen=True)
class Tell:
    text: str


@dataclass(frozen=True)
class Save:
    pass


@dataclass(frozen=True)
class DeleteNote:
    path: str
    undo: bool = False


Input = Key | Hold | Signal | Understood  # What other threads send.
Event = Input | PoweredOn | Shelved | Loaded | Revised | Recalled | Peeked | Heard | Trouble
Effect = Play | Cue | Hush | Load | Peek | Tell | Save | DeleteNote
