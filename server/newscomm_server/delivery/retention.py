"""Keep the library's disk use bounded, without losing anything that a listener may still want."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from newscomm_server.delivery.following import followed_stories
from newscomm_server.delivery.links import RECALL_S, link
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.delivery.plan import plan
from newscomm_server.library import removal, speech, stories
from newscomm_server.library.boxes import Box, all_boxes
from newscomm_server.library.candidates import candidates, in_order
from newscomm_server.library.database import Library
from newscomm_server.library.media import files_of, stored_bytes
from newscomm_shared.toc import recording_id_of

DAY_S = 86400


class Spare(NamedTuple):
    """A recording that could go. They sort by how soon."""

    turn: int
    rank: float  # Since when it has been spare or, if it is unheard, minus its place in its series.
    recording_id: str
    reason: str
    overdue: bool = False


def is_over_limit(library: Library) -> bool:
    return stored_bytes(library) > library.home.settings.library_gb * 1e9


def tidy(library: Library) -> None:
    with library.transaction():  # Nothing may be sent or kept between the choice and the clearing.
        boxes = all_boxes(library)
        excess = stored_bytes(library) - library.home.settings.library_gb * 1e9
        spare = [one for one in _spare(library, boxes, is_full=excess > 0) if one.overdue or excess > 0]
        needed = _needed(library, boxes) if spare else set()
        for one in sorted(spare, key=lambda one: (not one.overdue, one)):
            if one.recording_id not in needed and (one.overdue or excess > 0):
                excess -= sum(file.size for file in files_of(library, one.recording_id).values())
                removal.remove(library, one.recording_id, one.reason)
        followed = (each for box in boxes for each in followed_stories(library, box, playable=()))
        chains = [one.id for each in followed for one in (each.story, *each.chain)]
        stories.forget_cleared(library, time.time() - 2 * RECALL_S, but_for=chains)
        tocs = filter(None, (published_toc(library, box.name) for box in boxes))
        speech.keep_only(library, [file for toc in tocs for file in toc.files])
    removal.sweep(library)


def _needed(library: Library, boxes: list[Box]) -> set[str]:
    planned: set[str] = set()
    for box in boxes:
        linking = link(library, box, chosen := plan(library, box))
        planned |= {*chosen.picks, *linking.linked.picks}
        planned |= {one.recording_id for each in linking.followed for one in each.in_question}
    # A box that has been away may have kept what it holds, and not yet said so.
    held = {recording_id_of(entry_id) for box in boxes for entry_id in box.holding}
    return planned | held | removal.treasured(library)


def _spare(library: Library, boxes: list[Box], *, is_full: bool) -> Iterator[Spare]:
    settings, now = library.home.settings, time.time()
    finished: dict[str, list[float]] = {}
    for box in boxes:
        for each in (one for series in candidates(library, box.name).values() for one in series):
            if use := each.finished:
                finished.setdefault(each.id, []).append(use.changed)
    replaceable = removal.sure_to_return(library) if is_full else set()
    for recordings in in_order(library).values():
        for place, one in enumerate(recordings):
            since = max(times) if len(times := finished.get(one.id, [])) == len(boxes) > 0 else None
            if one.removed or (one.kind == "news" and place == 0):
                continue
            if one.kind == "news":
                yield Spare(0, one.added, one.id, "old", one.added < now - settings.keep_news_days * DAY_S)
            elif since and (one.kind != "book" or one.replaced):
                yield Spare(0, since, one.id, "heard", since < now - settings.keep_heard_days * DAY_S)
            elif since and one.id in replaceable:  # A book is kept for the next reader while there is room.
                yield Spare(1, since, one.id, "room")
            elif one.id in replaceable and not one.returned:  # Else it could come and go for ever.
                yield Spare(2, -place, one.id, "room")
