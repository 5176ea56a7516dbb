"""What each box's listener has done with each recording, and with each summary."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace

from newscomm_server.library.database import Library
from newscomm_shared.shapes import build
from newscomm_shared.toc import entry_id_of
from newscomm_shared.usage import Listening, merge_listenings

SLACK_S = 1.0


def listenings(library: Library, box: str, entry_ids: Iterable[str]) -> dict[str, Listening]:
    rows = library.rows(
        """SELECT recording_id, listening FROM listenings
        WHERE box = ? AND recording_id IN (SELECT value FROM json_each(?))""",
        *(box, json.dumps(list(entry_ids))),
    )
    return {entry_id: parse_listening(text) for entry_id, text in rows}


def following(library: Library, box: str) -> list[tuple[str, Listening, float]]:
    """Return each entry in which the listener asked to follow a story, and when its usage last changed."""
    query = """SELECT recording_id, listening, changed FROM listenings
        WHERE box = ? AND json_array_length(listening, '$.followed_s')"""
    return [(one, parse_listening(text), changed) for one, text, changed in library.rows(query, box)]


def lately_heard(library: Library, box: str, since: float, limit: int) -> list[str]:
    """Return the entries of which anything was heard, the latest first."""
    query = """SELECT recording_id FROM listenings WHERE box = ? AND changed > ?
        AND json_array_length(listening, '$.heard') ORDER BY changed DESC LIMIT ?"""
    return library.column(query, box, since, limit)


def parse_listening(stored: str) -> Listening:
    return build(Listening, json.loads(stored))


def save_listening(library: Library, box: str, entry_id: str, listening: Listening) -> None:
    library.run(
        "REPLACE INTO listenings (box, recording_id, listening, changed) VALUES (?, ?, ?, ?)",
        *(box, entry_id, json.dumps(vars(listening)), time.time()),
    )


def merge_in(library: Library, box: str, reported: Mapping[str, Listening], *, obeys: bool = True) -> None:
    """A box of the first release may overrule an amendment, and would do so again each time it was made."""
    known = listenings(library, box, reported)
    for entry_id, listening in merge_listenings(known, reported).items():
        if listening != (was := known.get(entry_id)):
            if obeys or not (was and was.amended):
                listening = _unless_a_fragment(library, entry_id, listening)
            save_listening(library, box, entry_id, listening)


def highest_counter(library: Library, box: str) -> int:
    """Return the highest that came from the box itself."""
    query = """SELECT max(counter - coalesce(json_extract(listening, '$.amended'), 0))
        FROM listenings WHERE box = ?"""
    return int(library.value(query, box) or 0)


def go_on_from_fragment(library: Library, recording_id: str, fragment_s: float) -> None:
    """A recording has grown. Whoever heard its first part, now or before their next sync, is not done."""
    library.run("UPDATE recordings SET fragment_s = ? WHERE id = ?", fragment_s, recording_id)
    for box, was in _by_box(library, recording_id).items():
        if (now := _unless_a_fragment(library, recording_id, was)) != was:
            save_listening(library, box, recording_id, now)
    for box, was in _by_box(library, summary_id := entry_id_of(recording_id, summary=True)).items():
        if was.verdict != "dropped":
            save_listening(library, box, summary_id, was.amending(verdict="none", position_s=0.0))


def carry_over(library: Library, fragment_id: str, whole_id: str) -> None:
    """A recording has proved to be the first part of another, which gets its places, bookmarks and notes."""
    wholes = _by_box(library, whole_id)
    for box, part in _by_box(library, fragment_id).items():
        was = wholes.get(box, Listening())
        position_s = max(was.position_s, part.position_s) if was.verdict == "none" else was.position_s
        now = was.amending(position_s=position_s, kept=was.kept or part.kept)
        save_listening(library, box, whole_id, now.merged(replace(part, counter=0, amended=0)))
    library.run("UPDATE notes SET recording_id = ? WHERE recording_id = ?", whole_id, fragment_id)


def _by_box(library: Library, entry_id: str) -> dict[str, Listening]:
    query = "SELECT box, listening FROM boxes JOIN listenings ON box = name AND recording_id = ?"
    return {box: parse_listening(text) for box, text in library.rows(query, entry_id)}


def _unless_a_fragment(library: Library, entry_id: str, listening: Listening) -> Listening:
    if listening.verdict == "heard":
        fragment_s = library.value("SELECT fragment_s FROM recordings WHERE id = ?", entry_id)
        reached_s = max([listening.position_s, *(span.end_s for span in listening.heard)])
        if fragment_s and reached_s <= fragment_s + SLACK_S:
            return listening.amending(verdict="none")
    return listening
