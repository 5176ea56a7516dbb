"""Read what a box has sent: its usage and its voice notes. None of it is trusted."""

import os
import stat
import time
from base64 import b64decode
from pathlib import Path
from typing import TypeVar

from newscomm_server.library import boxes, history, jobs, notes
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_shared.document import LARGEST_BYTES, Document
from newscomm_shared.errors import FormatError
from newscomm_shared.files import write_safely
from newscomm_shared.notes import Notes
from newscomm_shared.toc import is_summary, recording_id_of
from newscomm_shared.usage import Usage, merge_listenings

D = TypeVar("D", bound=Document)
LARGEST_STEP = 2**40
MOST_NOTE_BYTES, MOST_NOTES = 2 * 10**9, 10_000  # Of one box. A stolen one must not fill the disk.


def read_usage(library: Library, box: str, path: Path) -> None:
    usage, written = _read_untrusted(Usage, path), path.lstat().st_mtime
    # Counts only rise, so one wild number would leave the box, and its replacement, no room to count on.
    counts = [usage.generation, *(one.counter for one in usage.recordings.values())]
    if max(counts) > history.highest_counter(library, box) + LARGEST_STEP:
        raise FormatError(f"{path} counts further than a box could")
    with library.transaction():
        known = history.listenings(library, box, usage.recordings)
        for entry_id, listening in merge_listenings(known, usage.recordings).items():
            if listening != known.get(entry_id):
                history.save_listening(library, box, entry_id, listening)
        boxes.save_sync(library, box, usage, min(written, time.time()))


def read_notes(library: Library, box: str, path: Path) -> None:
    library.home.notes.mkdir(exist_ok=True)
    for note in _read_untrusted(Notes, path).notes:
        if notes.acknowledge(library, box, note.id):
            continue
        count, size = notes.count_and_bytes(library, box)
        if count >= MOST_NOTES or size > MOST_NOTE_BYTES:
            raise FormatError("it has too many notes here; delete some, and it will send the rest")
        try:
            write_safely(notes.audio_of(library, note.id), content := b64decode(note.flac))
        except ValueError as error:
            raise FormatError(f"{path} holds a damaged note: {error}") from None
        position_s = 0 if is_summary(note.recording) else max(note.position_s, 0)
        with library.transaction():
            notes.add_note(library, note.id, box, recording_id_of(note.recording), position_s, len(content))
            if library.home.settings.whisper:
                jobs.enqueue(library, Stage.TRANSCRIBE_NOTE, note.id, Priority.BOX_WORDS, rank=-1)


def _read_untrusted(shape: type[D], path: Path) -> D:
    """A stolen box can leave a link or a pipe in its inbox."""
    with open(
        path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
    ) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise FormatError(f"{path} is not a plain file")
        return shape.from_bytes(file.read(LARGEST_BYTES + 1), origin=path)
