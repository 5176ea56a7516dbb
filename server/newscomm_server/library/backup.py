"""Copy the library, while the server runs, into a folder that is itself a server's home."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from newscomm_server.home import Home
from newscomm_server.library import notes
from newscomm_server.library.database import Library, explained, fault_in
from newscomm_server.library.integrity import copy_if_intact, is_intact
from newscomm_server.library.media import stored_files
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import copy_safely, flush, move_safely, sole_use, write_safely
from newscomm_shared.toc import MediaFile

LABEL = "BACKUP"


class Copied(NamedTuple):
    files: int
    left_out: set[MediaFile]  # Damaged or missing.


def back_up(library: Library, folder: Path) -> Copied:
    """The last backup stays whole until this one is, and nothing damaged replaces a good copy."""
    home, copy = library.home, Home(folder)
    in_the_way = folder.exists() and any(folder.iterdir()) and not (folder / LABEL).exists()
    if in_the_way or folder.resolve().is_relative_to(home.root.resolve()):
        raise NewsCommError(f"{folder} cannot take a backup; name a new or empty folder outside {home.root}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # The database holds private feeds' addresses.
    if not (folder / LABEL).exists():
        write_safely(folder / LABEL, f"{library.id}\n".encode())
    if (folder / LABEL).read_text().strip() != library.id:
        raise NewsCommError(f"{folder} is the backup of another library; name a new folder")
    copy.make_folders()
    with sole_use(folder, busy=f"a server or another backup is running in {folder}"):
        draft = folder / ".library.new"
        with library.transaction():
            if fault := snapshot(home.database, draft):
                raise NewsCommError(
                    f"{home.database} is damaged ({fault}), so {folder} is left as it was; "
                    "run `newscomm server check`"
                )
            files = stored_files(library)
        copied = copy_media(files, home, copy)
        notes.copy_notes(home, copy)
        for name in notes.deleted_files(library):
            (copy.notes / name).unlink(missing_ok=True)
        copy_settings(home, copy)
        if home.authorized_keys.exists():
            copy_safely(home.authorized_keys, copy.authorized_keys)
        for journal in copy.journals:
            journal.write_bytes(b"")  # Copied over a crashed home, these blank out its stale ones.
        move_safely(draft, copy.database)
        names = {file.name for file in files}
        for path in copy.media.iterdir():
            if path.name not in names:
                path.unlink()
    remember(library, folder)
    return copied


def snapshot(database: Path, draft: Path) -> str | None:
    """Copy a database as it stands. If it is damaged, return how, and leave no copy."""
    for path in (draft, *Home.journals_of(draft)):
        path.unlink(missing_ok=True)
    draft.touch(0o600)
    with (
        explained(draft),
        closing(sqlite3.connect(database)) as live,
        closing(sqlite3.connect(draft)) as copy,
    ):
        fault = fault_in(live)
        if not fault:
            live.backup(copy)
    if fault:
        draft.unlink()
    return fault


def copy_media(files: set[MediaFile], source: Home, target: Home) -> Copied:
    lacking = {file for file in files if not is_intact(target.media / file.name, file, thorough=True)}
    left_out = {file for file in lacking if not copy_if_intact(file, source.media, target.media)}
    flush(target.media)
    return Copied(len(lacking) - len(left_out), left_out)


def copy_settings(source: Home, target: Home) -> None:
    """The console's password goes too, if it lies anywhere in the home."""
    password = Path(os.path.normpath(source.root / (source.settings.console.password_file or "")))
    for path in (source.settings_file, password):
        if path.is_file() and path.is_relative_to(source.root):
            (copy := target.root / path.relative_to(source.root)).parent.mkdir(parents=True, exist_ok=True)
            copy_safely(path, copy)


def remember(library: Library, folder: Path) -> None:
    library.run("UPDATE library SET backup = ?", bytes(folder))


def latest_backup(library: Library) -> Home | None:
    folder = library.value("SELECT backup FROM library")
    return Home(Path(os.fsdecode(folder))) if folder else None
