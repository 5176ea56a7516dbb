"""What the box can be asked by voice."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal

from newscomm_shared.toc import Toc

# Each step of a dialog has its own grammar.
Step = Literal["command", "source", "amount", "episode", "yes-no"]


class Intent(StrEnum):
    PLAY_SOURCE = auto()  # value: a source's name
    PLAY_EPISODE = auto()  # value: its number
    BACK = auto()  # value: seconds
    FORWARD = auto()  # value: seconds
    GO_TO = auto()  # value: seconds from the start
    FIND = auto()  # value: an interest
    PLAY_NEWS = auto()
    PLAY_BOOK = auto()
    PAUSE = auto()
    RESUME = auto()
    NEXT = auto()
    PREVIOUS = auto()
    NEXT_EPISODE = auto()
    PREVIOUS_EPISODE = auto()
    NEXT_CHAPTER = auto()
    PREVIOUS_CHAPTER = auto()
    NEXT_STORY = auto()
    PREVIOUS_STORY = auto()
    HEADLINES = auto()
    MORE = auto()
    FOLLOW = auto()
    FASTER = auto()
    SLOWER = auto()
    NORMAL_SPEED = auto()
    LOUDER = auto()
    QUIETER = auto()
    WHAT_IS_THIS = auto()
    TIME_LEFT = auto()
    SAY_AGAIN = auto()
    UNDO = auto()
    MARK = auto()
    KEEP = auto()
    DELETE = auto()
    RECORD_NOTE = "take_note"  # As its prompt's name and `hear --json` spell it. value: any list's name
    PLAY_NOTES = auto()  # value: any list's name
    HELP = auto()
    CANCEL = auto()
    YES = auto()
    NO = auto()
    VALUE = auto()  # The answer to a question about a source, an amount or an episode.
    OTHER = auto()  # Talk that the step's grammar does not cover.
    SILENCE = auto()


@dataclass(frozen=True)
class Meaning:
    """A command that needs a value may come without one, and the box then asks for it."""

    intent: Intent
    value: str | int | None = None
    text: str = ""
    doubtful: bool = False


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """What is on this box to be named."""

    sources: tuple[str, ...] = ()
    episodes: tuple[int, ...] = ()
    interests: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()  # Of notes.
    # By each name or interest: the ways to say it, each as CMU phones between spaces.
    pronunciations: dict[str, tuple[str, ...]] = field(default_factory=dict)


def vocabulary_of(toc: Toc) -> Vocabulary:
    entries = list(filter(toc.allows, toc.entries))
    return Vocabulary(
        sources=tuple(sorted({entry.source for entry in entries})),
        episodes=tuple(sorted({entry.episode for entry in entries if entry.episode is not None})),
        interests=tuple(sorted({topic for entry in entries for topic in entry.topics})),
        lists=toc.note_lists,
        pronunciations=toc.pronunciations,
    )
