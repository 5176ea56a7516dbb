"""Remove a recording's media from the library."""

import time

from newscomm_server.library import landmarks, media
from newscomm_server.library.database import Library

REASONS = {
    "hand": "you removed it",
    "half": "it was a half-copy of another recording",
    "old": "it was an old bulletin, and was cleared away",
    "heard": "every box had finished with it, and it was cleared away",
    "room": "the library was full; it is prepared again when a box is ready for it",
    "returning": "it is being prepared again",
}
IN_FLIGHT_S = 3600  # A stage stores a file a moment before it records it.


def remove(library: Library, recording_id: str, reason: str) -> None:
    """The row and its aliases stay, so an unchanged original does not bring it back."""
    names = {file.name for file in media.files_of(library, recording_id).values()}
    with library.change():
        library.run("DELETE FROM media WHERE recording_id = ?", recording_id)
        landmarks.unlist(library, recording_id)
        library.run("DELETE FROM sends WHERE recording_id = ?", recording_id)
        library.run("DELETE FROM jobs WHERE subject = ? AND stage != 'take'", recording_id)
        library.run("UPDATE recordings SET removed = ?, summary_s = NULL WHERE id = ?", reason, recording_id)
        orphans = [name for name in names if not library.value("SELECT 1 FROM media WHERE name = ?", name)]
    for name in orphans:
        (library.home.media / name).unlink(missing_ok=True)


def set_returning(library: Library, recording_id: str) -> None:
    library.run("UPDATE recordings SET removed = 'returning' WHERE id = ?", recording_id)


def sweep(library: Library) -> None:
    """Delete stored files that nothing refers to, such as the audio from before a revision."""
    wanted = media.stored_names(library)
    for path in library.home.media.iterdir():
        if path.name not in wanted and path.stat().st_mtime < time.time() - IN_FLIGHT_S:
            path.unlink()
