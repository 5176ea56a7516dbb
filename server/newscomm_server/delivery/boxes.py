"""Add and remove boxes, with their exchange folders and ssh keys."""

import re
import shutil
from pathlib import Path

from newscomm_server.delivery.ssh_keys import SshKeys, authorize
from newscomm_server.library.boxes import box_names, delete_box, ensure_box
from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import sole_use


def add_box(library: Library, name: str, ssh_keys: SshKeys | None = None) -> Path:
    """Make a box and its exchange folder, if they are not there yet, and return the folder.

    `ssh_keys` replace those that it had.
    """
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise NewsCommError(f"{name!r} cannot name a box; use up to 40 letters, digits, dots, - and _")
    if ssh_keys:
        authorize(library.home, name, ssh_keys)
    folder = library.home.make_exchange(name)
    ensure_box(library, name)
    return folder


def remove_box(library: Library, name: str) -> None:
    """Revoke a box's keys, and forget its history and its exchange folder."""
    strays = {folder.name for folder in library.home.boxes.glob("*/")}  # As after a restore.
    if name not in (names := box_names(library)) and name not in strays:
        raise NewsCommError(f"there is no box {name!r}; the boxes are: {', '.join(names) or 'none'}")
    authorize(library.home, name, None)
    with sole_use(library.home.boxes):  # Not while it is being laid out.
        delete_box(library, name)
        shutil.rmtree(library.home.boxes / name, ignore_errors=True)
