"""The passages of one recording that occur in others, and which of them a listener has met."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from newscomm_shared.document import Document
from newscomm_shared.structure import Span
from newscomm_shared.toc import MediaFile
from newscomm_shared.usage import Listening

ROLE = "repeats"
SHORTEST_S = 5.0
SEAM_S = 0.3  # Two comparisons place the same edge this far apart at most.
NOTICED_S = 1.0  # Less than this is not enough to have judged a passage by.


class Repeat(NamedTuple):
    """Every copy of a passage names the same `origin`, and gives its own start on that timeline."""

    start_s: float
    end_s: float
    origin: str
    origin_s: float

    @property
    def shift_s(self) -> float:
        return self.origin_s - self.start_s


@dataclass(frozen=True, kw_only=True)
class Repeats(Document):
    FORMAT = "newscomm-repeats"

    passages: tuple[Repeat, ...] = ()


def origin_of(audio: MediaFile) -> str:
    """Not the recording's id, which outlives a revision of its audio."""
    return audio.name[:16]


def heard_in(ours: Iterable[Repeat], theirs: Sequence[Repeat], listening: Listening) -> Iterator[Span]:
    """Yield the spans of our recording that `listening` heard, or jumped out of, in theirs."""
    for our in ours:
        for their in theirs:
            if our.origin == their.origin:
                ahead_s = our.shift_s - their.shift_s
                both = Span(max(our.start_s + ahead_s, their.start_s), min(our.end_s + ahead_s, their.end_s))
                for start_s, end_s in _met(both, listening):
                    yield Span(round(start_s - ahead_s, 2), round(end_s - ahead_s, 2))


def _met(passage: Span, listening: Listening) -> list[Span]:
    parts = (
        Span(max(one.start_s, passage.start_s), min(one.end_s, passage.end_s)) for one in listening.heard
    )
    heard = [part for part in parts if part.end_s - part.start_s >= NOTICED_S]
    if not heard:
        return []
    # Whoever was in it and is now beyond it has passed over the rest on purpose. A jump may be undone.
    is_beyond = listening.verdict == "heard" or listening.position_s > passage.end_s - NOTICED_S
    return [Span(heard[0].start_s, passage.end_s)] if is_beyond else heard
