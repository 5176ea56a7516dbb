"""The recordings that are whole on this box, in play order."""

from dataclasses import dataclass

from newscomm_shared.repeats import ROLE
from newscomm_shared.toc import Entry, MediaFile, Toc


@dataclass(frozen=True, kw_only=True)
class Shelf(Toc):
    """The last TOC, less what has not arrived, plus what may not be removed yet."""

    FORMAT = "newscomm-shelf"

    library: str = ""
    generation: int = 0
    # Recordings that left before the server knew what was heard of them. Only their repeats stay on the card.
    departed: tuple[Entry, ...] = ()

    @property
    def files(self) -> set[MediaFile]:
        return super().files | {entry.files[ROLE] for entry in self.departed if ROLE in entry.files}
