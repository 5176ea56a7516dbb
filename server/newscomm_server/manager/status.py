"""The state of the whole server at a glance."""

import json
import os
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from newscomm_server.feeds.listing import troubles
from newscomm_server.intake.titles import plain_text
from newscomm_server.library.database import Library
from newscomm_server.manager.retention import stored_bytes
from newscomm_server.work.jobs import STAGES
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use

QUIET_AFTER_GAPS, QUIET_AT_LEAST_S = 3, 6 * 3600


@dataclass(frozen=True)
class Work:
    id: int
    doing: str
    name: str
    state: str
    progress: float
    reason: str | None


@dataclass(frozen=True)
class BoxStatus:
    name: str
    synced: float | None
    free_bytes: int | None
    budget_mb: int
    planned_bytes: int
    planned: int
    hours: float
    to_fetch: int
    problem: str | None


@dataclass(frozen=True)
class Status:
    running: bool
    recordings: int
    stored_bytes: int
    waiting: int
    failed: int
    work: list[Work]  # In progress, failed or to be tried again; at most a screenful.
    boxes: list[BoxStatus]
    quiet: list[tuple[str, str]]  # A source, and what is wrong.


def status(library: Library) -> Status:
    waiting = "SELECT count(*) FROM jobs WHERE state = 'waiting' AND stage != 'poll' AND due < ?"
    return Status(
        running=is_running(library),
        recordings=library.value("SELECT count(*) FROM recordings WHERE removed IS NULL"),
        stored_bytes=stored_bytes(library),
        waiting=library.value(waiting, time.time() + library.home.settings.settle_s),
        failed=library.value(f"SELECT count(*) {_NOTABLE} AND state = 'failed'"),
        work=_work(library),
        boxes=[
            box_status(library, row["name"]) for row in library.rows("SELECT name FROM boxes ORDER BY name")
        ],
        quiet=[*troubles(library), *_gone_quiet(library)],
    )


def ago(seconds: float) -> str:
    for unit, length_s in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(seconds // length_s) if seconds > 0 else 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def is_running(library: Library) -> bool:
    try:
        with sole_use(library.home.root, busy="running"):
            return False
    except NewsCommError:
        return True


_NOTABLE = """FROM jobs j LEFT JOIN files f ON stage = 'take' AND f.id = subject
    LEFT JOIN recordings r ON r.id = subject
    LEFT JOIN episodes e ON stage IN ('download', 'take-episode') AND e.id = subject
    LEFT JOIN feeds ON stage = 'poll' AND feeds.id = subject LEFT JOIN sources s ON s.id = feeds.source_id
    WHERE state IN ('working', 'waiting', 'failed') AND (state = 'working' OR reason NOT NULL)
    AND coalesce(f.present, 1)"""


def _work(library: Library) -> list[Work]:
    rows = library.rows(
        f"""SELECT j.id, stage, f.path, coalesce(r.title, e.title, s.name), state, progress, reason {_NOTABLE}
        ORDER BY state != 'working', j.id DESC LIMIT 20"""
    )
    return [
        Work(
            key,
            STAGES[stage].doing,
            plain_text(Path(os.fsdecode(path)).name) if path else title or "Titles",
            *rest,
        )
        for key, stage, path, title, *rest in rows
    ]


def box_status(library: Library, name: str) -> BoxStatus:
    box = library.rows("SELECT * FROM boxes WHERE name = ?", name)[0]
    planned = set(json.loads(box["planned"]))
    return BoxStatus(
        name=name,
        synced=box["synced"],
        free_bytes=box["free_bytes"],
        budget_mb=box["budget_mb"],
        planned_bytes=box["planned_bytes"],
        planned=len(planned),
        hours=box["planned_s"] / 3600,
        to_fetch=len(planned - set(json.loads(box["holding"]))),
        problem=box["problem"],
    )


def _gone_quiet(library: Library) -> list[tuple[str, str]]:
    """A source is quiet when it is overdue by its own rhythm. A batch that came all at once has none."""
    quiet = []
    for source_id, name in library.rows("SELECT id, name FROM sources WHERE kind != 'book' ORDER BY name"):
        query = "SELECT published FROM recordings WHERE source_id = ? ORDER BY published DESC LIMIT 30"
        times = [row[0] for row in library.run(query, source_id)]
        gaps_s = [later - earlier for later, earlier in pairwise(times) if later - earlier > 600]
        if len(gaps_s) >= 2:
            # The longest gap allows for nights and weekends.
            overdue_s = max(QUIET_AFTER_GAPS * median(gaps_s), 1.5 * max(gaps_s), QUIET_AT_LEAST_S)
            if time.time() - times[0] > overdue_s:
                quiet.append((name, f"nothing new since {ago(time.time() - times[0])}"))
    return quiet
