"""What a box's listener has done: a cumulative snapshot, so that any exchange may be repeated."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal

from newscomm_shared.document import Document
from newscomm_shared.shapes import ShapeError
from newscomm_shared.structure import Span, join_spans

Verdict = Literal["none", "heard", "dropped"]
# The last two let a copy win over the same one as an older side has stored it, without them.
_lateness = attrgetter("own_counter", "amended", "position_s", "verdict", "kept", "placed", "day")


@dataclass(frozen=True, kw_only=True)
class Listening:
    """One recording's usage. `counter` orders changes, because the box has no clock."""

    counter: int = 0
    position_s: float = 0.0
    verdict: Verdict = "none"
    kept: bool = False
    heard: tuple[Span, ...] = ()
    bookmarks_s: tuple[float, ...] = ()
    followed_s: tuple[float, ...] = ()  # A time inside each story that the listener asked to follow.
    unfollowed_s: tuple[float, ...] = ()  # And inside each later telling at which they asked for no more.
    visited: tuple[Span, ...] = ()  # Its stories that were played out of turn.
    amended: int = 0  # How far the server has raised the counter since the box's last change.
    placed: int = 0  # The counter when it was last listened to, and not merely stepped past.
    day: int = 0  # When that was, in days since 1970, as far as the box knew.

    def __post_init__(self) -> None:
        if self.amended < 0:
            raise ShapeError(f"is {self.amended}; use 0 or more", "amended")

    @property
    def own_counter(self) -> int:
        """The counter as the box left it."""
        return self.counter - self.amended

    def amending(self, **changes: Any) -> "Listening":
        """Return a change of the server's. It overrules what the box had done, and not what it does next."""
        return replace(self, counter=self.counter + 1, amended=self.amended + 1, **changes)

    def merged(self, other: "Listening") -> "Listening":
        """The later position and verdict win; heard ranges and the lists of times only grow."""
        later = max(self, other, key=_lateness)
        return replace(
            later,
            heard=join_spans(self.heard + other.heard),
            bookmarks_s=tuple(sorted({*self.bookmarks_s, *other.bookmarks_s})),
            visited=tuple(sorted({*self.visited, *other.visited})),
            followed_s=tuple(sorted({*self.followed_s, *other.followed_s})),
            unfollowed_s=tuple(sorted({*self.unfollowed_s, *other.unfollowed_s})),
        )


@dataclass(frozen=True, kw_only=True)
class Usage(Document):
    FORMAT = "newscomm-usage"

    recordings: dict[str, Listening] = field(default_factory=dict)
    # The newest TOC that the box has obeyed, so that a restored server can count on past it.
    library: str = ""
    generation: int = 0
    holding: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()  # Recordings that would not play, which sync checks and fetches again.
    arrived_damaged: tuple[str, ...] = ()  # The names of files whose hash was wrong, for the server to check.
    free_bytes: int | None = None
    card: str = ""  # Tells this box from another that is given the same exchange folder.
    contested: bool = False  # It has found that there is such another.


def merge_listenings(ours: Mapping[str, Listening], theirs: Mapping[str, Listening]) -> dict[str, Listening]:
    """Absence never erases, and neither order nor repetition changes the result."""
    return {**ours, **{key: one.merged(ours.get(key, one)) for key, one in theirs.items()}}
