"""The one required stage: make a settled file into a playable recording."""

import hashlib
import logging
import os
import sqlite3
import time
from pathlib import Path

from newscomm_server.audio.decode import AudioError, audio_hash, read_tags
from newscomm_server.intake.admit import admit, prepare_in_scratch
from newscomm_server.intake.folders import stamp_of
from newscomm_server.intake.titles import natural_key, title_for
from newscomm_server.library import recordings
from newscomm_server.library.database import Library
from newscomm_server.library.recordings import Description
from newscomm_server.work import jobs
from newscomm_server.work.worker import Refused, Task

log = logging.getLogger(__name__)


def work(task: Task) -> None:
    file = task.library.rows("SELECT * FROM files WHERE id = ?", task.job.subject)[0]
    path = Path(os.fsdecode(file["path"]))
    try:
        if _is_settled(task, file, path):
            _take(task, file, path)
    except AudioError as error:
        if _is_settled(task, file, path):
            log.warning("Refused %r: %s", str(path), error)
            raise Refused(str(error)) from None
    except FileNotFoundError:
        if _is_settled(task, file, path):
            raise


def _is_settled(task: Task, file: sqlite3.Row, path: Path) -> bool:
    """Whether the file is as it was when queued. If not, it is queued again, now or when it returns."""
    library = task.library
    try:
        stamp = stamp_of(path.stat())
    except FileNotFoundError:
        library.run("UPDATE files SET present = 0, stamp = '' WHERE id = ?", file["id"])
        return False
    if stamp != file["stamp"]:
        with library.transaction():
            library.run("UPDATE files SET stamp = ? WHERE id = ?", stamp, file["id"])
            jobs.repeat(library, task.job, delay_s=library.home.settings.settle_s)
    return bool(stamp == file["stamp"])


def _take(task: Task, file: sqlite3.Row, path: Path) -> None:
    library = task.library
    tags, alias, status = read_tags(path), audio_hash(path), path.stat()
    description = Description(
        source_id=file["source_id"],
        title=title_for(path, tags.title),
        name_key=natural_key(path),
        track_key=tags.track and (tags.disc or 1) * 100_000 + tags.track,
    )
    opening = _opening(path, status.st_size)
    if recording_id := recordings.known_as(library, alias):
        with library.transaction():
            if not _has_earlier_original(library, recording_id, file):
                recordings.describe(library, recording_id, description)
            _link(library, file, recording_id, opening)
        return

    prepared = prepare_in_scratch(task, path)
    revises = file["recording_id"] if _is_revision(library, file, path) else None
    if not _is_settled(task, file, path):
        return
    with library.change():
        # A file written over another is the later of the two, whatever its mtime says.
        replaced = library.value("SELECT published FROM recordings WHERE id = ?", file["recording_id"])
        published = max(min(status.st_mtime, time.time()), replaced or 0)
        recording_id = admit(
            library, prepared, description, alias=alias, published=published, revises=revises
        )
        _link(library, file, recording_id, opening)


def _link(library: Library, file: sqlite3.Row, recording_id: str, opening: str) -> None:
    library.run(
        "UPDATE files SET recording_id = ?, opening = ? WHERE id = ?", recording_id, opening, file["id"]
    )


def _has_earlier_original(library: Library, recording_id: str, file: sqlite3.Row) -> bool:
    """A copy leaves the recording where it is. A move or a retag takes it along."""
    query = "SELECT 1 FROM files WHERE recording_id = ? AND present AND id < ?"
    return library.row(query, recording_id, file["id"]) is not None


def _is_revision(library: Library, file: sqlite3.Row, path: Path) -> bool:
    """Whether new audio at a known path is the same recording: a finished copy, or a book's mended part."""
    if not file["recording_id"]:
        return False
    if library.value("SELECT kind FROM sources WHERE id = ?", file["source_id"]) == "book":
        return True
    return bool(file["opening"] == _opening(path, int(file["opening"].split()[0])))


def _opening(path: Path, size: int) -> str:
    """Name a file's first `size` bytes by their last part, since recorders go back and mend the header."""
    start = max(size // 2, size - 1_000_000)
    with path.open("rb") as content:
        content.seek(start)
        return f"{size} {hashlib.sha256(content.read(size - start)).hexdigest()}"
