"""Copy the library, while the server runs, into a folder that is itself a server's home."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.library.media import stored_names
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import move_safely, sole_use

LABEL = "BACKUP"


def back_up(library: Library, folder: Path) -> int:
    """Return the count of media files copied. The last backup stays whole until this one is."""
    home, copy = library.home, Home(folder)
    in_the_way = folder.exists() and any(folder.iterdir()) and not (folder / LABEL).exists()
    if in_the_way or folder.resolve().is_relative_to(home.root.resolve()):
        raise NewsCommError(f"{folder} cannot take a backup; name a new or empty folder outside {home.root}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # The database holds private feeds' addresses.
    ours = library.id
    if (folder / LABEL).exists() and (folder / LABEL).read_text().strip() != ours:
        raise NewsCommError(f"{folder} is the backup of another library; name a new folder")
    (folder / LABEL).write_text(f"{ours}\n")
    copy.create()
    with sole_use(folder, busy=f"a server is running in {folder}"):
        draft = folder / ".library.new"
        with closing(sqlite3.connect(draft)) as snapshot, library.transaction():
            draft.chmod(0o600)
            names = stored_names(library)
            with Library(home) as reader:  # A connection cannot be copied while it holds the write lock.
                reader.db.backup(snapshot)
        missing = names - {path.name for path in copy.media.iterdir()}
        for name in missing:
            shutil.copyfile(home.media / name, folder / ".media.new")
            move_safely(folder / ".media.new", copy.media / name)
        if home.notes.exists():
            shutil.copytree(home.notes, copy.notes, dirs_exist_ok=True)
        for stale in folder.glob(f"{copy.database.name}-*"):
            stale.unlink()
        move_safely(draft, copy.database)
        password = home.root / (home.settings.console.password_file or "")
        for path in (home.settings_file, home.authorized_keys, password):
            if path.is_file() and path.parent == home.root:
                shutil.copy(path, folder)
        for path in copy.media.iterdir():
            if path.name not in names:
                path.unlink()
    return len(missing)
