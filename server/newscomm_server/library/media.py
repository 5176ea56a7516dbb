"""The immutable files that stages make and boxes fetch."""

from collections.abc import Collection, Mapping
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_shared.files import move_safely, sha256_of
from newscomm_shared.toc import MediaFile

SUMMARY_AUDIO, SUMMARY_STRUCTURE = SUMMARY_ROLES = ("summary-audio", "summary-structure")
FINGERPRINT = "prints"  # It stays on the server.
ANNOTATIONS = "marks-"  # Begins the role of a file that was made for one set of a box's words.


def store(library: Library, draft: Path) -> MediaFile:
    """Move a finished file into the store, under its hash."""
    file = MediaFile(sha256_of(draft) + draft.suffix, draft.stat().st_size)
    move_safely(draft, library.home.media / file.name)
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


def stored_names(library: Library) -> set[str]:
    return set(library.column("SELECT name FROM media UNION SELECT name FROM speech WHERE name NOT NULL"))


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
            library.run("DELETE FROM media WHERE recording_id = ? AND role = ?", recording_id, role)
