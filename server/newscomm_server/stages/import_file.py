"""Make a settled file into a playable recording."""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from newscomm_server.audio.decode import AudioError, audio_hash, read_tags
from newscomm_server.folders.half_copies import checksums_of, continues
from newscomm_server.folders.layout import PATIENCE_S, stamp_of, watch_folders
from newscomm_server.library import jobs, originals, recordings, removal
from newscomm_server.library.database import Library
from newscomm_server.library.originals import Original
from newscomm_server.library.recordings import Description
from newscomm_server.stages.admit import admit, prepare_in_scratch
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_server.titles import natural_key, title_for
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
_probes: dict[Path, threading.Thread] = {}  # By watch folder.


def work(task: Task) -> None:
    file = originals.original_by_id(task.library, int(task.job.subject))
    _check_that_it_answers(task.library, file.path)
    try:
        if _is_settled(task, file):
            _import(task, file)
    except AudioError as error:
        if _is_settled(task, file):
            log.warning("Refused %r: %s", str(file.path), error)
            raise Refused(str(error)) from None
    except FileNotFoundError:
        if _is_settled(task, file):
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


def _is_settled(task: Task, file: Original) -> bool:
    """Whether the file is as it was when queued. If not, it is queued again, now or when it returns."""
    library = task.library
    try:
        stamp = stamp_of(file.path.stat())
    except FileNotFoundError:
        originals.set_vanished(library, file.id)
        return False
    if stamp != file.stamp:
        with library.transaction():
            originals.restamp(library, file.id, stamp)
            jobs.repeat(library, task.job, delay_s=library.home.settings.settle_s)
    return stamp == file.stamp


def _import(task: Task, file: Original) -> None:
    library, path = task.library, file.path
    tags, alias, status = read_tags(path), audio_hash(path), path.stat()
    description = Description(
        source_id=file.source_id,
        title=title_for(path, tags.title),
        name_key=natural_key(path),
        track_key=tags.track and (tags.disc or 1) * 100_000 + tags.track,
    )
    checksums, known = checksums_of(path), recordings.known_as(library, alias)
    if known and not _needs_its_audio(library, file, known, alias):
        half = file.recording_id if file.recording_id != known and continues(path, file.checksums) else None
        with library.transaction():
            # A copy leaves the recording where it is. A move or a retag brings it along.
            if not any(other.id < file.id for other in originals.present_originals(library, known)):
                recordings.describe(library, known, description)
            originals.link(library, file.id, known, checksums)
            if half and not originals.has_any(library, half):
                removal.remove(library, half, "half")
        return

    prepared = prepare_in_scratch(task, path)
    # New audio at a known path is the same recording if it is a finished copy, or a book's mended part.
    is_revision = file.kind == "book" or continues(path, file.checksums)
    revises = known or (file.recording_id if is_revision else None)
    if not _is_settled(task, file):
        return
    with library.change():
        # A file written over another is the later of the two, whatever its mtime says.
        replaced = recordings.recording_by_id(library, file.recording_id)
        published = max(min(status.st_mtime, time.time()), replaced.published if replaced else 0)
        recordings.drop_alias(library, alias)  # It is added again, as the latest.
        recording_id = admit(
            library, prepared, description, alias=alias, published=published, revises=revises
        )
        originals.link(library, file.id, recording_id, checksums)


def _needs_its_audio(library: Library, file: Original, recording_id: str, alias: str) -> bool:
    """Whether a known recording was asked for again, or now holds another version of this very file."""
    if file.recording_id != recording_id:
        return False
    if (recording := recordings.recording_by_id(library, recording_id)) and recording.removed:
        return file.checksums is None
    return alias != recordings.latest_alias(library, recording_id)
