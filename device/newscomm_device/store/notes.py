"""The voice notes on this box. The player adds and deletes them, and sync clears away what is settled.

A file is named NUMBER-ID-LIST.flac, so listing the notes opens none. Its content never changes, and deleting
only changes its suffix, so player and sync need no lock. numpy and soundfile are imported late, because they
cost a Pi Zero seconds and most syncs need neither.
"""

import io
import json
import os
import secrets
import time
from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from newscomm_device.home import Home
from newscomm_device.player.held_note import HeldNote
from newscomm_device.store.shelf import load_shelf
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.files import flush, write_safely
from newscomm_shared.notes import MOST_DELETIONS, Filing, Note, Notes, id_of
from newscomm_shared.toc import AUDIO_RATE, Toc

if TYPE_CHECKING:
    import numpy as np

KEPT_FOR_PLAYING = 10  # Of those in no list.
PEAK = 0.7
UNDO_S = 120  # A deleted note's sound stays at least this long.
LIVE, DELETED = ".flac", ".deleted"
RESTORED = ".restored"  # An empty file beside a note whose deletion the server may have been told of.


class _File(NamedTuple):
    path: str
    id: str
    list_id: str  # As it was recorded. The server may have moved it since.

    def list_in(self, filing: Filing) -> str:
        return filing.places.get(self.id, self.list_id)


def save_note(
    home: Home, samples: "np.ndarray", rate: int, recording: str, position_s: float, list_name: str = ""
) -> None:
    """The place is a tag inside the file, so that a power cut cannot part the two."""
    import numpy as np
    import soundfile

    list_id = load_shelf(home).filing.list_id(list_name) if list_name else ""
    tag = {"recording": recording, "position_s": round(position_s, 3), "list_id": list_id}
    frames = np.arange(len(samples) * AUDIO_RATE // rate)
    sound = np.interp(frames * (rate / AUDIO_RATE), np.arange(len(samples)), samples)
    content = io.BytesIO()
    with soundfile.SoundFile(content, "w", AUDIO_RATE, 1, format="FLAC") as file:
        file.comment = json.dumps(tag | {"salt": secrets.token_hex(8)})  # No two notes share an id.
        file.write(sound * (PEAK / max(np.abs(sound).max(), 1)))
    home.notes.mkdir(exist_ok=True)
    flush(home.root)
    number = max((int(name[:8]) for name in _names(home)), default=0) + 1
    note_id = id_of(b64encode(content.getvalue()).decode())
    write_safely(home.notes / f"{number:08}-{note_id}-{list_id}{LIVE}", content.getvalue())


def notes_on_box(home: Home, shelf: Toc) -> tuple[HeldNote, ...]:
    """Newest first. A note whose list the shelf does not name is in none."""
    names = {shelf.filing.list_id(name): name for name in shelf.note_lists}
    files = reversed(list(_files(home, LIVE)))
    return tuple(HeldNote(file.path, names.get(file.list_in(shelf.filing), "")) for file in files)


def delete_note(home: Home, path: str) -> None:
    """The next sync tells the server."""
    live = Path(path)
    if not live.with_suffix(DELETED).exists():
        os.utime(live, (now := time.monotonic(), now))  # The time of day jumps when the network comes.
        live.rename(live.with_suffix(DELETED))
    flush(home.notes)


def restore_note(home: Home, path: str) -> None:
    """Undo `delete_note`, even if a sync has told the server meanwhile."""
    live = Path(path)
    if not live.exists():
        live.with_suffix(RESTORED).touch()
        live.with_suffix(DELETED).rename(live)
    flush(home.notes)


def unsent(home: Home, held: Collection[str]) -> Notes:
    """Return the deletions, and the oldest notes that the server lacks, as many as fit in one file."""
    deleted = tuple(file.id for file in _files(home, DELETED))[:MOST_DELETIONS]
    notes, size = [], len(Notes(deleted=deleted).to_bytes())
    for file in _files(home, LIVE):
        if not _is_held(file, held) and (note := _read(file)):
            size += len(note.flac) + 1000
            if size > LARGEST_BYTES:
                break
            notes.append(note)
    return Notes(tuple(notes), deleted)


def mark_sent(home: Home, sent: Notes) -> None:
    ids = {note.id for note in sent.notes}
    for file in _files(home, LIVE):
        if file.id in ids:
            Path(file.path).with_suffix(RESTORED).unlink(missing_ok=True)


def forget(home: Home, held: Collection[str], filing: Filing | None = None) -> None:
    """Clear away what the server has deleted, and the older notes in no list that it holds."""
    filing = filing or Filing()
    live = list(_files(home, LIVE))
    loose = [file for file in live if not file.list_in(filing) and file.id not in filing.deleted]
    settled = [
        *(file for file in live if file.id in filing.deleted),
        *(file for file in loose[:-KEPT_FOR_PLAYING] if _is_held(file, held)),
        *(file for file in _files(home, DELETED) if file.id in filing.withdrawn and not _may_undo(file)),
    ]
    for file in settled:
        Path(file.path).with_suffix(RESTORED).unlink(missing_ok=True)
        Path(file.path).unlink(missing_ok=True)


def _names(home: Home) -> list[str]:
    """Oldest first."""
    try:
        names = os.listdir(home.notes)  # noqa: PTH208 - A Path for each would take ten times as long.
    except OSError:
        return []
    return sorted(name for name in names if len(name) > 8 and name[:8].isdecimal())


def _files(home: Home, suffix: str) -> Iterator[_File]:
    folder = str(home.notes.absolute())
    for name in _names(home):
        if name.endswith(suffix):
            path = f"{folder}/{name}"
            match name.removesuffix(suffix).split("-"):
                case [_, note_id, list_id]:
                    yield _File(path, note_id, list_id)
                case [_]:  # An earlier release gave it only its number.
                    with suppress(OSError):
                        yield _File(path, _id_by_content(path), "")


@cache
def _id_by_content(path: str) -> str:
    return id_of(b64encode(Path(path).read_bytes()).decode())


def _read(file: _File) -> Note | None:
    """A damaged note stays on the card, where a person may still rescue it."""
    import soundfile

    try:
        content = Path(file.path).read_bytes()
        with soundfile.SoundFile(io.BytesIO(content)) as sound:
            tag = json.loads(sound.comment)
        note = Note(
            flac=b64encode(content).decode(),
            recording=tag["recording"],
            position_s=tag["position_s"],
            list_id=file.list_id,
        )
    except (OSError, soundfile.SoundFileError, ValueError, KeyError):
        return None
    return note if note.id == file.id else None


def _is_held(file: _File, held: Collection[str]) -> bool:
    return file.id in held and not Path(file.path).with_suffix(RESTORED).exists()


def _may_undo(file: _File) -> bool:
    try:
        return abs(time.monotonic() - Path(file.path).stat().st_mtime) < UNDO_S
    except FileNotFoundError:
        return True  # It has been undone this moment.
