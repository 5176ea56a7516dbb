"""Put each original in its book, under a title and in a place that depend on the files around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from newscomm_server.folders.books import Part, own_titles, part_titles
from newscomm_server.folders.layout import LOOSE, WatchFolder, source_at
from newscomm_server.folders.numbering import UNREADABLE, order_keys, split_mark
from newscomm_server.library import regrouping
from newscomm_server.library.database import Library
from newscomm_server.library.regrouping import Member, Placing
from newscomm_server.library.sources import NewSource, label_source
from newscomm_server.settings import SourceKind
from newscomm_server.titles import name_to_words, plain_text

_NO_PART = re.compile(r"(?i)\.(cue|zip|z\d\d|rar|7z|tar|t?gz|bz2|xz|zst|\d{3}|aa|aaxc?)$")


def is_part(path: Path) -> bool:
    """A cue sheet, an archive or a protected file is listed, but says nothing of where one book ends."""
    return not _NO_PART.search(path.name)


class Neighbours:
    """The originals that bear on some others: those of their books, and of the folders above those."""

    def __init__(self, library: Library, folder: WatchFolder, source_id: int, paths: Sequence[Path]) -> None:
        self._library, self._folder = library, folder
        self._groups: dict[NewSource, list[Member]] = defaultdict(list)
        tops = {folder.top_of(path) for path in paths}
        found = {one.id: one for top in tops for one in regrouping.members(library, source_id, top)}
        self._extras: list[Member] = []
        for one in found.values():
            if one.path.is_relative_to(folder.path):
                is_extra = not (is_part(one.path) or one.recording_id)
                (self._extras if is_extra else self._groups[folder.source_of(one.path)]).append(one)
        self._shelves = {above for source in self._groups for above in _above(source.origin)}
        origins = {folder.source_of(path).origin for path in paths}
        origins |= {above for origin in origins for above in _above(origin)}
        self._groups = {source: some for source, some in self._groups.items() if source.origin in origins}

    def untagged(self) -> list[Member]:
        books = (some for source, some in self._groups.items() if source.kind == "book")
        return [one for some in books for one in some if one.present and one.title is None]

    def regroup(self, imported: int | None = None) -> None:
        """`imported` is an original whose job is just ending."""
        placings = {
            one._replace(is_imported=one.is_imported or one.id == imported): placing
            for source, some in self._groups.items()
            for one, placing in self._placings(source, some)
            # One that has gone may have been left behind when its source's folder was renamed.
            if one.present or one.origin in (source.origin, self._folder.top_origin_of(one.path))
        }
        parts = {one.path: placing.source for one, placing in placings.items()}
        for extra in self._extras:  # Each goes with the nearest part, so that it keeps no empty source alive.
            if near := [path for path in parts if extra.path.is_relative_to(path.parent)]:
                nearest = max(near, key=lambda path: (len(path.parts), path.stem == extra.path.stem))
                placings[extra] = Placing(parts[nearest])
        regrouping.place(self._library, placings)

    def _placings(self, source: NewSource, files: list[Member]) -> Iterator[tuple[Member, Placing]]:
        if source.kind != "book":
            yield from ((one, Placing(source)) for one in files)
            return
        parts = {one: self._part(one) for one in files}
        folders, owns = self._folder.folders_of(files[0].path)[0], [""] * len(files)
        if folders:
            owns = own_titles(folders[-1], [*parts.values()], has_books=source.origin in self._shelves)
        books = defaultdict(list)
        for one, own in zip(files, owns, strict=True):
            books[source_at("book", [*folders, own.replace("/", "-")]) if own else source].append(one)
        for book, some in books.items():
            keys = order_keys([(*parts[one].within, one.path.stem) for one in some])
            # A copy of a part does not make its title a shared one.
            firsts = {one.recording_id or one.id: parts[one] for one in reversed(some)}
            titles = dict(zip(firsts, part_titles([*firsts.values()]), strict=True))
            for one, key in zip(some, keys, strict=True):
                yield one, Placing(book, titles[one.recording_id or one.id], key)

    def _part(self, file: Member) -> Part:
        title = file.described if file.title is None else file.title
        return Part(file.path, self._folder.folders_of(file.path)[1], title or "", file.album or "")


def _above(origin: str) -> Iterable[str]:
    return (origin[:at] for at, char in enumerate(origin) if char == "/")


def name_apart(library: Library, kind: SourceKind) -> None:
    """Books of one title get their authors' names. Folders that cannot be read go by a tag, or a number."""
    sources, names = regrouping.stocked_sources(library, kind), {}
    for one in sources:
        names[one] = name = one.origin.rpartition("/")[2]
        if UNREADABLE.search(name):
            album = split_mark(plain_text(regrouping.album_of(library, one.id)))[0]
            names[one] = album or _readable(name) or LOOSE[kind]
    sharing, given = Counter(map(str.casefold, names.values())), Counter[str]()
    for one, name in names.items():
        if sharing[name.casefold()] > 1 and (above := _readable(" ".join(one.origin.split("/")[1:-1]))):
            name = f"{name} ({above})"
        given[name] += 1
        if given[name] > 1:
            name = f"{name} ({given[name]})"
        if name != one.name:
            label_source(library, one.id, name, None)


def _readable(name: str) -> str:
    return name_to_words(UNREADABLE.sub(" ", name))
