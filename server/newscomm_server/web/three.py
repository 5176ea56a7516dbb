"""Three programmes at once, after Mullins and Schmandt's AudioStreamer. This chooses; the browser mixes."""

from flask import Blueprint, render_template, request

from newscomm_server.library.browsing import latest_of_each_source
from newscomm_server.library.recordings import Recording, recording_by_id
from newscomm_server.web.helpers import found, library
from newscomm_shared import jumps

pages = Blueprint("three", __name__)
PLACES = ("left", "centre", "right")
OFFERED_OF_EACH = 3


@pages.get("/three")
def show() -> str:
    """A place in the address names its recording, or is left empty. The others are filled."""
    asked = {place: request.args[place] for place in PLACES if place in request.args}
    chosen = {place: found(recording_by_id(library(), key)) for place, key in asked.items() if key}
    offered = latest_of_each_source(library(), OFFERED_OF_EACH)
    spare = _one_of_each_source(offered, but={one.source_id for one in chosen.values()})
    # One alone sits in the centre, and two sit apart.
    order = {1: ("centre",), 2: ("left", "right")}.get(len(spare), PLACES) if not asked else PLACES
    chosen |= zip((place for place in order if place not in asked), spare, strict=False)
    return render_template(
        "three.html",
        places=PLACES,
        chosen=chosen,
        offered=dict.fromkeys([*offered, *chosen.values()]),
        threshold=jumps.COARSE.threshold,
    )


def _one_of_each_source(recordings: list[Recording], but: set[int]) -> list[Recording]:
    firsts: dict[int, Recording] = {}
    for one in recordings:
        firsts.setdefault(one.source_id, one)
    return [one for source_id, one in firsts.items() if source_id not in but]
