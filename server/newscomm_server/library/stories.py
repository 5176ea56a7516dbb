"""The stories of whole recordings, and the links between those that tell of one event. It needs no numpy."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.settings import SourceKind

SUBJECT_TYPE = "<f2"  # How numpy should write and read a subject.
_SIGNS = b"0" * 128 + b"1" * 128


class NewStory(NamedTuple):
    start_s: float
    opening_end_s: float
    end_s: float
    headline: str
    text: str = ""  # A sentence a line.
    subject: bytes = b""  # A unit vector of `SUBJECT_TYPE`.


class StoredStory(NamedTuple):
    id: int
    recording_id: str
    start_s: float
    opening_end_s: float
    end_s: float
    headline: str
    title: str  # Of its recording, like the rest.
    source: str
    kind: SourceKind
    published: float


FIELDS = "t.id, t.recording_id, start_s, opening_end_s, end_s, headline, title, s.name, kind, published"
TABLES = "stories t JOIN recordings r ON r.id = t.recording_id JOIN sources s ON s.id = r.source_id"


def save_stories(library: Library, recording_id: str, rows: Iterable[NewStory]) -> list[int]:
    """Replace a recording's stories, whose links go with them. Returns the new ids."""
    with library.change():
        library.run("DELETE FROM stories WHERE recording_id = ?", recording_id)
        return [
            library.value(
                """INSERT INTO stories (recording_id, start_s, opening_end_s, end_s, headline, text, subject,
                    sketch) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                *(recording_id, *row, sketch_of(row.subject)),
            )
            for row in rows
        ]


def sketch_of(subject: bytes) -> bytes:
    """Return the sign of each number, as a bit. Subjects that are alike share most of them."""
    signs = subject[1::2].translate(_SIGNS)
    return int(b"0" + signs, 2).to_bytes((len(signs) + 7) // 8)


def save_links(library: Library, links: Iterable[tuple[int, int, float]]) -> None:
    """Link each two stories both ways, so surely, unless either has gone meanwhile."""
    with library.change():
        for one, other, sureness in links:
            library.run(
                """REPLACE INTO links SELECT a.id, b.id, ?3 FROM stories a, stories b
                WHERE a.id IN (?1, ?2) AND b.id IN (?1, ?2) AND a.id != b.id""",
                *(one, other, sureness),
            )


def stories_of(library: Library, recording_id: str) -> list[StoredStory]:
    query = f"SELECT {FIELDS} FROM {TABLES} WHERE t.recording_id = ? ORDER BY start_s"
    return library.records(StoredStory, query, recording_id)


def stories_between(library: Library, from_time: float, to_time: float) -> list[StoredStory]:
    """Return the stories that can be played and were published from one time until the other, in order."""
    return library.records(
        StoredStory,
        f"""SELECT {FIELDS} FROM {TABLES} WHERE t.recording_id IN (
            SELECT id FROM recordings WHERE published >= ? AND published < ? AND removed IS NULL)
        ORDER BY published, arrival, start_s""",
        *(from_time, to_time),
    )


def links_of(library: Library, story_ids: Collection[int]) -> dict[int, list[tuple[StoredStory, float]]]:
    """Return for each story its other tellings that can be played, the surest first."""
    links = defaultdict(list)
    for story_id, sureness, *other in library.run(
        f"""SELECT story_id, sureness, {FIELDS} FROM {TABLES} JOIN links ON other_id = t.id
        WHERE story_id IN (SELECT value FROM json_each(?)) AND removed IS NULL
        ORDER BY sureness DESC, published DESC""",
        json.dumps(list(story_ids)),
    ):
        links[story_id].append((StoredStory(*other), sureness))
    return {story_id: links[story_id] for story_id in story_ids}


def subjects_of(library: Library, recording_id: str) -> list[tuple[int, bytes]]:
    """Return each story's id and its vector of `SUBJECT_TYPE`, in order."""
    query = "SELECT id, subject FROM stories WHERE recording_id = ? ORDER BY start_s"
    return library.rows(query, recording_id)
