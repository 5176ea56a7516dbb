"""The boxes that this server fills."""

import re
from pathlib import Path

from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import INBOX, MEDIA, OUTBOX


def add_box(library: Library, name: str) -> Path:
    """Make a box and its exchange folder, if they are not there yet, and return the folder."""
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise NewsCommError(f"{name!r} cannot name a box; use up to 40 letters, digits, dots, - and _")
    folder = library.home.boxes / name
    for part in (folder / INBOX, folder / OUTBOX / MEDIA):
        part.mkdir(parents=True, exist_ok=True)
    with library.change():
        library.run("INSERT OR IGNORE INTO boxes (name) VALUES (?)", name)
    return folder


def box_names(library: Library) -> list[str]:
    return [row["name"] for row in library.rows("SELECT name FROM boxes ORDER BY name")]
