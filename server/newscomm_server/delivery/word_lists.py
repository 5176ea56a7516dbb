"""A box's own words: its bleep list and its listener's interests."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from newscomm_server.delivery.mending import is_usable
from newscomm_server.library import jobs
from newscomm_server.library.boxes import Box
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.media import ANNOTATIONS, files_of
from newscomm_server.library.mentions import Way
from newscomm_server.library.transcripts import has_transcript
from newscomm_server.words.matching import english_list, mask
from newscomm_shared.annotations import Annotations
from newscomm_shared.spelling import plain
from newscomm_shared.structure import Story
from newscomm_shared.toc import MediaFile

MOST_FINDS = 20
_CAN_PLAY = 10**6  # A box that has only interests plays on meanwhile, so it waits for any that cannot.


class Turn(NamedTuple):
    """When a recording is to be checked. The lowest rank goes first."""

    rank: int
    is_urgent: bool


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def why_raised(interests: Mapping[str, Way]) -> str:
    """Name the first few of the interests that come up in an entry."""
    verbs = {Way.WORD: "mentions", Way.MEANING: "has a story about"}
    return "it " + " and ".join(
        f"{verbs[way]} the interest {name!r}" for name, way in sorted(interests.items())[:3]
    )


@dataclass(frozen=True)
class WordLists:
    box: str
    bleeps: tuple[str, ...]
    interests: tuple[str, ...]
    bleep_list: str  # Names the list on the box, which is not told the words. Empty if there is none.

    @classmethod
    def of(cls, box: Box) -> WordLists:
        bleeps = tuple(sorted({*box.bleep_words, *(english_list() if box.bleep_english else ())}))
        return cls(box.name, bleeps, tuple(box.interests), _digest(bleeps) if bleeps else "")

    def masked(self, text: str) -> str:
        return mask(text, self.bleeps) if self.bleeps else text

    def shown(self, text: str) -> str:
        """Mask a text also as the display spells it, if that would bring out a listed word."""
        text = self.masked(text)
        return spelt if (spelt := self.masked(plain(text))) != plain(text) else text

    def masked_stories(self, stories: Iterable[Story]) -> tuple[Story, ...]:
        """Mask each headline as it is written, and again as the display spells it. None without a list."""
        return tuple(
            replace(story, headline=self.masked(plain(self.masked(story.headline))))
            for story in (stories if self.bleeps else ())
        )

    def topics(self, library: Library, annotations: MediaFile | None) -> dict[str, tuple[float, ...]]:
        """Return the first mentions of each interest, so that a box need not open every file to find one."""
        mentions_s = (
            Annotations.load(library.home.media / annotations.name).mentions_s
            if annotations and self.interests
            else {}
        )
        return {word: times_s[:MOST_FINDS] for word, times_s in mentions_s.items()}

    def role(self, audio: MediaFile) -> str:
        """Annotations hold for these words in this audio, and for no others."""
        return f"{ANNOTATIONS}{_digest(self.bleep_list, self.interests, audio.name)}"

    def annotations(
        self, library: Library, recording_id: str, audio: MediaFile, turn: Turn
    ) -> MediaFile | None:
        """Return a recording's annotations if they are ready. If not, see that they are on the way."""
        if not (self.bleeps or self.interests):
            return None
        subject = f"{recording_id} {self.box}"
        if (ready := files_of(library, recording_id).get(self.role(audio))) and is_usable(library, ready):
            if not jobs.state_of(library, Stage.ANNOTATE, subject):
                # They were made for another box, which may have other words by the time they are redone.
                jobs.record_done(library, Stage.ANNOTATE, subject)
            return ready
        rank = turn.rank if self.bleeps else turn.rank + _CAN_PLAY
        if has_transcript(library, recording_id):
            if jobs.state_of(library, Stage.ANNOTATE, subject) in (None, "done"):
                jobs.enqueue(library, Stage.ANNOTATE, subject, Priority.ANNOTATIONS, rank=rank)
            jobs.hurry(library, Stage.ANNOTATE, subject, Priority.ANNOTATIONS, rank)
        else:
            priority = Priority.NEWS_WORDS if turn.is_urgent and self.bleeps else Priority.BOX_WORDS
            jobs.hurry(library, Stage.TRANSCRIBE, recording_id, priority, rank)
        return None
