"""Give lists of notes names that a driver can say, and tell each box of the lists and its notes."""

import re
import unicodedata
from dataclasses import replace

from newscomm_server.delivery.announce import pronunciations
from newscomm_server.library import note_lists, notes
from newscomm_server.library.database import Library
from newscomm_server.library.note_lists import NoteList
from newscomm_server.library.speech import spoken
from newscomm_server.titles import folded, plain_text
from newscomm_shared.errors import NewsCommError
from newscomm_shared.notes import Filing, first_list_id
from newscomm_shared.prompts import list_prompt
from newscomm_shared.toc import Toc

MOST_LISTS, LONGEST_NAME = 20, 30  # Each name makes the others harder to tell apart, and is said aloud.
_TAKEN = ("note", "notes", "list", "my", "the")  # The commands are made of these.
_PUNCTUATION = " '’-&."  # noqa: RUF001


def with_lists(library: Library, box: str, toc: Toc) -> Toc:
    ids = {one.name: one.id for one in note_lists.all_lists(library)}
    prompts = {list_prompt(name): file for name in ids if (file := spoken(library, f"{name.rstrip('.')}."))}
    return replace(
        toc,
        note_lists=tuple(ids),
        pronunciations=toc.pronunciations | pronunciations(library, ids),
        prompts=toc.prompts | prompts,
        filing=Filing(
            list_ids={name: list_id for name, list_id in ids.items() if list_id != first_list_id(name)},
            places=notes.places(library, box),
            deleted=notes.deleted_here(library, box),
            withdrawn=notes.withdrawals(library, box),
        ),
    )


def add_list(library: Library, typed: str) -> str:
    """Return the name that it got."""
    name = _sayable(library, typed)
    with library.transaction():
        _refuse_double(library, name, others := note_lists.all_lists(library))
        if len(others) >= MOST_LISTS:
            raise NewsCommError(f"there are {MOST_LISTS} lists, which is the limit; remove one first")
        note_lists.add_list(library, name)
    return name


def rename_list(library: Library, old: NoteList, typed: str) -> str:
    """Return the name that it got."""
    name = _sayable(library, typed)
    with library.transaction():
        _refuse_double(library, name, [one for one in note_lists.all_lists(library) if one.id != old.id])
        note_lists.rename_list(library, old.id, name)
    return name


def list_named(library: Library, typed: str) -> NoteList:
    lists = note_lists.all_lists(library)
    for fold in (str.casefold, folded):
        for one in lists:
            if fold(one.name) == fold(_bare(typed)):
                return one
    known = ", ".join(one.name for one in lists) or "none"
    raise NewsCommError(f"there is no list {typed!r:.60}; the lists are: {known}")


def _bare(typed: str) -> str:
    """The driver says "my" and "list" around the name."""
    return re.sub(r"(?i)^(my )+|( list)+$", "", plain_text(typed))


def _sayable(library: Library, typed: str) -> str:
    name = _bare(typed)
    if len(name) > LONGEST_NAME:
        raise NewsCommError(f"that name is too long to say; use up to {LONGEST_NAME} characters")
    for char in name:
        is_latin = char.isalpha() and unicodedata.name(char, "").startswith("LATIN")
        if not (is_latin or char in "0123456789" + _PUNCTUATION):
            raise NewsCommError(f"a box cannot hear {char!r} in a name; use Latin letters, digits and spaces")
    if not any(map(str.isalnum, name)):
        raise NewsCommError("a list needs a name that can be said, such as: shopping")
    if name.casefold() in _TAKEN:
        raise NewsCommError(f"{name!r} is a word of the commands themselves; choose another name")
    if not pronunciations(library, [name]):
        raise NewsCommError(f"no way to say {name!r} was found; spell it as it sounds")
    return name


def _refuse_double(library: Library, name: str, others: list[NoteList]) -> None:
    ways = pronunciations(library, [name, *(one.name for one in others)])
    for other in others:
        if other.name.casefold() == name.casefold():
            raise NewsCommError(f"there is already a list called {other.name!r}")
        if set(ways[name]) & set(ways.get(other.name, ())):
            raise NewsCommError(f"{name!r} sounds the same as the list {other.name!r}; choose another name")
