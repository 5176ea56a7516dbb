"""The table of contents: what one box should hold, in play order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from newscomm_shared import annotations
from newscomm_shared.document import Document
from newscomm_shared.links import Telling
from newscomm_shared.notes import Filing
from newscomm_shared.shapes import ShapeError
from newscomm_shared.structure import Chapter, Span
from newscomm_shared.usage import Listening

Kind = Literal["updatable", "series"]
NEWS: Kind = "updatable"  # As the format spells it. Only the latest of a source matters.
SUMMARY = "-summary"  # Ends the id of a summary, whose usage is separate from the whole's.

# Places in a box's exchange folder.
OUTBOX, TOC_FILE, MEDIA = "outbox", "toc.json", "media"
INBOX, USAGE_FILE, NOTES_FILE = "inbox", "usage.json", "notes.json"

# The roles of an entry's spoken names: all of it, its source's alone, and its own within the source.
TITLE, PROGRAMME, PART = "title", "programme", "part"

AUDIO_RATE = 24_000  # Of every Opus file, which is also mono.


@dataclass(frozen=True)
class MediaFile:
    """An immutable file, named by its SHA-256. No other name is accepted, so none can be a path."""

    name: str
    size: int

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9a-f]{64}\.[a-z]{1,8}", self.name):
            raise ShapeError(f"is {self.name!r:.80}; use a SHA-256 and a suffix", "name")

    @property
    def sha256(self) -> str:
        return self.name[:64]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One recording. Its `files` are listed by role."""

    id: str
    source: str
    kind: Kind
    title: str
    duration_s: float
    files: dict[str, MediaFile]
    source_id: str = ""  # It stays when the source is renamed.
    published: float = 0.0
    book: bool = False
    newest_first: bool = False  # A series whose latest episode matters most, such as a daily news podcast.
    opens: bool = False  # The admin has had its programme go on from here. A box obeys that once.
    chapters: tuple[Chapter, ...] = ()  # Within a book's file. See `chapter_role`.
    speed: float = 1.0
    shorten_pauses: bool = False
    episode: int | None = None
    topics: dict[str, tuple[float, ...]] = field(default_factory=dict)  # Its first mentions of each interest.
    checked: str = ""  # The bleep list for which its annotations were made.
    skip_repeats: bool = False
    heard_elsewhere: tuple[Span, ...] = ()  # Its passages that were heard in recordings outside this TOC.

    def __post_init__(self) -> None:
        if not self.files.keys() >= {"audio", "structure"}:
            raise ShapeError("must list audio and structure", "files")
        if self.checked and annotations.ROLE not in self.files:
            raise ShapeError("must list the marks of a checked recording", "files")

    @property
    def programme(self) -> str:
        """Two sources may share a name, but an older server sends nothing else."""
        return self.source_id or self.source

    @property
    def is_news(self) -> bool:
        return self.kind == NEWS


@dataclass(frozen=True, kw_only=True)
class Toc(Document):
    FORMAT = "newscomm-toc"

    library: str
    generation: int
    entries: tuple[Entry, ...] = ()
    # Held only for the stories that links lead to. They are in no queue, and go when they are not listed.
    linked: tuple[Entry, ...] = ()
    followed: tuple[tuple[Telling, ...], ...] = ()  # For each story that is followed, its later tellings.
    programmes: tuple[str, ...] = ()  # Source ids, in the order that next goes through them.
    day: int = 0  # When the server last looked, in days since 1970. A box has no clock.
    # What the box should delete of the rest. Without this list, all of it.
    dismissed: tuple[str, ...] | None = None
    card: str = ""  # Of the box that last sent usage.
    contested: bool = False  # That box has found that another uses its exchange folder.
    bleep_list: str = ""  # If there is one, the box plays only what has been checked against it.
    # For voice commands, by a source's name or an interest: the ways to say it, in CMU phones.
    pronunciations: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # The latest of this box's voice notes that the server holds.
    note_lists: tuple[str, ...] = ()
    filing: Filing = field(default_factory=Filing)
    prompts: dict[str, MediaFile] = field(default_factory=dict)
    # What the server knows of these entries, and the highest counter it has seen from this box:
    # a reflashed or restored card goes on from both.
    usage: dict[str, Listening] = field(default_factory=dict)
    counter: int = 0

    def allows(self, entry: Entry) -> bool:
        return self.bleep_list in ("", entry.checked)

    @property
    def files(self) -> set[MediaFile]:
        return {*files_in(self.entries), *files_in(self.linked), *self.prompts.values()}


def chapter_role(index: int) -> str:
    """The role of a chapter's spoken name."""
    return f"chapter-{index}"


def entry_id_of(recording_id: str, *, summary: bool) -> str:
    return recording_id + SUMMARY * summary


def recording_id_of(entry_id: str) -> str:
    return entry_id.removesuffix(SUMMARY)


def is_summary(entry_id: str) -> bool:
    return entry_id.endswith(SUMMARY)


def files_in(entries: Iterable[Entry]) -> set[MediaFile]:
    return {file for entry in entries for file in entry.files.values()}
