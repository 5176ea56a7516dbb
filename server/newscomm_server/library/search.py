"""Full-text search of the transcripts."""

import re
from functools import cache
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.finding import MOST_WORDS
from newscomm_server.library.media import files_of
from newscomm_server.library.transcripts import spaced
from newscomm_server.words.matching import UNSPACED
from newscomm_shared.structure import Story, peek_at_stories, story_at


class Hit(NamedTuple):
    recording_id: str
    source: str
    title: str
    start_s: float
    speaker: str
    parts: list[str]  # The sentence, in which every second part matched.
    headline: str | None  # Of the story that it lies in.


def search(library: Library, wanted: str, limit: int, offset: int = 0) -> list[Hit]:
    """Return the sentences that have all the words and "quoted phrases", the newest recording first."""
    terms = re.findall(r'["\u201c][^"\u201d]+["\u201d]|\S+', wanted)[:MOST_WORDS]
    if not (query := " ".join(_as_phrase(term) for term in terms if re.search(r"[^\W_]", term))):
        return []
    rows = library.rows(
        """SELECT line.id, (start_s + end_s) / 2.0, r.id, s.name, r.title, start_s, speaker
        FROM sentence_index JOIN sentences line ON line.id = sentence_index.rowid
        JOIN recordings r ON r.id = recording_id JOIN sources s ON s.id = source_id
        WHERE sentence_index MATCH ? ORDER BY published DESC, arrival DESC, line.id LIMIT ? OFFSET ?""",
        *(query, limit, offset),
    )
    stories_of, hits = cache(lambda recording_id: _stories(library, recording_id)), []
    for line, middle_s, recording_id, *row in rows:
        # By its middle, since a first word may be timed a little before its story's start.
        story = story_at(stories_of(recording_id), middle_s)
        hits.append(Hit._make([recording_id, *row, _parts(library, query, line), story and story.headline]))
    return hits


def _stories(library: Library, recording_id: str) -> tuple[Story, ...]:
    file = files_of(library, recording_id).get("structure")
    return peek_at_stories(library.home.media / file.name) if file else ()


def _parts(library: Library, query: str, line: int) -> list[str]:
    highlighted: str = library.value(
        "SELECT highlight(sentence_index, 0, ?1, ?1) FROM sentence_index(?2) WHERE rowid = ?3",
        "\x1f",
        query,
        line,
    )
    return re.sub(f" (\x1f?[{UNSPACED}]\x1f?) ", r"\1", highlighted).split("\x1f")


def _as_phrase(text: str) -> str:
    """Quote text for FTS5, so that none of it is an operator. Only a star at its end keeps a meaning."""
    plain = re.sub(r'["\0\ud800-\udfff]', " ", spaced(text))
    return f'"{plain}"' + "*" * bool(re.search(r"\w\*$", text))
