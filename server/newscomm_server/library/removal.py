"""Remove a recording's media from the library, and delete the files that have no further use."""

import time

from newscomm_server.library import landmarks, media, stories
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import OF_RECORDING
from newscomm_server.library.recordings import REMOVED
from newscomm_shared.toc import SUMMARY

REASONS = {
    "hand": "you removed it",
    "earlier": "you had removed it when the backup was made",
    "half": "it was a half-copy of another recording",
    "old": "it was an old bulletin, and was cleared away",
    "heard": "every box had finished with it, and it was cleared away",
    "room": "it was cleared to make room; it is prepared again when a box is ready for it",
    "returning": "it is being prepared again",
    "gone": "its audio has left the library, and its file or feed no longer has it",
}
UNWANTED = ("hand", "half")  # Then no box should keep it either.
IN_FLIGHT_S = 300  # A stage stores a file a moment before it records it.


def remove(library: Library, recording_id: str, reason: str) -> None:
    """The row and its aliases stay, so an unchanged original does not bring it back."""
    with library.change():
        files = media.files_of(library, recording_id).values()
        library.run("DELETE FROM media WHERE recording_id = ?", recording_id)
        for file in files:
            library.run("UPDATE loose SET since = 0 WHERE name = ?", file.name)
        landmarks.unlist(library, recording_id)
        if reason in UNWANTED:
            stories.forget(library, recording_id)
        if reason != "returning":
            library.run("DELETE FROM sends WHERE recording_id = ?", recording_id)
        library.run(f"DELETE FROM jobs WHERE {OF_RECORDING}", recording_id)
        library.run("UPDATE recordings SET removed = ?, summary_s = NULL WHERE id = ?", reason, recording_id)
    if not library.db.in_transaction:  # Else it might yet be rolled back.
        sweep(library)


def set_returning(library: Library, recording_id: str) -> None:
    library.run("UPDATE recordings SET removed = 'returning', returned = 1 WHERE id = ?", recording_id)


def treasured(library: Library) -> set[str]:
    """Return the recordings that have a bookmark or a note."""
    return set(
        library.column(
            """SELECT replace(recording_id, ?, '') FROM listenings
            WHERE json_array_length(listening, '$.bookmarks_s')
            UNION SELECT recording_id FROM notes WHERE size""",
            SUMMARY,
        )
    )


def sure_to_return(library: Library) -> set[str]:
    """Return the recordings whose original is there and unchanged, or which a working feed lists."""
    return set(
        library.column(
            """SELECT recording_id FROM files f
            JOIN jobs ON stage = 'take' AND subject = CAST(f.id AS TEXT)
            WHERE present AND state = 'done' AND opening NOT NULL
            UNION SELECT recording_id FROM episodes
            JOIN jobs ON stage = 'poll' AND subject = CAST(feed_id AS TEXT)
            WHERE listed AND address != '' AND reason IS NULL"""
        )
    )


def sweep(library: Library) -> None:
    """Delete the stored files that were let go, such as the audio from before a revision."""
    now, is_due = time.time(), f"abs(since - ?) > {IN_FLIGHT_S}"
    with library.transaction():
        for name in library.column(
            f"""SELECT name FROM loose WHERE {is_due} AND name NOT IN (SELECT name FROM media)
            AND name NOT IN (SELECT name FROM speech WHERE name NOT NULL)""",
            now,
        ):
            for folder in (library.home.media, library.home.damaged):
                (folder / name).unlink(missing_ok=True)
        library.run(f"DELETE FROM loose WHERE {is_due}", now)


def failed_to_return(library: Library) -> list[str]:
    """Return the recordings that are being prepared again, to no avail so far."""
    return library.column(
        f"""SELECT id FROM recordings r WHERE removed = 'returning' AND ({REMOVED} = 'gone' OR id IN (
            SELECT recording_id FROM episodes e
            JOIN jobs ON stage = 'download' AND subject = CAST(e.id AS TEXT) WHERE reason NOT NULL))"""
    )
