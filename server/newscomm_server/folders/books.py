"""Tell a book from its author, its series and its discs, by names and tags alone."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from newscomm_server.folders.numbering import DISC, is_only_a_part, split_mark, storable
from newscomm_server.titles import name_to_words, plain_text, title_for

_WRAPPERS = ("audio", "mp3", "mp3s", "m4a", "m4b", "flac", "chapters", "tracks")


class Part(NamedTuple):
    path: Path
    within: tuple[str, ...]  # Its folders inside the book's.
    title: str  # As tagged.
    album: str


@lru_cache(maxsize=20_000)
def split_folders(folders: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Part a file's folders into those that lead to its book, and those inside it."""
    depth = len(folders)
    while depth > 1 and (is_only_a_part(folders[depth - 1]) or folders[depth - 1].lower() in _WRAPPERS):
        depth -= 1
    if not depth:
        return (), ()
    *above, name = folders[:depth]
    title, mark = split_mark(name)
    if not (title and mark and (above or re.match(DISC, mark, re.IGNORECASE))):
        return folders[:depth], folders[depth:]
    # `Emma CD1` is a disc of Emma, which may have no folder of its own.
    is_inside = above and _has(above[-1], title)
    return (*above, *([] if is_inside else [title])), (mark, *folders[depth:])


def own_titles(folder: str, parts: Sequence[Part], *, has_books: bool) -> list[str]:
    """Return the title of each file that is a book of its own in an author's folder, and "" for a part."""
    stems = [title_for(Path(storable(one.path.name)), "") for one in parts]
    albums = [split_mark(plain_text(one.album))[0] for one in parts]
    named = [
        album
        if not (one.within or is_only_a_part(stem) or _has(album, folder) or _has(folder, album))
        and _has(stem, album)
        else ""
        for one, stem, album in zip(parts, stems, albums, strict=True)
    ]
    if len({_letters(album) for album in named} - {""}) > 1:  # Names and tags agree on several books.
        has_books = True
    elif not has_books and len(parts) > 1:
        named = [""] * len(parts)
    sharing_name, sharing_album = Counter(map(_letters, stems)), Counter(albums)
    alone = [
        not (one.within or is_only_a_part(stem) or split_mark(stem)[1] or re.match(r"\d{1,3}\b", stem))
        and not (_has(album, folder) and stem[-1].isdigit())
        and sharing_name[_letters(stem)] == 1
        and (not album or sharing_album[album] == 1)
        and (has_books or one.path.suffix.lower() == ".m4b" or (bool(album) and all(albums)))
        for one, stem, album in zip(parts, stems, albums, strict=True)
    ]
    is_shelf = has_books or sum(alone) > 1
    titles = [
        album or (stem if is_shelf and is_alone else "")
        for album, stem, is_alone in zip(named, stems, alone, strict=True)
    ]
    return ["" if title.casefold() == name_to_words(folder).casefold() else title for title in titles]


def part_titles(parts: Sequence[Part]) -> list[str]:
    """A title tag that several parts have says nothing, so their names stand in for it."""
    tagged, names = ([title_for(one.path, one.title * use) for one in parts] for use in (True, False))
    sharing_tag, names_repeat = Counter(tagged), len(set(names)) < len(names)
    titles = []
    for one, title, name in zip(parts, tagged, names, strict=True):
        if sharing_tag[title] > 1 and one.title:
            folders = one.within if names_repeat else ()
            title = plain_text(", ".join([*(name_to_words(each).strip("()[]") for each in folders), name]))
        titles.append(title)
    return titles


def _letters(name: str) -> str:
    return re.sub(r"[^\w\uf780-\uf7ff]|[\d_]", "", name.casefold()) or name


def _has(name: str, title: str) -> bool:
    whole, part = (re.sub(r"[\W_]+", " ", name_to_words(one).casefold()).strip() for one in (name, title))
    return bool(part) and f" {part} " in f" {whole} "
