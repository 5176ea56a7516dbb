"""The boxes that this server fills."""

import re
import shutil
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_server.manager.keys import Keys, authorize
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import INBOX, MEDIA, OUTBOX


def add_box(library: Library, name: str, keys: Keys | None = None) -> Path:
    """Make a box and its exchange folder, if they are not there yet, and return the folder.

    `keys` replace those that it had.
    """
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise NewsCommError(f"{name!r} cannot name a box; use up to 40 letters, digits, dots, - and _")
    if keys:
        authorize(library.home, name, keys)
    folder = library.home.boxes / name
    for part in (folder / INBOX, folder / OUTBOX / MEDIA):
        part.mkdir(parents=True, exist_ok=True)
    with library.change():
        library.run("INSERT OR IGNORE INTO boxes (name) VALUES (?)", name)
    return folder


def remove_box(library: Library, name: str) -> None:
    """Revoke a box's keys, and forget its history and its exchange folder."""
    if name not in (names := box_names(library)):
        raise NewsCommError(f"there is no box {name!r}; the boxes are: {', '.join(names) or 'none'}")
    authorize(library.home, name, None)
    with library.change():
        library.run("DELETE FROM boxes WHERE name = ?", name)
    shutil.rmtree(library.home.boxes / name, ignore_errors=True)


def box_names(library: Library) -> list[str]:
    return [row["name"] for row in library.rows("SELECT name FROM boxes ORDER BY name")]
