"""Make a home from a backup, whatever state it is in. What is replaced is set aside, never deleted."""

import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

from newscomm_server.home import Home
from newscomm_server.library import backup, notes
from newscomm_server.library.database import Library
from newscomm_server.library.media import stored_files
from newscomm_server.library.salvage import library_id, salvage
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import copy_safely, move_safely, sole_use


class Restored(NamedTuple):
    set_aside: Path | None  # The folder that has the database and settings from before.
    salvaged: int  # Recordings newer than the backup.


def restore(home: Home, folder: Path) -> Restored:
    """If it is cut off, it can be run again."""
    copy = Home(folder)
    if not (copy.database.is_file() and (folder / backup.LABEL).exists()):
        raise NewsCommError(f"{folder} is not a backup; name the folder that `newscomm server backup` made")
    if folder.resolve() == home.root.resolve():
        raise NewsCommError(f"{folder} is both the backup and the home; give the home with --home")
    _ = copy.settings  # A bad setting is reported before anything changes.
    home.make_folders()
    with sole_use(home.root, busy=f"a server is running in {home.root}; stop it first"):
        draft, ours = _stage(home, copy)
        aside = _set_aside(home)
        theirs = library_id(aside.database) if aside else None
        backup.copy_settings(copy, home)
        # This library's own file has the later revocations.
        if theirs not in (None, ours) or not home.authorized_keys.exists():
            home.authorized_keys.unlink(missing_ok=True)
            if copy.authorized_keys.exists():
                copy_safely(copy.authorized_keys, home.authorized_keys)
        move_safely(draft, home.database)
        shutil.rmtree(draft.parent)
        home.create()
        with Library(home) as library, library.change():
            backup.remember(library, folder)
            library.run("UPDATE boxes SET card = NULL WHERE card != ''")
            # It may have been sent again since, and a box may have the last copy.
            library.run("UPDATE recordings SET removed = 'earlier' WHERE removed = 'hand'")
            salvaged = salvage(library, aside.database) if aside and theirs == ours else 0
    return Restored(aside.root if aside else None, salvaged)


def _stage(home: Home, copy: Home) -> tuple[Path, str]:
    """Do all that replaces nothing, and return a checked draft of the database, and its library's id."""
    staged = Home(home.drafts / "restore")
    shutil.rmtree(staged.root, ignore_errors=True)
    staged.make_folders()
    # A copy is opened, since a backup may be read-only, and SQLite writes beside what it opens.
    for path in (copy.database, copy.journals[0]):
        if path.exists():
            copy_safely(path, staged.root / path.name)
            (staged.root / path.name).chmod(0o600)
    draft = staged.root / "snapshot.db"
    if fault := backup.snapshot(staged.database, draft):
        raise NewsCommError(f"{copy.database} is damaged ({fault}); {home.root} is left as it was")
    with Library(staged) as library:  # It refuses a backup from a later version.
        backup.copy_media(stored_files(library), copy, home)
        notes.copy_notes(copy, home)
        return draft, library.id


def _set_aside(home: Home) -> Home | None:
    """The journals go first: beside another database, they would corrupt it."""
    database = [path for path in (*home.journals, home.database) if path.exists()]
    settings = [path for path in (home.settings_file, home.authorized_keys) if path.exists()]
    if not (database or settings):
        return None
    folder = next(path for n in count(1) if not (path := home.root / f"before-restore-{n}").exists())
    folder.mkdir(mode=0o700)
    for path in settings:
        copy_safely(path, folder / path.name)
    for path in database:
        path.rename(folder / path.name)
    return Home(folder)
