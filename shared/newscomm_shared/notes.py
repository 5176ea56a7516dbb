"""Voice notes on their way to the server, and its answer. One file carries them, so an inbox is bounded."""

import re
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from newscomm_shared.document import Document
from newscomm_shared.shapes import ShapeError

LONGEST_S = 120
MOST_DELETIONS = 1000  # In one file.
_NOTE_ID, _LIST_ID = "[0-9a-f]{32}", "([0-9a-f]{12})?"


def _check(pattern: str, ids: Iterable[str], key: str) -> None:
    """An id becomes part of a file's name."""
    for one in ids:
        if not re.fullmatch(pattern, one):
            raise ShapeError(f"has {one!r:.60}, which is no id", key)


@dataclass(frozen=True, kw_only=True)
class Note:
    flac: str  # In base64.
    recording: str = ""
    position_s: float = 0.0
    list_id: str = ""

    def __post_init__(self) -> None:
        if not b64decode(self.flac[:8]).startswith(b"fLaC"):
            raise ShapeError("must be a FLAC file in base64", "flac")
        _check(_LIST_ID, [self.list_id], "list_id")

    @property
    def id(self) -> str:
        return id_of(self.flac)


def id_of(flac: str) -> str:
    return sha256(flac.encode()).hexdigest()[:32]


def first_list_id(name: str) -> str:
    """A renamed list keeps this id. One that is made again after a restore gets it, and so its notes."""
    return sha256(name.casefold().encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Notes(Document):
    FORMAT = "newscomm-notes"

    notes: tuple[Note, ...] = ()
    deleted: tuple[str, ...] = ()  # On the box. They are repeated until a TOC has them as `withdrawn`.

    def __post_init__(self) -> None:
        if len(self.deleted) > MOST_DELETIONS:
            raise ShapeError(f"has more than {MOST_DELETIONS} ids", "deleted")
        _check(_NOTE_ID, self.deleted, "deleted")


@dataclass(frozen=True, kw_only=True)
class Filing:
    """What a TOC says has become of one box's notes. A note that it leaves out stays as it is."""

    list_ids: dict[str, str] = field(default_factory=dict)  # By name, where `first_list_id` would be wrong.
    places: dict[str, str] = field(default_factory=dict)  # A held note's list id, which is empty for none.
    deleted: tuple[str, ...] = ()  # On the server.
    withdrawn: tuple[str, ...] = ()  # The box's own deletions that the server has carried out.

    def __post_init__(self) -> None:
        _check(_LIST_ID, self.list_ids.values(), "list_ids")

    def list_id(self, name: str) -> str:
        return self.list_ids.get(name) or first_list_id(name)
