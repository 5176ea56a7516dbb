"""The immutable files that stages make and boxes fetch."""

from collections.abc import Collection, Mapping
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_shared.files import move_safely, sha256_of
from newscomm_shared.structure import Structure
from newscomm_shared.toc import MediaFile

SUMMARY_AUDIO, SUMMARY_STRUCTURE = SUMMARY_ROLES = ("summary-audio", "summary-structure")
PRINTS = "prints"  # The fingerprint, which stays on the server.
MARKS = "marks-"  # Begins the role of a file that was made for one set of a box's words.


def store(library: Library, draft: Path) -> MediaFile:
    """Move a finished file into the store, under its hash."""
    file = MediaFile(sha256_of(draft) + draft.suffix, draft.stat().st_size)
    move_safely(draft, library.home.media / file.name)
    return file


def attach(library: Library, recording_id: str, files: Mapping[str, MediaFile]) -> None:
    with library.change():
        for role, file in files.items():
            library.run("REPLACE INTO media VALUES (?, ?, ?, ?)", recording_id, role, file.name, file.size)


def drop_summary(library: Library, recording_id: str) -> None:
    with library.change():
        library.run(
            "DELETE FROM media WHERE recording_id = ? AND role IN (?, ?)", recording_id, *SUMMARY_ROLES
        )
        library.run("UPDATE recordings SET summary_s = NULL WHERE id = ?", recording_id)


def files_of(library: Library, recording_id: str) -> dict[str, MediaFile]:
    rows = library.rows("SELECT role, name, size FROM media WHERE recording_id = ?", recording_id)
    return {role: MediaFile(name, size) for role, name, size in rows}


def structure_of(library: Library, recording_id: str) -> Structure:
    return Structure.load(library.home.media / files_of(library, recording_id)["structure"].name)


def whole_files(library: Library, recording_id: str) -> dict[str, MediaFile]:
    files = files_of(library, recording_id)
    return {role: file for role, file in files.items() if not role.startswith(("summary-", MARKS, PRINTS))}


def summary_files(library: Library, recording_id: str) -> dict[str, MediaFile]:
    """Return them by the roles that they have in a TOC, where a summary is a recording like any other."""
    files = files_of(library, recording_id)
    return {role.removeprefix("summary-"): files[role] for role in SUMMARY_ROLES if role in files}


def keep_marks(library: Library, recording_id: str, roles: Collection[str]) -> None:
    """Forget the marks that no box has a use for."""
    for role in files_of(library, recording_id):
        if role.startswith(MARKS) and role not in roles:
            library.run("DELETE FROM media WHERE recording_id = ? AND role = ?", recording_id, role)
