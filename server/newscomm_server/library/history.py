"""What each box's listener has done with each recording, and with each summary."""

import json
import time
from collections.abc import Iterable

from newscomm_server.library.database import Library
from newscomm_shared.shapes import build
from newscomm_shared.usage import Listening


def listenings(library: Library, box: str, entry_ids: Iterable[str]) -> dict[str, Listening]:
    rows = library.rows(
        """SELECT recording_id, listening FROM listenings
        WHERE box = ? AND recording_id IN (SELECT value FROM json_each(?))""",
        *(box, json.dumps(list(entry_ids))),
    )
    return {entry_id: parse_listening(text) for entry_id, text in rows}


def parse_listening(stored: str) -> Listening:
    return build(Listening, json.loads(stored))


def save_listening(library: Library, box: str, entry_id: str, listening: Listening) -> None:
    library.run(
        "REPLACE INTO listenings (box, recording_id, listening, changed) VALUES (?, ?, ?, ?)",
        *(box, entry_id, json.dumps(vars(listening)), time.time()),
    )


def highest_counter(library: Library, box: str) -> int:
    return int(library.value("SELECT coalesce(max(counter), 0) FROM listenings WHERE box = ?", box))
