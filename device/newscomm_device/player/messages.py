"""What the player can be told (events), and what it can ask for (effects)."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from newscomm_device.shelf import Shelf
from newscomm_shared.structure import Structure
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


@dataclass(frozen=True)
class Heard:
    """How far the listener's ear has got in one take."""

    take: int
    position_s: float
    status: Literal["sounding", "ended", "failed"] = "sounding"


@dataclass(frozen=True)
class Play:
    """Cut to a new take: an unbroken run of one recording. Its number tells late reports from current."""

    take: int
    entry: Entry
    position_s: float


@dataclass(frozen=True)
class Hush:
    pass


@dataclass(frozen=True)
class Load:
    """Answered with `Loaded` before any other event."""

    entry: Entry


@dataclass(frozen=True)
class Tell:
    text: str


@dataclass(frozen=True)
class Save:
    pass


Event = Key | PoweredOn | Shelved | Loaded | Heard
Effect = Play | Hush | Load | Tell | Save
