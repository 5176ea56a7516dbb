"""What became of each file and episode, and what the queue is doing."""

import os
from pathlib import Path
from typing import NamedTuple

from newscomm_server.audio.cue_sheets import is_sheet
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Stage
from newscomm_server.library.media import under_repair
from newscomm_server.library.recordings import REMOVED, recording_by_id
from newscomm_server.library.removal import REASONS
from newscomm_server.library.stations import all_captures
from newscomm_server.titles import plain_text, title_for


class Listed(NamedTuple):
    path: str
    source: str
    title: str
    duration_s: float | None
    state: str
    reason: str | None
    id: str | None


class Work(NamedTuple):
    id: int
    doing: str
    name: str
    state: str
    progress: float
    reason: str | None


_EPISODE_JOBS = """LEFT JOIN jobs d ON d.stage = 'download' AND d.subject = CAST(e.id AS TEXT)
    LEFT JOIN jobs t ON t.stage = 'take-episode' AND t.subject = CAST(e.id AS TEXT)"""
_NOTABLE = """FROM jobs j LEFT JOIN files f ON stage = 'take' AND f.id = subject
    LEFT JOIN recordings r ON r.id = subject
    LEFT JOIN episodes e ON stage IN ('download', 'take-episode') AND e.id = subject
    LEFT JOIN feeds ON stage = 'poll' AND feeds.id = subject
    LEFT JOIN sources s ON s.id = coalesce(
        feeds.source_id, (SELECT source_id FROM captures c WHERE stage = 'take-capture' AND c.id = subject))
    WHERE state IN ('working', 'waiting', 'failed') AND (state = 'working' OR reason NOT NULL)
    AND coalesce(f.present, 1)"""


def list_files(library: Library, *, unready: bool = False) -> list[Listed]:
    """A vanished original is listed only while it is the last trace of its recording."""
    rows = library.rows(
        f"""SELECT f.path, f.present, s.name AS source, r.id, r.title, r.duration_s, j.state, j.reason,
            {REMOVED}
        FROM files f JOIN sources s ON s.id = f.source_id
        LEFT JOIN jobs j ON j.stage = 'take' AND j.subject = CAST(f.id AS TEXT)
        LEFT JOIN recordings r ON r.id = f.recording_id AND j.state = 'done'
        WHERE (r.id IS NULL OR NOT :unready) AND (f.present OR r.id IS NOT NULL AND r.removed IS NULL
            AND f.id = (SELECT id FROM files WHERE recording_id = r.id ORDER BY present DESC, id DESC))
        ORDER BY s.name, r.place, f.path""",
        unready=unready,
    )
    listed, home = [], str(library.home.root)
    for path, present, source, recording_id, title, duration_s, state, reason, removed in rows:
        path = os.path.join(home, os.fsdecode(path))  # noqa: PTH118 (pathlib doubles the time)
        if not reason and is_sheet(path):  # A good one shows as its audio's chapters.
            continue
        if removed:
            state, reason = "removed", REASONS[removed]
        elif recording_id:
            state, reason = "ready", None if present else "the original is gone; the recording stays"
        listed.append(
            Listed(path, source, title or title_for(Path(path), ""), duration_s, state, reason, recording_id)
        )
    return _with_damage(library, listed)


def list_episodes(library: Library) -> list[Listed]:
    """The wanted episodes. Two that proved to be one recording are listed once."""
    rows = library.rows(
        f"""SELECT 'feed/' || f.id || '/' || min(e.id), s.name, coalesce(r.title, e.title), r.duration_s,
            iif(coalesce(t.state, d.state, 'done') = 'done', iif(r.id IS NULL, 'waiting', 'ready'),
                coalesce(t.state, d.state)),
            coalesce(t.reason, d.reason), r.id, {REMOVED}
        FROM episodes e JOIN feeds f ON f.id = e.feed_id JOIN sources s ON s.id = f.source_id
        LEFT JOIN recordings r ON r.id = e.recording_id {_EPISODE_JOBS}
        WHERE e.wanted OR r.id NOT NULL GROUP BY f.id, coalesce(r.id, e.id) ORDER BY s.name, e.name_key"""
    )
    listed = []
    for *fields, removed in rows:
        one = Listed(*fields)
        is_gone = removed and one.state == "ready"
        listed.append(one._replace(state="removed", reason=REASONS[removed]) if is_gone else one)
    return _with_damage(library, listed)


def list_captures(library: Library) -> list[Listed]:
    """Each station's bulletins, and its latest failures."""
    listed = []
    for one in all_captures(library):
        state, reason = "waiting" if one.state == "captured" else str(one.state), one.reason
        if (kept := recording_by_id(library, one.recording_id)) and kept.removed:
            state, reason = "removed", REASONS[kept.removed]
        path, duration_s = f"station/{one.source_id}/{one.id}", kept.duration_s if kept else None
        listed.append(Listed(path, one.name, one.title, duration_s, state, reason, one.recording_id))
    return _with_damage(library, listed)


def _with_damage(library: Library, listed: list[Listed]) -> list[Listed]:
    damaged = under_repair(library)
    return [
        one._replace(state="damaged", reason=damaged[one.id] or "it is being mended")
        if one.id in damaged
        else one
        for one in listed
    ]


def last_failing_episodes(library: Library) -> dict[int, str]:
    """Return the title and the cause, by feed."""
    return dict(
        library.rows(
            f"""SELECT e.feed_id, e.title || ': ' || coalesce(t.reason, d.reason)
            FROM episodes e {_EPISODE_JOBS}
            WHERE e.wanted AND coalesce(t.reason, d.reason) NOT NULL ORDER BY e.name_key"""
        )
    )


def notable_work(library: Library, limit: int) -> list[Work]:
    """Return the jobs that are in progress, have failed or are to be tried again."""
    rows = library.rows(
        f"""SELECT j.id, stage, f.path, coalesce(r.title, e.title, s.name), state, progress, reason {_NOTABLE}
        ORDER BY state != 'working', j.id DESC LIMIT ?""",
        limit,
    )
    names = {Stage.COMPARE_STORIES: "Stories", Stage.FIND_INTERESTS: "Interests"}
    return [
        Work(
            job_id,
            Stage(stage).doing,
            _file_name(path) if path else title or names.get(stage, "Titles"),
            *rest,
        )
        for job_id, stage, path, title, *rest in rows
    ]


def _file_name(path: bytes) -> str:
    return plain_text(Path(os.fsdecode(path)).name)


def count_failed(library: Library) -> int:
    return int(library.value(f"SELECT count(*) {_NOTABLE} AND state = 'failed'"))


def count_waiting(library: Library, due_by: float) -> int:
    query = "SELECT count(*) FROM jobs WHERE state = 'waiting' AND stage != 'poll' AND due < ?"
    return int(library.value(query, due_by))
