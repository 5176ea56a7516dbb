"""What became of each file that the server has seen."""

import os
from pathlib import Path
from typing import NamedTuple

from newscomm_server.intake.titles import title_for
from newscomm_server.library.database import Library
from newscomm_server.library.removal import REASONS


class Listed(NamedTuple):
    path: str
    source: str
    title: str
    duration_s: float | None
    state: str
    reason: str | None
    id: str | None


def list_files(library: Library, *, unready: bool = False) -> list[Listed]:
    """A vanished original is listed only while it is the last trace of its recording."""
    rows = library.rows(
        """SELECT f.path, f.present, s.name AS source, r.id, r.title, r.duration_s, j.state, j.reason,
            r.removed
        FROM files f JOIN sources s ON s.id = f.source_id
        LEFT JOIN jobs j ON j.stage = 'take' AND j.subject = CAST(f.id AS TEXT)
        LEFT JOIN recordings r ON r.id = f.recording_id AND j.state = 'done'
        WHERE (r.id IS NULL OR NOT :unready) AND (f.present OR r.id IS NOT NULL AND r.removed IS NULL
            AND NOT EXISTS (SELECT 1 FROM files WHERE recording_id = r.id AND present))
        ORDER BY s.name, r.place, f.path""",
        unready=unready,
    )
    listed = []
    for path, present, source, recording_id, title, duration_s, state, reason, removed in rows:
        path = os.fsdecode(path)
        if removed:
            state, reason = "removed", REASONS[removed]
        elif recording_id:
            state, reason = "ready", None if present else "the original is gone; the recording stays"
        listed.append(
            Listed(path, source, title or title_for(Path(path), ""), duration_s, state, reason, recording_id)
        )
    return listed
