"""One recording: its timeline, its sound, and where it stands with each box."""

from datetime import date
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery import preferences
from newscomm_server.delivery.dispatcher import deliver
from newscomm_server.delivery.why import Whereabouts
from newscomm_server.library import history, media, removal, transcripts
from newscomm_server.library.boxes import all_boxes, find_box
from newscomm_server.library.recordings import Recording, recording_by_id
from newscomm_server.library.sources import source_by_id
from newscomm_server.library.stories import StoredStory, links_of, stories_of
from newscomm_server.web.helpers import done, found, library, number
from newscomm_server.words.transcript import speaker_name, webvtt
from newscomm_shared import jumps
from newscomm_shared.structure import Structure
from newscomm_shared.toc import entry_id_of

pages = Blueprint("recordings", __name__, url_prefix="/recordings/<recording_id>")
TYPES = {".opus": "audio/ogg", ".json": "application/json"}
MOST_LINKS = 10

_structure = lru_cache(maxsize=4)(Structure.load)  # A media file never changes.


pages.add_app_template_filter(speaker_name)


@pages.app_template_filter()
def lead_in(start_s: float) -> str:
    """Where to play a sentence from, so that its first sound is heard."""
    return f"{max(start_s - 0.2, 0):.2f}"


def _recording(recording_id: str) -> Recording:
    return found(recording_by_id(library(), recording_id))


def _file(recording_id: str, role: str) -> Path:
    files = media.entry_files(library(), recording_id, summary="summary" in request.args)
    return library().home.media / found(files.get(role)).name


def _links(recording_id: str) -> list[tuple[StoredStory, list[StoredStory]]]:
    """Each story's other tellings, the surest first. Podcasts lead, or hourly bulletins would bury them."""
    stories = stories_of(library(), recording_id)
    links = links_of(library(), [story.id for story in stories])
    return [
        (story, sorted((other for other, _ in links[story.id]), key=lambda other: other.kind == "news"))
        for story in stories
    ]


@pages.get("")
def show(recording_id: str) -> str:
    recording, boxes = _recording(recording_id), all_boxes(library())
    summary = "summary" in request.args and bool(recording.summary_s)
    entry_id = entry_id_of(recording_id, summary=summary)
    return render_template(
        "recording.html",
        recording=recording,
        view={"summary": 1} if summary else {},
        speed=found(source_by_id(library(), recording.source_id)).speed,
        boxes=[Whereabouts(library(), box, recording.source_id) for box in boxes],
        listenings={
            box.name: vars(one)
            for box in boxes
            for one in history.listenings(library(), box.name, [entry_id]).values()
        },
        thresholds={"fine": jumps.FINE.threshold, "coarse": jumps.COARSE.threshold},
        transcribed=transcripts.has_transcript(library(), recording_id),
        sentences=[] if summary else transcripts.sentences_of(library(), recording_id),
        links=[] if summary else _links(recording_id),
        most_links=MOST_LINKS,
        day=date.fromtimestamp(recording.published),
        transcribing=bool(library().home.settings.whisper),
    )


@pages.get("/transcript.vtt")
def transcript(recording_id: str) -> Response:
    if not transcripts.has_transcript(library(), recording_id):
        abort(404)
    text = webvtt(transcripts.sentences_of(library(), recording_id))
    name = " ".join(_recording(recording_id).title.split())[:100]
    return send_file(BytesIO(text.encode()), "text/vtt", as_attachment=True, download_name=f"{name}.vtt")


@pages.get("/<any(audio, structure):role>")
def file(recording_id: str, role: str) -> Response:
    path = _file(recording_id, role)
    return send_file(path, TYPES[path.suffix], etag=path.stem)


@pages.get("/jump/<any(fine, coarse):size>-<any(back, forward):way>")
def jump(recording_id: str, size: str, way: str) -> dict[str, float]:
    """The browser asks, so that the box's own rule decides."""
    structure, reach = (
        _structure(_file(recording_id, "structure")),
        jumps.FINE if size == "fine" else jumps.COARSE,
    )
    if way == "forward":
        return {"time_s": jumps.jump_forward(structure, number("at"), reach)}
    from_s = jumps.back_from_s(
        number("at"), number("landed"), max(number("speed"), 0.1), again="again" in request.args
    )
    return {"time_s": jumps.jump_back(structure, from_s, reach)}


@pages.post("/send")
def send(recording_id: str) -> ResponseReturnValue:
    box = find_box(library(), request.form["box"]).name
    preferences.send(library(), box, _recording(recording_id))
    deliver(library(), box)
    return done(f"It will go to {box}.", url_for(".show", recording_id=recording_id))


@pages.post("/remove")
def remove(recording_id: str) -> ResponseReturnValue:
    removal.remove(library(), _recording(recording_id).id, "hand")
    return done("Removed. Its original is untouched.", url_for(".show", recording_id=recording_id))
