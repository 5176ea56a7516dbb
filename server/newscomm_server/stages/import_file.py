"""Make a settled file into a playable recording."""

import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from newscomm_server.audio.cue_sheets import is_sheet
from newscomm_server.audio.decode import AudioError, Tags, audio_hash, read_tags
from newscomm_server.dates import recorded_at
from newscomm_server.delivery.mending import is_usable
from newscomm_server.folders.grouping import Neighbours, is_part, name_apart
from newscomm_server.folders.half_copies import checksums_of, continues
from newscomm_server.folders.layout import PATIENCE_S, WatchFolder, stamp_of, watch_folders
from newscomm_server.folders.notice import import_again
from newscomm_server.library import history, jobs, media, originals, recordings, regrouping, removal
from newscomm_server.library.database import Library
from newscomm_server.library.history import SLACK_S
from newscomm_server.library.originals import Original
from newscomm_server.library.recordings import Description, Recording, recording_by_id
from newscomm_server.library.sources import follow_rename, source_by_id
from newscomm_server.repeats.fingerprint import levels_of_file
from newscomm_server.repeats.versions import begins_with
from newscomm_server.stages.admit import Prepared, admit, prepare_in_scratch
from newscomm_server.stages.chapters import follow_chapters, import_sheet
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_server.titles import title_for
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
WANTED_BACK = ("returning", "gone")  # A recording that is gone is prepared as soon as a file has it.
_probes: dict[Path, threading.Thread] = {}  # By watch folder.


def work(task: Task) -> None:
    file = originals.original_by_id(task.library, int(task.job.subject))
    folder = next(
        (one for one in watch_folders(task.library.home) if file.path.is_relative_to(one.path)), None
    )
    if not folder:  # It is no longer watched.
        originals.set_vanished(task.library, file.id)
        return
    check_that_it_answers(folder.path, file.path)
    try:
        if not _is_settled(task, file):
            return
        if not is_part(file.path) and folder.source_of(file.path).kind == "book":
            read_missing_tags(task, Neighbours(task.library, folder, file.source_id, [file.path]))
            with task.library.change():
                _join_its_book(task.library, folder, file.id)
        if is_sheet(file.path.name):
            import_sheet(task.library, file)
        else:
            _import(task, folder, file)
            if recording_id := originals.original_by_id(task.library, file.id).recording_id:
                follow_chapters(task.library, recording_id)
    except AudioError as error:
        if _is_settled(task, file):
            log.warning("Refused %r: %s", str(file.path), error)
            raise Refused(str(error)) from None
    except FileNotFoundError:
        if _is_settled(task, file):
            raise


def check_that_it_answers(folder: Path, path: Path) -> None:
    """Put off the files of a share that hangs, so that the worker goes on to others."""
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


def _import(task: Task, folder: WatchFolder, file: Original) -> None:
    library, path = task.library, file.path
    tags, alias, status = read_tags(path), audio_hash(path), path.stat()
    file = _find_its_book(task, folder, file, tags)
    description = Description(
        source_id=file.source_id,
        title=title_for(path, tags.title),
        name_key=folder.name_key_of(path),
        track_key=tags.track and (tags.disc or 1) * 100_000 + tags.track,
    )
    checksums, before = checksums_of(path), recording_by_id(library, file.recording_id)
    grew = before if before and continues(path, file.checksums) else None
    with library.transaction():  # A request to bring it back comes either before this or after the job.
        known = recording_by_id(library, recordings.known_as(library, alias))
        if known and known.removed not in WANTED_BACK:
            if _is_settled(task, file):
                _settle_in(task, folder, file, known, description, checksums, grew)
                _join_its_book(library, folder, file.id)
                jobs.finish(library, task.job)
            return

    prepared = prepare_in_scratch(task, path)
    is_same = grew or (file.kind != "news" and not known and _has_sound_of(task, prepared, before))
    revised = known or (before if is_same else None)
    if not _is_settled(task, file):
        return
    if revised and not (known or revised.removed) and prepared.duration_s < revised.duration_s - SLACK_S:
        originals.link(library, file.id, revised.id, None)  # A copy that has begun again, and stalled.
        return
    with library.change():
        # A file written over another is the later of the two, whatever its mtime says.
        dated = recorded_at(path.stem, status.st_mtime) if file.kind == "news" else status.st_mtime
        published = min(max(dated, before.published if before else 0), time.time())
        revises = revised.id if revised else None
        recording_id = admit(
            library, prepared, description, alias=alias, published=published, revises=revises
        )
        if revised and not known and prepared.duration_s > revised.duration_s + SLACK_S:
            history.go_on_from_fragment(library, recording_id, revised.duration_s)
        _link(library, file, recording_id, checksums, grew)
        _join_its_book(library, folder, file.id)


