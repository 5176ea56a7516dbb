"""Where the boxes' interests come up in the library, and how far it has been searched for each."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_shared.structure import Span
from newscomm_shared.toc import entry_id_of

_AMONG = "IN (SELECT value FROM json_each(?))"
_BEHIND = "FROM searches WHERE way = ? AND reached < (SELECT max(serial) FROM wordings)"


class Way(StrEnum):
    """Each has its own job, so that words are found first, and without a model."""

    WORD = "word"
    MEANING = "meaning"


class Batch(NamedTuple):
    """The next recordings to look through, for interests that have all got equally far."""

    way: Way
    interests: list[str]
    reached: int
    recordings: dict[int, str]  # By serial.


class Mention(NamedTuple):
    interest: str
    in_summary: bool
    spans: Sequence[Span]


def follow_boxes(library: Library) -> None:
    """Forget the interests that no box has now, and see that the others are being looked for."""
    ways = list(Way) if library.home.settings.whisper else [Way.WORD]
    with library.transaction():
        interests = library.column("SELECT DISTINCT value FROM boxes, json_each(boxes.interests)")
        wanted = {(interest, way) for interest in interests for way in ways}
        known = set(library.rows("SELECT interest, way FROM searches"))
        for interest, way in known - wanted:
            if interest in interests:  # Its boxes' lists are the same, so nothing else would ask.
                query = "SELECT recording_id FROM mentions WHERE interest = ? AND way = ?"
                for recording_id in library.column(query, interest, way):
                    jobs.redo_annotations(library, recording_id)
            library.run("DELETE FROM searches WHERE interest = ? AND way = ?", interest, way)
        for search in wanted - known:
            library.run("INSERT INTO searches (interest, way) VALUES (?, ?)", *search)
        for rank, way in enumerate(Way):
            if not is_behind(library, way):
                jobs.cancel(library, Stage.FIND_INTERESTS, way)
            elif jobs.state_of(library, Stage.FIND_INTERESTS, way) in (None, "done"):
                jobs.enqueue(library, Stage.FIND_INTERESTS, way, Priority.INTERESTS, rank=rank)


def is_behind(library: Library, way: Way) -> bool:
    return bool(library.value(f"SELECT 1 {_BEHIND} LIMIT 1", way))


def next_batch(library: Library, way: Way, most: int) -> Batch:
    """Those that are least behind go first, so that a new interest holds up no new episode."""
    reached = library.value(f"SELECT max(reached) {_BEHIND}", way)
    interests = library.column("SELECT interest FROM searches WHERE way = ? AND reached = ?", way, reached)
    query = "SELECT serial, recording_id FROM wordings WHERE serial > ? ORDER BY serial LIMIT ?"
    return Batch(way, interests, reached, dict(library.rows(query, reached, most)))


def save(library: Library, batch: Batch, found: Mapping[str, Collection[Mention]]) -> None:
    """Keep what was found in each recording, unless it or the interest has changed meanwhile."""
    with library.transaction():
        interests = library.column(
            f"""UPDATE searches SET reached = ? WHERE way = ? AND reached = ? AND interest {_AMONG}
            RETURNING interest""",
            *(max(batch.recordings, default=0), batch.way, batch.reached, json.dumps(batch.interests)),
        )
        query = f"SELECT recording_id FROM wordings WHERE serial {_AMONG}"
        for recording_id in library.column(query, json.dumps(list(batch.recordings))):
            _replace(library, recording_id, batch.way, interests, found[recording_id])


def _replace(
    library: Library, recording_id: str, way: Way, interests: list[str], found: Collection[Mention]
) -> None:
    these = f"FROM mentions WHERE recording_id = ? AND way = ? AND interest {_AMONG}"
    keys = recording_id, way, json.dumps(interests)
    rows = {
        (one.interest, one.in_summary, json.dumps(one.spans)) for one in found if one.interest in interests
    }
    if rows != set(library.rows(f"SELECT interest, in_summary, spans {these}", *keys)):
        with library.change():
            library.run(f"DELETE {these}", *keys)
            for interest, *rest in rows:
                library.run("INSERT INTO mentions VALUES (?, ?, ?, ?, ?)", interest, way, recording_id, *rest)
            if way is Way.MEANING:  # Annotations find the words for themselves.
                jobs.redo_annotations(library, recording_id)


def by_meaning(library: Library, recording_id: str) -> dict[str, list[Span]]:
    query = "SELECT interest, spans FROM mentions WHERE recording_id = ? AND way = ?"
    rows = library.rows(query, recording_id, Way.MEANING)
    return {interest: [Span(*span) for span in json.loads(spans)] for interest, spans in rows}


def mentioned(library: Library, interests: Sequence[str]) -> dict[str, dict[str, Way]]:
    """Return by entry id the interests that come up, and how. A summary has only those that it plays."""
    entries: dict[str, dict[str, Way]] = defaultdict(dict)
    for way in reversed(Way):  # Where both found it, the word is the plainer reason.
        for recording_id, interest, in_summary in library.run(
            f"SELECT recording_id, interest, in_summary FROM mentions WHERE way = ? AND interest {_AMONG}",
            *(way, json.dumps(interests)),
        ):
            entries[recording_id][interest] = way
            if in_summary:
                entries[entry_id_of(recording_id, summary=True)][interest] = way
    return dict(entries)
