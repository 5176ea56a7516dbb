"""A stage that nothing waits for: fingerprint a recording, and find its passages in the others."""

from functools import partial
from pathlib import Path

import numpy as np

from newscomm_server.audio.decode import AudioError
from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.library.media import PRINTS
from newscomm_server.repeats import index
from newscomm_server.repeats.compare import Match
from newscomm_server.repeats.passages import name_passages, passages_of, unlist
from newscomm_server.repeats.prints import FRAME_S, Levels, levels_of_file
from newscomm_server.work.worker import Refused, Task
from newscomm_shared.repeats import ROLE, SEAM_S, Repeat, Repeats, origin_of
from newscomm_shared.structure import Span
from newscomm_shared.toc import MediaFile


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    if not (audio := media.files_of(library, recording_id).get("audio")):
        return
    try:
        levels = levels_of_file(library.home.media / audio.name, task.report)
    except AudioError as error:
        raise Refused(f"the stored recording cannot be read: {error}") from None
    take_in(library, recording_id, audio, levels, task.scratch)


def take_in(library: Library, recording_id: str, audio: MediaFile, levels: Levels, scratch: Path) -> None:
    np.save(scratch / "prints.npy", levels)
    prints = media.store(library, scratch / "prints.npy")
    unlist(library, recording_id)
    matches = index.find_matches(library, levels, partial(_levels_of, library))
    with library.transaction():
        if media.files_of(library, recording_id).get("audio") != audio:
            return  # It was revised or removed meanwhile.
        library.run("REPLACE INTO media VALUES (?, ?, ?, ?)", recording_id, PRINTS, prints.name, prints.size)
        changed = set()
        for arrival, match in matches:
            other = library.value("SELECT id FROM recordings WHERE arrival = ?", arrival)
            if PRINTS in media.files_of(library, other):  # Else the same has befallen that one.
                changed |= _link(library, recording_id, other, match)
        for key in changed:
            (scratch / "repeats.json").write_bytes(
                Repeats(passages=tuple(passages_of(library, key))).to_bytes()
            )
            media.attach(library, key, {ROLE: media.store(library, scratch / "repeats.json")})
        arrival = library.value("SELECT arrival FROM recordings WHERE id = ?", recording_id)
        index.enter(library, arrival, levels, matches)


def _levels_of(library: Library, arrival: int) -> Levels | None:
    query = "SELECT name FROM media JOIN recordings ON id = recording_id WHERE arrival = ? AND role = ?"
    name = library.value(query, arrival, PRINTS)
    try:
        return np.asarray(np.load(library.home.media / name, mmap_mode="r")) if name else None
    except (FileNotFoundError, ValueError, EOFError):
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
