"""Where one box's listener can hear more of a recording's stories, and which of them are old news."""

from dataclasses import dataclass
from typing import NamedTuple

from newscomm_shared.document import Document
from newscomm_shared.usage import Listening

ROLE = "links"
HEARD_SHARE = 0.8  # A jump over a story's closing line misses nothing.


class Telling(NamedTuple):
    """One story, in the entry with this id."""

    recording: str
    start_s: float
    end_s: float

    def is_heard(self, listening: Listening) -> bool:
        parts_s = (min(one.end_s, self.end_s) - max(one.start_s, self.start_s) for one in listening.heard)
        return sum(max(part_s, 0) for part_s in parts_s) >= HEARD_SHARE * (self.end_s - self.start_s)


@dataclass(frozen=True, kw_only=True)
class LinkedStory:
    start_s: float
    opening_end_s: float
    end_s: float
    more: tuple[Telling, ...] = ()  # The best first, in the TOC's `entries` or `linked`.
    told: bool = False  # It adds nothing to what the server knows to have been heard.
    told_by: tuple[Telling, ...] = ()  # Nor to any one of these, which the box may yet hear.


@dataclass(frozen=True, kw_only=True)
class Links(Document):
    FORMAT = "newscomm-links"

    stories: tuple[LinkedStory, ...] = ()
