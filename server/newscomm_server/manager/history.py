"""Each box's listening history, merged from the snapshots that it sends."""

import json
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from newscomm_server.library.database import Library
from newscomm_shared.document import LARGEST_BYTES, Document
from newscomm_shared.errors import FormatError
from newscomm_shared.shapes import build
from newscomm_shared.toc import INBOX, USAGE_FILE
from newscomm_shared.usage import Listening, Usage, merge_listenings

D = TypeVar("D", bound=Document)
LARGEST_STEP = 2**40


def inbox_file(library: Library, box: str) -> Path:
    return library.home.boxes / box / INBOX / USAGE_FILE


def read_untrusted(shape: type[D], path: Path) -> D:
    """A stolen box can leave a link or a pipe in its inbox."""
    with open(
        path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
    ) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise FormatError(f"{path} is not a plain file")
        return shape.from_bytes(file.read(LARGEST_BYTES + 1), origin=path)


def read_inbox(library: Library, box: str) -> None:
    path = inbox_file(library, box)
    usage, written = read_untrusted(Usage, path), path.lstat().st_mtime
    # Counts only rise, so one wild number would leave the box, and its replacement, no room to count on.
    counts = [usage.generation, *(one.counter for one in usage.recordings.values())]
    if max(counts) > highest_counter(library, box) + LARGEST_STEP:
        raise FormatError(f"{path} counts further than a box could")
    with library.transaction():
        known = listenings(library, box, usage.recordings)
        for recording_id, listening in merge_listenings(known, usage.recordings).items():
            if listening != known.get(recording_id):
                note(library, box, recording_id, listening)
        library.run(
            "UPDATE boxes SET synced = ?, free_bytes = ?, holding = ?, problem = NULL WHERE name = ?",
            *(min(written, time.time()), usage.free_bytes, json.dumps(usage.holding), box),
        )
        # After a restore from backup, the box has seen later TOCs than this library remembers.
        library.run(
            """UPDATE boxes SET generation = :seen + 1
            WHERE name = :box AND generation < :seen AND :library = (SELECT id FROM library)""",
            box=box,
            seen=usage.generation,
            library=usage.library,
        )


def note(library: Library, box: str, recording_id: str, listening: Listening) -> None:
    library.run(
        "REPLACE INTO listenings (box, recording_id, listening, changed) VALUES (?, ?, ?, ?)",
        *(box, recording_id, json.dumps(vars(listening)), time.time()),
    )


def listenings(library: Library, box: str, recording_ids: Iterable[str]) -> dict[str, Listening]:
    rows = library.rows(
        """SELECT recording_id, listening FROM listenings
        WHERE box = ? AND recording_id IN (SELECT value FROM json_each(?))""",
        *(box, json.dumps(list(recording_ids))),
    )
    return {recording_id: build(Listening, json.loads(text)) for recording_id, text in rows}


def highest_counter(library: Library, box: str) -> int:
    return int(library.value("SELECT coalesce(max(counter), 0) FROM listenings WHERE box = ?", box))
