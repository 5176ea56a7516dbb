"""The state of the whole server at a glance."""

import time
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from newscomm_server.delivery.held_back import held_back
from newscomm_server.feeds.subscriptions import troubles
from newscomm_server.library import listing
from newscomm_server.library.boxes import Box, all_boxes
from newscomm_server.library.database import Library, is_full
from newscomm_server.library.media import stored_bytes
from newscomm_server.library.recordings import count_playable
from newscomm_server.library.sources import all_sources, latest_dates
from newscomm_server.stations.lineup import Shown, lineup
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use
from newscomm_shared.times import ago

QUIET_AFTER_GAPS, QUIET_AT_LEAST_S = 3, 6 * 3600
SCREENFUL = 20
CONTESTED = (
    "two boxes sync with its folder; give each its own with `newscomm server add-box`, "
    "then run `newscomm device sync --adopt` on both"
)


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
    held: int
    held_back: str


@dataclass(frozen=True)
class Status:
    running: bool
    disk_full: bool
    recordings: int
    stored_bytes: int
    waiting: int
    failed: int
    work: list[listing.Work]
    boxes: list[BoxStatus]
    quiet: list[tuple[str, str]]  # A source, and what is wrong.
    stations: list[Shown]


def status(library: Library) -> Status:
    stations = lineup(library)
    failing = [(one.name, one.trouble) for one in stations if one.trouble]
    return Status(
        running=is_running(library),
        disk_full=is_full(library.home.root),
        recordings=count_playable(library),
        stored_bytes=stored_bytes(library),
        waiting=listing.count_waiting(library, time.time() + library.home.settings.settle_s),
        failed=listing.count_failed(library),
        work=listing.notable_work(library, SCREENFUL),
        boxes=[box_status(library, box) for box in all_boxes(library)],
        quiet=[*troubles(library), *failing, *_gone_quiet(library)],
        stations=stations,
    )


def is_running(library: Library) -> bool:
    try:
        with sole_use(library.home.root, busy="running"):
            return False
    except NewsCommError:
        return True


def box_status(library: Library, box: Box) -> BoxStatus:
    return BoxStatus(
        name=box.name,
        synced=box.synced,
        free_bytes=box.free_bytes,
        budget_mb=box.budget_mb,
        planned_bytes=box.planned_bytes,
        planned=len(box.planned),
        hours=box.planned_s / 3600,
        to_fetch=len(set(box.planned) - set(box.holding)),
        problem=box.problem or (CONTESTED if box.contested else None),
        held=len(box.unchecked),
        held_back=held_back(library, box),
    )


def _gone_quiet(library: Library) -> list[tuple[str, str]]:
    """A source is quiet when it is overdue by its own rhythm. A batch that came all at once has none."""
    quiet = []
    for source in (source for source in all_sources(library) if source.kind != "book"):
        times = latest_dates(library, source.id, 30)
        gaps_s = [later - earlier for later, earlier in pairwise(times) if later - earlier > 600]
        if len(gaps_s) >= 2:
            # The longest gap allows for nights and weekends.
            overdue_s = max(QUIET_AFTER_GAPS * median(gaps_s), 1.5 * max(gaps_s), QUIET_AT_LEAST_S)
            if time.time() - times[0] > overdue_s:
                quiet.append((source.name, f"nothing new since {ago(time.time() - times[0])}"))
    return quiet
