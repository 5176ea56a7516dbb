"""The library's record of repeats. The daemon uses it too, so it needs no numpy."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from newscomm_server.library.database import Library
from newscomm_server.library.history import parse_listening
from newscomm_server.library.landmarks import unlist
from newscomm_server.library.media import FINGERPRINT
from newscomm_shared.repeats import ROLE, SEAM_S, Repeat, heard_in
from newscomm_shared.structure import Span, join_spans

LATEST_COPIES = 20  # Of one passage that are asked whether it was heard.


def passages_of(library: Library, recording_id: str) -> list[Repeat]:
    query = "SELECT start_s, end_s, origin, origin_s FROM repeats WHERE recording_id = ? ORDER BY start_s"
    return library.records(Repeat, query, recording_id)


def name_passages(library: Library, recording_id: str, span: Span, names: Iterable[Repeat]) -> bool:
    """Give each unnamed part of `span` the first of `names` that covers it. Returns whether any did."""
    known, named = passages_of(library, recording_id), False
    for name in names:
        for start_s, end_s in list(
            _gaps(max(span.start_s, name.start_s), min(span.end_s, name.end_s), known)
        ):
            new = Repeat(round(start_s, 3), round(end_s, 3), name.origin, round(start_s + name.shift_s, 3))
            library.run("INSERT INTO repeats VALUES (?, ?, ?, ?, ?)", recording_id, *new)
            known, named = sorted([*known, new]), True
    return named


def _gaps(start_s: float, end_s: float, known: Iterable[Repeat]) -> Iterator[Span]:
    for named in (*known, Repeat(end_s, end_s, "", 0)):
        if (until_s := min(named.start_s, end_s)) - start_s > SEAM_S:
            yield Span(start_s, until_s)
        start_s = max(start_s, named.end_s)


def forget(library: Library, recording_id: str) -> None:
    """For new audio, of which nothing that was found holds."""
    unlist(library, recording_id)
    library.run("DELETE FROM repeats WHERE recording_id = ?", recording_id)
    library.run(
        "DELETE FROM media WHERE recording_id = ? AND role IN (?, ?)", recording_id, FINGERPRINT, ROLE
    )


def heard_elsewhere(library: Library, box: str, ids: Collection[str]) -> dict[str, tuple[Span, ...]]:
    """Return what the listener met of each of `ids` in recordings that the box no longer holds."""
    rows = library.run(
        """WITH held AS (SELECT value FROM json_each(:ids))
        SELECT start_s, end_s, origin, origin_s, listening FROM (
            SELECT *, row_number() OVER (PARTITION BY origin, round(origin_s) ORDER BY changed DESC) AS age
            FROM repeats JOIN listenings USING (recording_id)
            WHERE box = :box AND recording_id NOT IN held
                AND origin IN (SELECT origin FROM repeats WHERE recording_id IN held)
        ) WHERE age <= :latest""",
        ids=json.dumps(list(ids)),
        box=box,
        latest=LATEST_COPIES,
    )
    copies = defaultdict(list)
    for *copy, listening in rows:
        copies[copy[2]].append((Repeat(*copy), parse_listening(listening)))
    return {
        recording_id: join_spans(
            span
            for ours in passages_of(library, recording_id)
            for theirs, listening in copies[ours.origin]
            for span in heard_in([ours], [theirs], listening)
        )
        for recording_id in ids
    }
