"""Keep the library's disk use bounded. Nothing that a box holds, or is about to get, is touched."""

import json
import time
from collections.abc import Iterator

from newscomm_server.library import removal
from newscomm_server.library.database import Library
from newscomm_server.library.media import files_of
from newscomm_server.manager.boxes import box_names
from newscomm_server.manager.outbox import published_toc
from newscomm_server.manager.plan import plan
from newscomm_server.manager.standing import SUMMARY, Standing, standings

DAY_S = 86400


def stored_bytes(library: Library) -> int:
    return int(library.value("SELECT coalesce(sum(size), 0) FROM media"))


def is_over_limit(library: Library) -> bool:
    return stored_bytes(library) > library.home.settings.library_gb * 1e9


def tidy(library: Library) -> None:
    settings, now, boxes = library.home.settings, time.time(), box_names(library)
    in_use = {key for box in boxes for key in plan(library, box).picks}
    # A box that has been away may have kept what it holds, and not yet said so.
    for (holding,) in library.run("SELECT holding FROM boxes"):
        in_use |= {key.removesuffix(SUMMARY) for key in json.loads(holding)}

    excess = stored_bytes(library) - settings.library_gb * 1e9
    days = {"old": settings.keep_news_days, "heard": settings.keep_heard_days}
    spare = [one for one in _spare(library, boxes) if one[2].id not in in_use]
    overdue = {
        one.id for reason, since, one in spare if reason in days and since < now - days[reason] * DAY_S
    }
    # Past the limit, the same go early. Last go the unheard parts that are furthest from being wanted.
    spare.sort(key=lambda each: (each[2].id not in overdue, each[0] == "room", each[1]))
    for reason, _, one in spare:
        if one.id in overdue or (excess > 0 and (reason != "room" or _can_return(library, one.id))):
            excess -= sum(file.size for file in files_of(library, one.id).values())
            removal.remove(library, one.id, reason)

    said = [file.name for box in boxes if (toc := published_toc(library, box)) for file in toc.files]
    library.run(
        "DELETE FROM speech WHERE name NOT IN (SELECT value FROM json_each(?)) AND name NOT NULL",
        json.dumps(said),
    )
    removal.sweep(library)


def _spare(library: Library, boxes: list[str]) -> Iterator[tuple[str, float, Standing]]:
    """Yield why each recording could go, and since when (or, if unheard, minus its place in its series)."""
    finished: dict[str, list[float]] = {}
    for box in boxes:
        for one in (one for series in standings(library, box).values() for one in series):
            if use := one.finished:
                finished.setdefault(one.id, []).append(use.changed)
    for series in standings(library, "").values():
        for place, one in enumerate(series):
            if one.row["removed"]:
                continue
            if one.row["kind"] == "news":
                if place:
                    yield "old", one.row["added"], one
            elif boxes and len(finished.get(one.id, ())) == len(boxes) and one.row["kind"] != "book":
                yield "heard", max(finished[one.id]), one
            else:  # A book is kept for the next reader while there is room.
                yield (
                    "room",
                    -(10**9 if boxes and len(finished.get(one.id, ())) == len(boxes) else place),
                    one,
                )


def _can_return(library: Library, recording_id: str) -> bool:
    return bool(
        library.value(
            """SELECT EXISTS (SELECT 1 FROM files WHERE recording_id = :id AND present) OR EXISTS (
                SELECT 1 FROM recordings r JOIN sources s ON s.id = source_id
                WHERE r.id = :id AND origin LIKE 'feed/%')""",
            id=recording_id,
        )
    )
