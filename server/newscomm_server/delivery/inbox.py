"""Read what a box has sent: its usage and its voice notes. None of it is trusted."""

import logging
import os
import stat
import time
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

from newscomm_server.delivery import mending
from newscomm_server.delivery.outbox import published_toc
from newscomm_server.folders.layout import stamp_of
from newscomm_server.library import boxes, history, notes
from newscomm_server.library.database import Library
from newscomm_shared import links
from newscomm_shared.document import LARGEST_BYTES, Document
from newscomm_shared.errors import FormatError
from newscomm_shared.files import write_safely
from newscomm_shared.notes import Notes
from newscomm_shared.toc import INBOX, NOTES_FILE, USAGE_FILE
from newscomm_shared.usage import Usage

log = logging.getLogger(__name__)
Stamps = dict[str, str]  # By file name.
LARGEST_STEP = 2**40
MOST_NOTE_BYTES, MOST_NOTES = 2 * 10**9, 10_000  # Of one box. A stolen one must not fill the disk.
MOST_SUSPECTS = 20  # Nor keep the server hashing.


def stamps(library: Library, box: str) -> Stamps:
    found = {}
    for name in (USAGE_FILE, NOTES_FILE):
        with suppress(FileNotFoundError):
            found[name] = stamp_of((library.home.boxes / box / INBOX / name).lstat())
    return found


def read(library: Library, box: str, since: Stamps | None = None) -> None:
    """Reading a file again changes nothing. A bad one is named as the box's problem."""
    readers = {USAGE_FILE: (_read_usage, "usage was"), NOTES_FILE: (_read_notes, "notes were")}
    for name, stamp in stamps(library, box).items():
        if stamp != (since or {}).get(name):
            reader, what = readers[name]
            try:
                reader(library, box, library.home.boxes / box / INBOX / name)
            except FormatError as error:
                log.warning("Box %s: %s", box, problem := f"its {what} ignored: {error}")
                boxes.set_problem(library, box, problem)


def _read_usage(library: Library, box: str, path: Path) -> None:
    usage, written = _read_untrusted(Usage, path)
    # Counts only rise, so one wild number would leave the box, and its replacement, no room to count on.
    counts = [usage.generation, *(one.counter for one in usage.recordings.values())]
    if max(counts) > history.highest_counter(library, box) + LARGEST_STEP:
        raise FormatError(f"{path} counts further than a box could")
    with library.transaction():
        if boxes.box_by_name(library, box):  # It may have been removed this moment.
            history.merge_in(library, box, usage.recordings, obeys=bool(usage.card))
            boxes.save_sync(library, box, usage, min(written, time.time()))
    if (suspects := usage.arrived_damaged[:MOST_SUSPECTS]) and (toc := published_toc(library, box)):
        stored = toc.files - {one.files.get(links.ROLE) for one in toc.entries}  # Each plan checks those.
        for file in (file for file in stored if file.name in suspects):
            mending.is_usable(library, file, thorough=True)


def _read_notes(library: Library, box: str, path: Path) -> None:
    library.home.notes.mkdir(exist_ok=True)
    sent, _ = _read_untrusted(Notes, path)
    notes.withdraw(library, box, sent.deleted)  # First, since it makes room.
    for note in sent.notes:
        if notes.acknowledge(library, box, note.id, note.list_id):
            continue
        count, size = notes.count_and_bytes(library, box)
        if count >= MOST_NOTES or size > MOST_NOTE_BYTES:
            raise FormatError("it has too many notes here; delete some, and it will send the rest")
        try:
            write_safely(notes.audio_of(library, note.id), b64decode(note.flac))
        except ValueError as error:
            raise FormatError(f"{path} holds a damaged note: {error}") from None
        notes.add_note(library, note.id, box, note.recording, note.position_s, note.list_id)


def _read_untrusted[D: Document](shape: type[D], path: Path) -> tuple[D, float]:
    """Return it, and when it was written. A stolen box can leave a link or a pipe in its inbox."""
    try:
        with open(
            path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
        ) as file:
            if not stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
                raise FormatError(f"{path} is not a plain file")
            return shape.from_bytes(file.read(LARGEST_BYTES + 1), origin=path), status.st_mtime
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from None