def _find_its_book(task: Task, folder: WatchFolder, file: Original, tags: Tags) -> Original:
    """Return the original in its own source, which for a book the files around it may decide."""
    library = task.library
    regrouping.set_tags(library, file.id, tags.title, tags.album)
    if folder.source_of(file.path).kind != "book":
        return file
    read_missing_tags(task, Neighbours(library, folder, file.source_id, [file.path]))
    with library.transaction():
        Neighbours(library, folder, file.source_id, [file.path]).regroup()
        return originals.original_by_id(library, file.id)


def read_missing_tags(task: Task, neighbours: Neighbours) -> None:
    for one in neighbours.untagged():
        tags = Tags()
        with suppress(AudioError, OSError):  # Its own import says what is wrong with it.
            tags = read_tags(one.path)
        regrouping.set_tags(task.library, one.id, tags.title, tags.album)
        task.report(0)


def _join_its_book(library: Library, folder: WatchFolder, file_id: int) -> None:
    """Give a part its title and place among the others, and its source a name that no other has."""
    file = originals.original_by_id(library, file_id)
    if (kind := folder.source_of(file.path).kind) == "book":
        Neighbours(library, folder, file.source_id, [file.path]).regroup(imported=file.id)
    name_apart(library, kind)


def _settle_in(
    task: Task,
    folder: WatchFolder,
    file: Original,
    known: Recording,
    description: Description,
    checksums: str,
    grew: Recording | None,
) -> None:
    """A copy leaves a known recording where it is. A move or a retag brings it along."""
    library = task.library
    others = [one for one in originals.originals_of(library, known.id) if one.id != file.id]
    # The first original in its source's folder describes it; failing that, the first of all.
    present = [file, *(one for one in others if one.present)]
    if file is min(present, key=lambda one: (one.source_id != known.source_id, one.id)):
        old, new = source_by_id(library, known.source_id), source_by_id(library, file.source_id)
        nearby = [one.path for one in others if one.path.is_relative_to(folder.path)]  # A share may be away.
        is_rekinded = old and new and old.name == new.name and len(nearby) == len(others)
        if old and new and old != new and (is_rekinded or any(map(folder.has_lost_folder_of, nearby))):
            noticed = task.job.due - library.home.settings.settle_s
            description = replace(description, source_id=follow_rename(library, old, new, noticed))
        recordings.describe(library, known.id, description)
    _link(library, file, known.id, checksums, grew)
    jobs.retry_for(library, known.id)  # It may be waiting for an original to be mended from.


def _link(
    library: Library, file: Original, recording_id: str, checksums: str, grew: Recording | None
) -> None:
    """Record what a file holds now, and see to the recording that it held before."""
    originals.link(library, file.id, recording_id, checksums)
    if not file.recording_id or file.recording_id == recording_id:
        return
    if import_again(library, file.recording_id):
        return  # Another file has it, and says where it belongs.
    if grew:
        history.carry_over(library, grew.id, recording_id)
        removal.remove(library, grew.id, "half")
    elif file.kind == "book":
        recordings.set_replaced(library, file.recording_id)


def _has_sound_of(task: Task, prepared: Prepared, old: Recording | None) -> bool:
    """Whether the longer of two begins with the other, so that places in the one hold in both."""
    audio = media.files_of(task.library, old.id).get("audio") if old else None
    if not (audio and is_usable(task.library, audio)):
        return False
    paths = prepared.audio, task.library.home.media / audio.name
    part, whole = sorted((levels_of_file(path, lambda _: task.report(1)) for path in paths), key=len)
    return begins_with(whole, part)
