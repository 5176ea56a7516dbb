"""Voice notes on their way to the server. They travel in one file, so that an inbox stays bounded."""

from base64 import b64decode
from dataclasses import dataclass
from hashlib import sha256

from newscomm_shared.document import Document
from newscomm_shared.shapes import ShapeError

LONGEST_S = 120


@dataclass(frozen=True, kw_only=True)
class Note:
    flac: str  # In base64.
    recording: str = ""
    position_s: float = 0.0

    def __post_init__(self) -> None:
        if not b64decode(self.flac[:8]).startswith(b"fLaC"):
            raise ShapeError("must be a FLAC file in base64", "flac")

    @property
    def id(self) -> str:
        return id_of(self.flac)


def id_of(flac: str) -> str:
    return sha256(flac.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Notes(Document):
    FORMAT = "newscomm-notes"

    notes: tuple[Note, ...] = ()
