"""The voice notes on this box. The player adds them, and sync removes them once the server holds them."""

import io
import json
from base64 import b64encode
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import soundfile

from newscomm_device.home import Home
from newscomm_shared.document import LARGEST_BYTES
from newscomm_shared.files import flush, write_safely
from newscomm_shared.notes import Note, Notes
from newscomm_shared.toc import AUDIO_RATE

KEPT_FOR_PLAYING = 10
PEAK = 0.7


def save_note(home: Home, samples: np.ndarray, rate: int, recording: str, position_s: float) -> None:
    """The place is a tag inside the file, so that a power cut cannot part the two."""
    frames = np.arange(len(samples) * AUDIO_RATE // rate)
    sound = np.interp(frames * (rate / AUDIO_RATE), np.arange(len(samples)), samples)
    content = io.BytesIO()
    with soundfile.SoundFile(content, "w", AUDIO_RATE, 1, format="FLAC") as file:
        file.comment = json.dumps({"recording": recording, "position_s": round(position_s, 3)})
        file.write(sound * (PEAK / max(np.abs(sound).max(), 1)))
    home.notes.mkdir(exist_ok=True)
    flush(home.root)
    number = max((int(path.stem) for path in home.note_files()), default=0) + 1
    write_safely(home.notes / f"{number:08}.flac", content.getvalue())


def _readable(home: Home) -> Iterator[tuple[Path, Note]]:
    for path in home.note_files():
        try:
            with soundfile.SoundFile(path) as file:
                place = json.loads(file.comment)
            yield path, Note(flac=b64encode(path.read_bytes()).decode(), **place)
        except (soundfile.SoundFileError, ValueError):
            continue  # It stays on the card, where a person may still rescue it.


def unsent(home: Home, held: Collection[str]) -> Notes:
    """Return the oldest notes that the server lacks, as many as fit in one file."""
    notes, size = [], 0
    for _, note in _readable(home):
        if note.id not in held:
            size += len(note.flac) + 1000
            if size > LARGEST_BYTES:
                break
            notes.append(note)
    return Notes(tuple(notes))


def forget(home: Home, held: Collection[str]) -> None:
    latest = home.note_files()[-KEPT_FOR_PLAYING:]
    for path, note in _readable(home):
        if note.id in held and path not in latest:
            path.unlink()
