"""A box's own words: its bleep list and its listener's interests."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass

from newscomm_server.library.database import Library
from newscomm_server.library.media import MARKS, files_of
from newscomm_server.words.matching import english_list, mask
from newscomm_server.words.queueing import hurry
from newscomm_server.words.store import has_transcript
from newscomm_server.work import jobs
from newscomm_shared.annotations import Annotations
from newscomm_shared.toc import MediaFile

MOST_FINDS = 20


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Wording:
    box: str
    bleeps: tuple[str, ...]
    interests: tuple[str, ...]
    bleep_list: str  # Names the list on the box, which is not told the words. Empty if there is none.

    @classmethod
    def of(cls, box: sqlite3.Row) -> "Wording":
        bleeps = tuple(
            sorted({*json.loads(box["bleep_words"]), *(english_list() if box["bleep_english"] else ())})
        )
        return cls(
            box["name"], bleeps, tuple(json.loads(box["interests"])), _digest(bleeps) if bleeps else ""
        )

    def masked(self, text: str) -> str:
        return mask(text, self.bleeps) if self.bleeps else text

    def topics(self, library: Library, marks: MediaFile | None) -> dict[str, tuple[float, ...]]:
        """Return the first mentions of each interest, so that a box need not open every file to find one."""
        mentions_s = (
            Annotations.load(library.home.media / marks.name).mentions_s if marks and self.interests else {}
        )
        return {word: times_s[:MOST_FINDS] for word, times_s in mentions_s.items()}

    def role(self, audio: MediaFile) -> str:
        """Marks hold for these words in this audio, and for no others."""
        return f"{MARKS}{_digest(self.bleep_list, self.interests, audio.name)}"

    def marks(self, library: Library, recording_id: str, audio: MediaFile, *, news: bool) -> MediaFile | None:
        """Return a recording's marks if they are ready. If not, see that they are on the way."""
        if not (self.bleeps or self.interests):
            return None
        if ready := files_of(library, recording_id).get(self.role(audio)):
            return ready
        if has_transcript(library, recording_id):
            subject = f"{recording_id} {self.box}"
            if not library.row(
                "SELECT 1 FROM jobs WHERE stage = ? AND subject = ? AND state != 'done'",
                jobs.MARK.name,
                subject,
            ):
                jobs.enqueue(library, jobs.MARK, subject, jobs.Priority.MARKS, rank=not news)
        else:
            hurry(library, recording_id, is_news=news and bool(self.bleeps))
        return None
