"""Keep the library's disk use bounded. Nothing that a box holds, or is about to get, is touched."""

import time
from collections.abc import Iterator

from newscomm_server.delivery.outbox import published_toc
from newscomm_server.delivery.plan import plan
from newscomm_server.library import originals, removal, speech
from newscomm_server.library.boxes import Box, all_boxes
from newscomm_server.library.candidates import candidates, in_order
from newscomm_server.library.database import Library
from newscomm_server.library.media import files_of, stored_bytes
from newscomm_server.library.recordings import Recording
from newscomm_server.library.sources import source_by_id
from newscomm_shared.toc import recording_id_of

DAY_S = 86400


def is_over_limit(library: Library) -> bool:
    return stored_bytes(library) > library.home.settings.library_gb * 1e9


def tidy(library: Library) -> None:
    settings, now, boxes = library.home.settings, time.time(), all_boxes(library)
    in_use = {recording_id for box in boxes for recording_id in plan(library, box).picks}
    # A box that has been away may have kept what it holds, and not yet said so.
    in_use |= {recording_id_of(entry_id) for box in boxes for entry_id in box.holding}

    excess = stored_bytes(library) - settings.library_gb * 1e9
    days = {"old": settings.keep_news_days, "heard": settings.keep_heard_days}
    spare = [one for one in _spare(library, boxes) if one[2].id not in in_use]
    overdue = {
        one.id for reason, since, one in spare if reason in days and since < now - days[reason] * DAY_S
    }
    # Past the limit, the same go early. Last go the unheard parts that are furthest from being wanted.
    spare.sort(key=lambda each: (each[2].id not in overdue, each[0] == "room", each[1]))
    for reason, _, one in spare:
        if one.id in overdue or (excess > 0 and (reason != "room" or _can_return(library, one))):
            excess -= sum(file.size for file in files_of(library, one.id).values())
            removal.remove(library, one.id, reason)

    tocs = filter(None, (published_toc(library, box.name) for box in boxes))
    speech.keep_only(library, [file for toc in tocs for file in toc.files])
    removal.sweep(library)


def _spare(library: Library, boxes: list[Box]) -> Iterator[tuple[str, float, Recording]]:
    """Yield why each recording could go, and since when (or, if unheard, minus its place in its series)."""
    finished: dict[str, list[float]] = {}
    for box in boxes:
        for each in (one for series in candidates(library, box.name).values() for one in series):
            if use := each.finished:
                finished.setdefault(each.id, []).append(use.changed)
    for recordings in in_order(library).values():
        for place, one in enumerate(recordings):
            if one.removed:
                continue
            if one.kind == "news":
                if place:
                    yield "old", one.added, one
            elif boxes and len(finished.get(one.id, ())) == len(boxes) and one.kind != "book":
                yield "heard", max(finished[one.id]), one
            else:  # A book is kept for the next reader while there is room.
                yield (
                    "room",
                    -(10**9 if boxes and len(finished.get(one.id, ())) == len(boxes) else place),
                    one,
                )


def _can_return(library: Library, recording: Recording) -> bool:
    source = source_by_id(library, recording.source_id)
    return bool(
        originals.present_originals(library, recording.id) or (source and source.origin.startswith("feed/"))
    )
