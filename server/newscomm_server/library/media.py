"""The immutable files that stages make and boxes fetch."""

import time
from collections.abc import Collection, Mapping
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_server.library.integrity import is_intact, seal
from newscomm_shared.files import move_safely, sha256_of
from newscomm_shared.toc import MediaFile

ESSENTIAL = ("audio", "structure")
SUMMARY_AUDIO, SUMMARY_STRUCTURE = SUMMARY_ROLES = ("summary-audio", "summary-structure")
FINGERPRINT = "prints"  # It stays on the server.
ANNOTATIONS = "marks-"  # Begins the role of a file that was made for one set of a box's words.
_NAMES = "SELECT s.name || ': ' || title FROM recordings r JOIN sources s ON s.id = source_id"


def store(library: Library, draft: Path) -> MediaFile:
    """Move a finished file into the store, under its hash."""
    file = MediaFile(sha256_of(draft) + draft.suffix, draft.stat().st_size)
    library.run("REPLACE INTO loose VALUES (?, ?)", file.name, time.time())  # In case it is never attached.
    if not is_intact(path := library.home.media / file.name, file, thorough=True):
        seal(draft)
        move_safely(draft, path)
        (library.home.damaged / file.name).unlink(missing_ok=True)
    return file


def attach(library: Library, recording_id: str, files: Mapping[str, MediaFile]) -> None:
    with library.transaction() if files.keys() == {FINGERPRINT} else library.change():
        for role, file in files.items():
            library.run("REPLACE INTO media VALUES (?, ?, ?, ?)", recording_id, role, file.name, file.size)


def attach_summary(
    library: Library, recording_id: str, audio: MediaFile, structure: MediaFile, duration_s: float
) -> None:
    with library.change():
        attach(library, recording_id, {SUMMARY_AUDIO: audio, SUMMARY_STRUCTURE: structure})
        library.run("UPDATE recordings SET summary_s = ? WHERE id = ?", duration_s, recording_id)


def detach(library: Library, recording_id: str, role: str) -> None:
    with library.change():
        library.run("DELETE FROM media WHERE recording_id = ? AND role = ?", recording_id, role)


def drop_summary(library: Library, recording_id: str) -> None:
    with library.change():
        library.run(
            "DELETE FROM media WHERE recording_id = ? AND role IN (?, ?)", recording_id, *SUMMARY_ROLES
        )
        library.run("UPDATE recordings SET summary_s = NULL WHERE id = ?", recording_id)


def files_of(library: Library, recording_id: str) -> dict[str, MediaFile]:
    rows = library.rows("SELECT role, name, size FROM media WHERE recording_id = ?", recording_id)
    return {role: MediaFile(name, size) for role, name, size in rows}


def stored_bytes(library: Library) -> int:
    return int(library.value("SELECT coalesce(sum(size), 0) FROM media"))


def stored_files(library: Library) -> set[MediaFile]:
    query = "SELECT name, size FROM media UNION SELECT name, size FROM speech WHERE name NOT NULL"
    return {MediaFile(*row) for row in library.run(query)}


def unknown_paths(library: Library) -> list[Path]:
    """Return what lies in the store, though this library never put it there."""
    known = {file.name for file in stored_files(library)} | set(library.column("SELECT name FROM loose"))
    return [path for path in library.home.media.iterdir() if path.name not in known]


def users_of(library: Library, file: MediaFile) -> list[tuple[str, str]]:
    """Return each recording's id, and the role that the file has in it."""
    return library.rows("SELECT recording_id, role FROM media WHERE name = ?", file.name)


def names_of(library: Library, file: MediaFile) -> list[str]:
    query = f"{_NAMES} WHERE r.id IN (SELECT recording_id FROM media WHERE name = ?)"
    return library.column(query, file.name)


def under_repair(library: Library) -> dict[str, str | None]:
    """Return the recordings whose audio or structure is damaged, with why not if it cannot be mended."""
    return dict(library.rows("SELECT subject, reason FROM jobs WHERE stage = 'mend' AND state != 'done'"))


def whole_files(library: Library, recording_id: str) -> dict[str, MediaFile]:
    files = files_of(library, recording_id)
    return {
        role: file
        for role, file in files.items()
        if not role.startswith(("summary-", ANNOTATIONS, FINGERPRINT))
    }


def summary_files(library: Library, recording_id: str) -> dict[str, MediaFile]:
    """Return them by the roles that they have in a TOC, where a summary is a recording like any other."""
    files = files_of(library, recording_id)
    return {role.removeprefix("summary-"): files[role] for role in SUMMARY_ROLES if role in files}


def entry_files(library: Library, recording_id: str, *, summary: bool) -> dict[str, MediaFile]:
    return (summary_files if summary else whole_files)(library, recording_id)


def keep_annotations(library: Library, recording_id: str, roles: Collection[str]) -> None:
    """Forget those that no box has a use for."""
    for role in files_of(library, recording_id):
        if role.startswith(ANNOTATIONS) and role not in roles:
            detach(library, recording_id, role)
