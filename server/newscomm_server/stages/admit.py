"""Make audio into a playable recording, whether it came from a folder or a feed."""

import logging
from dataclasses import dataclass
from pathlib import Path

from newscomm_server.analysis.prepare import prepare
from newscomm_server.library import arrivals, media, recordings, repeats, stories
from newscomm_server.library.database import Library
from newscomm_server.library.recordings import Description
from newscomm_server.stages.workers.task import Task
from newscomm_shared.times import clock

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    audio: Path
    outline: Path
    duration_s: float


def prepare_in_scratch(task: Task, path: Path) -> Prepared:
    """The slow part, which changes nothing in the library. Raises AudioError."""
    audio, outline = task.scratch / "audio.opus", task.scratch / "structure.json"
    structure = prepare(path, audio, threads=task.allowed_cores, progress=task.report)
    outline.write_bytes(structure.to_bytes())
    return Prepared(audio, outline, structure.duration_s)


def admit(
    library: Library,
    prepared: Prepared,
    description: Description,
    *,
    alias: str,
    published: float,
    revises: str | None = None,
) -> str:
    """Add a recording, or give the one that it `revises` new audio. Returns its id."""
    # An id made from the audio lets a rebuilt library match the history that a box still holds.
    recording_id = revises or (
        alias[16:32] if recordings.recording_by_id(library, alias[:16]) else alias[:16]
    )
    made = {
        "audio": media.store(library, prepared.audio),
        "structure": media.store(library, prepared.outline),
    }
    with library.change():
        recordings.add_recording(
            library, recording_id, description, duration_s=prepared.duration_s, published=published
        )
        recordings.add_alias(library, recording_id, alias)
        media.attach(library, recording_id, made)
        media.drop_summary(library, recording_id)
        repeats.forget(library, recording_id)
        stories.forget(library, recording_id)
        arrivals.queue_extras(library, recording_id, prepared.duration_s)
    log.info("Ready: %s (%s)", description.title, clock(prepared.duration_s))
    return recording_id
