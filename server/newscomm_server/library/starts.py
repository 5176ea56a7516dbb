"""Where the admin has told a series to go on from, and the listening that this made new again."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from newscomm_server.library import boxes, history
from newscomm_server.library.database import Library
from newscomm_shared.toc import entry_id_of


class Start(NamedTuple):
    title: str
    episode_id: int | None
    name_key: str | None  # The episode's.
    recording_id: str | None  # None until the episode is fetched.


def start_of(library: Library, source_id: int) -> Start | None:
    return library.record(
        Start,
        """SELECT coalesce(e.title, r.title), e.id, e.name_key, coalesce(e.recording_id, r.id) FROM starts s
        LEFT JOIN episodes e ON e.id = episode_id LEFT JOIN recordings r ON r.id = s.recording_id
        WHERE s.source_id = ?1 AND coalesce(r.source_id, ?1) = ?1""",
        source_id,
    )


def set_start(library: Library, source_id: int, episode_id: int | None, recording_id: str | None) -> None:
    """The series then plays its oldest first. Any earlier start is undone."""
    clear_start(library, source_id)
    query = "INSERT INTO starts SELECT id, ?, ?, first FROM sources WHERE id = ?"
    library.run(query, episode_id, recording_id, source_id)
    library.run("UPDATE sources SET first = 'oldest' WHERE id = ?", source_id)


def rewind(library: Library, source_id: int, box: str, recording_ids: Sequence[str]) -> None:
    """Make these unheard. What is kept, and every bookmark, stays."""
    entry_ids = [entry_id_of(one, summary=summary) for one in recording_ids for summary in (False, True)]
    for entry_id, was in history.listenings(library, box, entry_ids).items():
        library.run(
            "INSERT INTO rewound VALUES (?, ?, ?, ?)", source_id, box, entry_id, json.dumps(vars(was))
        )
        history.save_listening(library, box, entry_id, was.amending(verdict="none", position_s=0.0, placed=0))
        if was.verdict != "none":  # A send outlasts its hearing, and would now jump the queue.
            boxes.drop_send(library, box, entry_id)


def follow_split(library: Library, source_id: int, heirs: Iterable[int]) -> None:
    """A start goes with its recording. The other new sources get the order from before it."""
    for heir in heirs:
        query = "UPDATE sources SET first = first_before FROM starts WHERE source_id = ? AND id = ?"
        library.run(query, source_id, heir)
    query = """INSERT OR IGNORE INTO starts SELECT r.source_id, NULL, r.id, first_before FROM starts s
        JOIN recordings r ON r.id = recording_id WHERE s.source_id = ? RETURNING source_id"""
    for heir in library.column(query, source_id):
        library.run("UPDATE rewound SET source_id = ? WHERE source_id = ?", heir, source_id)
        library.run("UPDATE sources SET first = 'oldest' WHERE id = ?", heir)
        clear_start(library, source_id)


def clear_start(library: Library, source_id: int) -> None:
    """Put back the order, and each place and verdict that the listener has not changed since."""
    query = "SELECT box, entry_id, listening FROM rewound WHERE source_id = ?"
    for box, entry_id, stored in library.rows(query, source_id):
        was, now = history.parse_listening(stored), history.listenings(library, box, [entry_id]).get(entry_id)
        if now and now.verdict == "none" and not now.position_s:
            back = now.amending(verdict=was.verdict, position_s=was.position_s, placed=was.placed)
            history.save_listening(library, box, entry_id, back)
    query = "UPDATE sources SET first = first_before FROM starts WHERE id = source_id AND id = ?"
    library.run(query, source_id)
    library.run("DELETE FROM starts WHERE source_id = ?", source_id)
