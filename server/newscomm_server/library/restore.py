"""Make a home from a backup, whatever state it is in. What is replaced is set aside, never deleted."""

import shutil
from itertools import count
from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.library import backup, notes
from newscomm_server.library.database import Library
from newscomm_server.library.media import stored_files
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import move_safely, sole_use


def restore(home: Home, folder: Path) -> Path | None:
    """Return the folder that has the database and settings from before. If it is cut off, run it again."""
    copy = Home(folder)
    if not (copy.database.is_file() and (folder / backup.LABEL).exists()):
        raise NewsCommError(f"{folder} is not a backup; name the folder that `newscomm server backup` made")
    if folder.resolve() == home.root.resolve():
        raise NewsCommError(f"{folder} is both the backup and the home; give the home with --home")
    _ = copy.settings  # A bad setting is reported before anything changes.
    home.make_folders()
    with sole_use(home.root, busy=f"a server is running in {home.root}; stop it first"):
        staged = Home(home.drafts / "restore")
        shutil.rmtree(staged.root, ignore_errors=True)
        staged.make_folders()
        # A copy is opened, since a backup may be read-only, and SQLite writes beside what it opens.
        for path in (copy.database, copy.journals[0]):
            if path.exists():
                shutil.copyfile(path, staged.root / path.name)
        draft = staged.root / "snapshot.db"
        if fault := backup.snapshot(staged.database, draft):
            raise NewsCommError(f"{copy.database} is damaged ({fault}); {home.root} is left as it was")
        with Library(staged) as library:  # It refuses a backup from a later version.
            backup.copy_media(stored_files(library), copy, home, thorough=True)
        notes.copy_notes(copy, home)
        set_aside = _set_aside(home)
        backup.copy_settings(copy, home)
        if copy.authorized_keys.exists() and not home.authorized_keys.exists():
            shutil.copy(copy.authorized_keys, home.authorized_keys)  # The home's own has later revocations.
        move_safely(draft, home.database)
        shutil.rmtree(staged.root)
        with Library(home) as library, library.change():
            backup.remember(library, folder)
            library.run("UPDATE boxes SET card = ''")
    return set_aside


def _set_aside(home: Home) -> Path | None:
    """The journals go first: beside another database, they would corrupt it."""
    if not (old := [path for path in (*home.journals, home.database) if path.exists()]):
        return None
    folder = next(path for n in count(1) if not (path := home.root / f"before-restore-{n}").exists())
    folder.mkdir(mode=0o700)
    for path in old:
        path.rename(folder / path.name)
    if home.settings_file.exists():
        shutil.copy(home.settings_file, folder)
    return folder
