"""The named lists that notes go in. Every box has the same lists."""

import secrets
import time
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_shared.notes import first_list_id


class NoteList(NamedTuple):
    id: str
    name: str
    size: int  # In notes.


def all_lists(library: Library) -> list[NoteList]:
    return library.records(
        NoteList,
        """SELECT l.id, name, count(n.id) FROM note_lists l LEFT JOIN notes n ON list_id = l.id AND size
        WHERE name NOT NULL GROUP BY l.id ORDER BY casefold(name)""",
    )


def add_list(library: Library, name: str) -> None:
    with library.change():
        list_id = first_list_id(name)
        if library.value("SELECT name FROM note_lists WHERE id = ?", list_id):  # A renamed list has it.
            list_id = first_list_id(secrets.token_hex())
        library.run("REPLACE INTO note_lists VALUES (?, ?)", list_id, name)


def rename_list(library: Library, list_id: str, name: str) -> None:
    with library.change():
        library.run("UPDATE note_lists SET name = ? WHERE id = ?", name, list_id)


def remove_list(library: Library, list_id: str) -> None:
    """Its notes stay, in no list."""
    with library.change():
        library.run("UPDATE note_lists SET name = NULL WHERE id = ?", list_id)
        library.run("UPDATE notes SET list_id = '', sent = ? WHERE list_id = ?", time.time(), list_id)


def unless_removed(library: Library, list_id: str | None) -> str | None:
    return "" if library.value("SELECT 1 FROM note_lists WHERE id = ? AND name IS NULL", list_id) else list_id
