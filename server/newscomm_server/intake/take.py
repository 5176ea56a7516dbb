"""The one required stage: make a settled file into a playable recording."""

import logging
import os
import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path

from newscomm_server.audio.decode import AudioError, audio_hash, read_tags
from newscomm_server.intake.admit import admit, prepare_in_scratch
from newscomm_server.intake.folders import PATIENCE_S, stamp_of, watch_folders
from newscomm_server.intake.opening import continues, opening_of
from newscomm_server.intake.titles import natural_key, title_for
from newscomm_server.library import recordings, removal
from newscomm_server.library.database import Library
from newscomm_server.library.recordings import Description
from newscomm_server.work import jobs
from newscomm_server.work.worker import Refused, Task
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
_probes: dict[Path, threading.Thread] = {}  # By watch folder.


def work(task: Task) -> None:
    file = task.library.rows("SELECT * FROM files WHERE id = ?", task.job.subject)[0]
    path = Path(os.fsdecode(file["path"]))
    _check_that_it_answers(task.library, path)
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


def _check_that_it_answers(library: Library, path: Path) -> None:
    """Put off the files of a share that hangs, so that the worker goes on to others."""
    for folder in (one.path for one in watch_folders(library.home) if path.is_relative_to(one.path)):
        if not (folder in _probes and _probes[folder].is_alive()):
            _probes[folder] = threading.Thread(target=_probe, args=[path], daemon=True)
            _probes[folder].start()
            _probes[folder].join(PATIENCE_S)
        if _probes[folder].is_alive():
            raise NewsCommError(f"{folder} does not answer")


def _probe(path: Path) -> None:
    with suppress(OSError):
        os.statvfs(path)  # Unlike stat, this is never answered from a cache.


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
    opening, known = opening_of(path), recordings.known_as(library, alias)
    if known and not _needs_its_audio(library, file, known, alias):
        completed = file["recording_id"] != known and continues(path, file["opening"])
        with library.transaction():
            if not _has_earlier_original(library, known, file):
                recordings.describe(library, known, description)
            _link(library, file, known, opening)
            if completed:
                _withdraw(library, file["recording_id"])
        return

    prepared = prepare_in_scratch(task, path)
    revises = known or (file["recording_id"] if _is_revision(library, file, path) else None)
    if not _is_settled(task, file, path):
        return
    with library.change():
        # A file written over another is the later of the two, whatever its mtime says.
        replaced = library.value("SELECT published FROM recordings WHERE id = ?", file["recording_id"])
        published = max(min(status.st_mtime, time.time()), replaced or 0)
        library.run("DELETE FROM aliases WHERE alias = ?", alias)  # It is added again, as the latest.
        recording_id = admit(
            library, prepared, description, alias=alias, published=published, revises=revises
        )
        _link(library, file, recording_id, opening)


def _needs_its_audio(library: Library, file: sqlite3.Row, recording_id: str, alias: str) -> bool:
    """Whether a known recording was asked for again, or now holds another version of this very file."""
    if file["recording_id"] != recording_id:
        return False
    if library.value("SELECT removed FROM recordings WHERE id = ?", recording_id):
        return file["opening"] is None
    query = "SELECT alias FROM aliases WHERE recording_id = ? ORDER BY rowid DESC LIMIT 1"
    return bool(alias != library.value(query, recording_id))


def _withdraw(library: Library, recording_id: str) -> None:
    """Remove the half of a recording that the library turns out to have whole."""
    if not library.row("SELECT 1 FROM files WHERE recording_id = ?", recording_id):
        removal.remove(library, recording_id, "half")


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
    return continues(path, file["opening"])
