"""The stories of whole recordings, and the links between those that tell of one event. It needs no numpy."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.settings import SourceKind
from newscomm_shared.links import Telling
from newscomm_shared.usage import Listening

SUBJECT_TYPE = "<f2"  # How numpy should write and read a subject.
_FAIR_SHARE = 1 / 3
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

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def telling(self) -> Telling:
        return Telling(self.recording_id, self.start_s, self.end_s)

    def is_heard(self, listenings: Mapping[str, Listening]) -> bool:
        return self.recording_id in listenings and self.telling.is_heard(listenings[self.recording_id])


class Content(NamedTuple):
    """What a story is compared by."""

    subject: bytes
    text: str
    recording_id: str
    kind: SourceKind
    published: float


class _Node(NamedTuple):
    """They sort by when they were told."""

    published: float
    arrival: int
    id: int
    event: int | None


FIELDS = "t.id, t.recording_id, start_s, opening_end_s, end_s, headline, title, s.name, kind, published"
TABLES = "stories t JOIN recordings r ON r.id = t.recording_id JOIN sources s ON s.id = r.source_id"


def save_stories(library: Library, recording_id: str, rows: Iterable[NewStory]) -> list[int]:
    """Replace a recording's stories, whose links go with them. Returns the new ids."""
    with library.change():
        forget(library, recording_id)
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
    return int(b"0" + signs, 2).to_bytes((len(signs) + 63) // 64 * 8)


def save_links(library: Library, links: Iterable[tuple[int, int, float]]) -> None:
    """Link each two stories both ways, so surely, unless either has gone meanwhile.

    A story joins the event of its surest link, which finds tellings that are many links apart.
    """
    with library.change():
        for one, other, sureness in sorted(links, key=lambda link: -link[2]):
            library.run(
                """REPLACE INTO links SELECT a.id, b.id, ?3 FROM stories a, stories b
                WHERE a.id IN (?1, ?2) AND b.id IN (?1, ?2) AND a.id != b.id""",
                *(one, other, sureness),
            )
            library.run(
                """UPDATE stories SET event = (
                    SELECT coalesce(max(event), ?2) FROM stories WHERE id IN (?1, ?2)
                ) WHERE id IN (?1, ?2) AND event IS NULL""",
                *(one, other),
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
        WHERE story_id IN (SELECT value FROM json_each(?)) AND removed IS NULL AND kind != 'book'
        ORDER BY sureness DESC, published DESC""",
        json.dumps(list(story_ids)),
    ):
        links[story_id].append((StoredStory(*other), sureness))
    return {story_id: links[story_id] for story_id in story_ids}


def subjects_of(library: Library, recording_id: str) -> list[tuple[int, bytes]]:
    """Return each story's id and its vector of `SUBJECT_TYPE`, in order."""
    query = "SELECT id, subject FROM stories WHERE recording_id = ? ORDER BY start_s"
    return library.rows(query, recording_id)


def sketches(library: Library, but_for: str) -> list[tuple[int, bytes, float, bool]]:
    """Return each story that one recording's could be linked to: id, sketch, date, and whether it is news."""
    return library.rows(
        f"""SELECT t.id, sketch, published, kind = 'news' FROM {TABLES}
        WHERE kind != 'book' AND r.id != ? AND length(sketch)""",
        but_for,
    )


def contents_of(library: Library, story_ids: Collection[int]) -> dict[int, Content]:
    rows = library.run(
        f"""SELECT t.id, subject, text, r.id, kind, published FROM {TABLES}
        WHERE t.id IN (SELECT value FROM json_each(?))""",
        json.dumps(list(story_ids)),
    )
    return {story_id: Content(*content) for story_id, *content in rows}


def linked_stories(library: Library, recording_ids: Collection[str]) -> list[tuple[StoredStory, int]]:
    """Return the stories of these recordings that have had a link, each with its event, in order."""
    rows = library.run(
        f"""SELECT event, {FIELDS} FROM {TABLES} WHERE t.recording_id IN (SELECT value FROM json_each(?))
        AND event NOT NULL AND kind != 'book' ORDER BY published, arrival, start_s""",
        json.dumps(list(recording_ids)),
    )
    return [(StoredStory(*story), event) for event, *story in rows]


def later_tellings(library: Library, story: StoredStory) -> list[StoredStory]:
    """Return what its chain of links leads on to, oldest first, even in recordings that were cleared.

    A telling joins by a fair share of its links to earlier ones, so a wrong link does not lead all astray.
    """
    query = f"SELECT published, arrival, t.id, event FROM {TABLES} WHERE kind != 'book' AND"
    if not (first := library.record(_Node, f"{query} t.id = ?", story.id)):
        return []
    beside = [one for one, _ in _neighbours(library, first)]
    mates = library.records(_Node, f"{query} event = ? AND published >= ?", first.event, first.published)
    ours, seen = {first, *beside, *mates}, {first, *beside, *mates}
    waiting, chain = sorted(one for one in ours if one > first), []
    while waiting:
        links = _neighbours(library, node := heappop(waiting))
        earlier = [(one, sureness) for one, sureness in links if one < node]
        ties = sum(sureness for one, sureness in earlier if one in ours or one.event == first.event)
        if node in ours or ties >= _FAIR_SHARE * sum(sureness for _, sureness in earlier):
            ours.add(node)
            chain.append(node.id)
            for one in {one for one, _ in links if one > node} - seen:
                seen.add(one)
                heappush(waiting, one)
    query = f"SELECT {FIELDS} FROM json_each(?) j CROSS JOIN {TABLES} WHERE t.id = j.value AND r.id != ?"
    return library.records(StoredStory, f"{query} ORDER BY j.key", json.dumps(chain), story.recording_id)


def _neighbours(library: Library, node: _Node) -> list[tuple[_Node, float]]:
    rows = library.run(
        f"""SELECT sureness, published, arrival, t.id, event FROM {TABLES} JOIN links ON other_id = t.id
        WHERE story_id = ? AND kind != 'book'""",
        node.id,
    )
    return [(_Node(*other), sureness) for sureness, *other in rows]


def forget(library: Library, recording_id: str) -> None:
    library.run("DELETE FROM stories WHERE recording_id = ?", recording_id)


def forget_cleared(library: Library, before: float, but_for: Collection[int]) -> None:
    """A story outlives its audio for a while, since what was heard in it stays heard, and followed."""
    library.run(
        """DELETE FROM stories WHERE id NOT IN (SELECT value FROM json_each(?))
        AND recording_id IN (SELECT id FROM recordings WHERE removed NOT NULL AND added < ?)""",
        *(json.dumps(list(but_for)), before),
    )
