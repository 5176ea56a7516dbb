"""Fingerprint a recording, and find its passages in the others."""

from functools import partial
from pathlib import Path

import numpy as np

from newscomm_server.library import landmarks, media
from newscomm_server.library.database import Library
from newscomm_server.library.media import FINGERPRINT
from newscomm_server.library.recordings import recording_by_arrival, recording_by_id
from newscomm_server.library.repeats import name_passages, passages_of
from newscomm_server.repeats import index
from newscomm_server.repeats.compare import Match
from newscomm_server.repeats.fingerprint import FRAME_S, Levels, levels_of_file
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_shared.repeats import ROLE, SEAM_S, Repeat, Repeats, origin_of
from newscomm_shared.structure import Span
from newscomm_shared.toc import MediaFile


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    if not (audio := media.files_of(library, recording_id).get("audio")):
        return
    levels = levels_of_file(stored_path(library, audio), task.report)
    enter_fingerprint(library, recording_id, audio, levels, task.scratch)


def enter_fingerprint(
    library: Library, recording_id: str, audio: MediaFile, levels: Levels, scratch: Path
) -> None:
    np.save(scratch / "fingerprint.npy", levels)
    landmarks.unlist(library, recording_id)
    matches = index.find_matches(levels, partial(landmarks.look_up, library), partial(_levels_of, library))
    with library.transaction():
        ours = recording_by_id(library, recording_id)
        if not ours or media.files_of(library, recording_id).get("audio") != audio:
            return  # It was revised or removed meanwhile.
        media.attach(library, recording_id, {FINGERPRINT: media.store(library, scratch / "fingerprint.npy")})
        changed = {recording_id} if passages_of(library, recording_id) else set()  # Its file may be lost.
        for arrival, match in matches:
            other = recording_by_arrival(library, arrival)
            if other and FINGERPRINT in media.files_of(library, other.id):  # Else the same has befallen it.
                changed |= _link(library, recording_id, other.id, match)
            # The latest copy stands for the earlier ones, so a theme tune is listed once.
            landmarks.unlist_frames(library, arrival, match.start + match.ahead, match.stop + match.ahead)
        for changed_id in changed:
            repeats = Repeats(passages=tuple(passages_of(library, changed_id)))
            (scratch / "repeats.json").write_bytes(repeats.to_bytes())
            media.attach(library, changed_id, {ROLE: media.store(library, scratch / "repeats.json")})
        landmarks.enter(library, ours.arrival, index.to_list(levels), index.MOST_HOLDERS)


def _levels_of(library: Library, arrival: int) -> Levels | None:
    recording = recording_by_arrival(library, arrival)
    file = media.files_of(library, recording.id).get(FINGERPRINT) if recording else None
    try:
        return np.asarray(np.load(library.home.media / file.name, mmap_mode="r")) if file else None
    except FileNotFoundError, ValueError, EOFError:
        return None  # One damaged fingerprint must not hold up every later recording.


def _link(library: Library, ours: str, theirs: str, match: Match) -> set[str]:
    """Give both copies one origin: any that either has already, else theirs. Returns the ids that changed."""
    start_s, end_s, ahead_s = (frames * FRAME_S for frames in match)
    there = Span(start_s + ahead_s, end_s + ahead_s)
    first = Repeat(*there, origin_of(media.files_of(library, theirs)["audio"]), there.start_s)
    changed = set()
    if name_passages(library, theirs, there, [*_moved(passages_of(library, ours), ahead_s), first]):
        changed.add(theirs)
    if name_passages(library, ours, Span(start_s, end_s), _moved(passages_of(library, theirs), -ahead_s)):
        changed.add(ours)
    return changed


def _moved(passages: list[Repeat], by_s: float) -> list[Repeat]:
    """Each is widened, or a passage would wear away a little with every copy."""
    return [
        Repeat(start_s + by_s - SEAM_S, end_s + by_s + SEAM_S, origin, origin_s - SEAM_S)
        for start_s, end_s, origin, origin_s in passages
    ]
