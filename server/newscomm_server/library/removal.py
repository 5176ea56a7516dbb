"""Take a recording's media out of the library, and bring them back from the original."""

import time

from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.repeats.passages import unlist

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
        unlist(library, recording_id)
        library.run("DELETE FROM sends WHERE recording_id = ?", recording_id)
        library.run("DELETE FROM jobs WHERE subject = ? AND stage != 'take'", recording_id)
        library.run("UPDATE recordings SET removed = ?, summary_s = NULL WHERE id = ?", reason, recording_id)
        orphans = [name for name in names if not library.row("SELECT 1 FROM media WHERE name = ?", name)]
    for name in orphans:
        (library.home.media / name).unlink(missing_ok=True)


def bring_back(library: Library, recording_id: str) -> bool:
    """Queue a removed recording to be prepared again. Returns whether there is an original to do it from."""
    from newscomm_server.feeds.subscriptions import fetch_again
    from newscomm_server.intake.notice import take_again

    with library.transaction():
        if queued := take_again(library, recording_id) or fetch_again(library, recording_id):
            library.run("UPDATE recordings SET removed = 'returning' WHERE id = ?", recording_id)
    return queued


def stored_names(library: Library) -> set[str]:
    return {
        row[0]
        for row in library.run("SELECT name FROM media UNION SELECT name FROM speech WHERE name NOT NULL")
    }


def sweep(library: Library) -> None:
    """Delete stored files that nothing refers to, such as the audio from before a revision."""
    wanted = stored_names(library)
    for path in library.home.media.iterdir():
        if path.name not in wanted and path.stat().st_mtime < time.time() - IN_FLIGHT_S:
            path.unlink()
