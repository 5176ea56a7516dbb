"""Which files in a watch folder count, and which source each belongs to."""

import logging
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from newscomm_server.dates import without_dates
from newscomm_server.folders.books import split_folders
from newscomm_server.folders.numbering import UNREADABLE, split_mark, storable
from newscomm_server.home import Home
from newscomm_server.library.sources import NewSource
from newscomm_server.settings import SourceKind
from newscomm_server.titles import name_to_words, natural_key, title_for

log = logging.getLogger(__name__)
KINDS: dict[str, SourceKind] = {"radio": "news", "podcasts": "podcast", "books": "book"}
LOOSE: dict[SourceKind, str] = {"news": "News", "podcast": "Podcasts", "book": "Book"}
PATIENCE_S = 15  # A folder that is silent for longer has hung. A sleeping disk wakes sooner.

_NETWORK = re.compile(r"nfs4?|cifs|smb3|9p|afs|ceph|autofs|virtiofs|vboxsf|fuse(\..+)?")
_HIDDEN = r"\.(?! ?\. ?\.).*"  # An ellipsis begins a title.
_LITTER_FOLDER = re.compile(
    _HIDDEN + r"|@eadir|[#@]recycle|#snapshot|\$recycle\.bin|__macosx|incomplete|lost\+found", re.IGNORECASE
)
_LITTER_FILE = re.compile(
    r"""\.(?![ ]?\.[ ]?\.).* | (~syncthing~|~\$).* | .*~
    | \..*\.\w{3,4}\.\w{6}  # rsync's work file for a name that begins with an ellipsis
    | .*\.(part(-frag\d+)?|partial|crdownload|download|filepart|tmp|temp|ytdl|aria2|!qb|!ut|!sync)
    | .*\.(temp|partial|dash|hls|f\d{3})\.\w+  # a downloader's work files, which have a real suffix
    | .*\.(jpe?g|png|gif|webp|bmp|tiff?|ico|svg|nfo|txt|md|pdf|epub|mobi|rtf|docx?|html?|xml|opf|opml|json)
    | .*\.(m3u8?|pls|log|ini|db|url|lnk|sfv|md5|torrent|srt|vtt|lrc|description|rttm|stories|tsv|csv)
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


class Sighting(NamedTuple):
    """The stamp of every file at or under `top`."""

    top: Path
    stamps: dict[bytes, str]


class WatchFolder(NamedTuple):
    """With no `kind`, subfolders named radio, podcasts and books give it."""

    path: Path
    kind: SourceKind | None = None
    poll_s: float | None = None

    def is_litter(self, path: Path) -> bool:
        """Whether a path lies in, or is, a folder that is never read."""
        return any(map(_LITTER_FOLDER.fullmatch, path.relative_to(self.path).parts))

    def _place_of(self, path: Path) -> tuple[SourceKind, tuple[str, ...]]:
        """Return a file's kind, and its folders from the outermost down."""
        folders, kind = list(path.relative_to(self.path).parts[:-1]), self.kind
        if not kind and folders and folders[0].lower() in KINDS:
            kind = KINDS[folders.pop(0).lower()]
        return kind or "podcast", tuple(folders)

    def folders_of(self, path: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the folders that lead to a file's source, and those inside it."""
        kind, folders = self._place_of(path)
        return split_folders(folders) if kind == "book" else (folders[:1], folders[1:])

    def top_of(self, path: Path) -> Path | None:
        """Return how the paths begin of all that may be in one source with a file. A loose one has none."""
        depth = len(self._place_of(path)[1])
        return path.parents[depth] / self.folders_of(path)[0][0] if depth else None

    def top_origin_of(self, path: Path) -> str:
        """Return the origin that a file's outermost folder gave it, before books were told apart."""
        kind, folders = self._place_of(path)
        name = "".join(map(name_to_words, folders[:1]))
        return f"{kind}/{name or self._name_for_loose(kind)}"

    def has_lost_folder_of(self, path: Path) -> bool:
        """Whether a file was in a source's folder here, and that is gone."""
        if not path.is_relative_to(self.path) or not (outer := self.folders_of(path)[0]):
            return False
        return not path.parents[len(self._place_of(path)[1]) - len(outer)].exists()

    def name_key_of(self, path: Path) -> str:
        """Return what orders a file within its source, wherever that source lies."""
        return natural_key(Path(*self.folders_of(path)[1], path.name))

    def source_of(self, path: Path) -> NewSource:
        """By the path alone. The files around it may yet show that it is a book of its own."""
        kind, folders = self._place_of(path)[0], self.folders_of(path)[0]
        if not folders and kind != "podcast":
            # news-0700 replaces news-0600 and not weather; `Emma 2` follows `Emma 1`.
            name = title_for(Path(storable(path.name)), "")
            title, mark = split_mark(name) if kind == "book" else (name, "")
            if mark and not re.search(r"\d", mark):
                name = f"{title} {mark.split()[0]}"
            folders = (
                re.sub(
                    r"(?:[^\w\uf780-\uf7ff]|\d)*\d(?:[^\w\uf780-\uf7ff]|\d)*", " ", without_dates(name, "0")
                ),
            )
        named = [one for one in folders if name_to_words(storable(one))]
        return source_at(kind, named or [self._name_for_loose(kind)])

    def _name_for_loose(self, kind: SourceKind) -> str:
        return (self.kind and name_to_words(self.path.name)) or LOOSE[kind]


def source_at(kind: SourceKind, folders: Sequence[str]) -> NewSource:
    names = [name_to_words(storable(one)) for one in folders]
    name = name_to_words(UNREADABLE.sub(" ", names[-1])) or LOOSE[kind]
    return NewSource("/".join([kind, *names]), name, kind)


def is_litter_name(folder: str, name: str) -> bool:
    return bool(_LITTER_FOLDER.fullmatch(folder) or _LITTER_FILE.fullmatch(name))


def watch_folders(home: Home) -> list[WatchFolder]:
    more = [WatchFolder(one.folder, one.kind, one.poll_s) for one in home.settings.watch]
    return [WatchFolder(home.incoming), *more]


def is_on_network(path: Path, mounts: Path = Path("/proc/self/mounts")) -> bool:
    """Whether other machines can change a folder, or one within it, which sends no event here."""
    kinds = {}
    with suppress(FileNotFoundError):
        for _, point, kind, *_ in map(bytes.split, mounts.read_bytes().splitlines()):
            point = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), point)
            kinds[Path(os.fsdecode(point))] = kind.decode()
    path = Path(os.path.realpath(path))
    own = next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), "")
    within = [kind for point, kind in kinds.items() if point.is_relative_to(path)]
    return any(map(_NETWORK.fullmatch, [own, *within]))


def walk(top: Path) -> Iterator[tuple[bytes, str]]:
    """Yield the path and stamp of each file that is not litter, at or under `top`."""
    seen = set()
    pending = [os.fspath(top)]
    while pending:
        path = pending.pop()
        try:
            status, name = os.stat(path), path.rpartition("/")[2]  # noqa: PTH116 (pathlib triples a rescan)
            if stat.S_ISREG(status.st_mode) and not _LITTER_FILE.fullmatch(name):
                yield os.fsencode(path), stamp_of(status)
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))  # Links may form a loop.
                pending += [item.path for item in os.scandir(path) if not _LITTER_FOLDER.fullmatch(item.name)]
        except FileNotFoundError, NotADirectoryError:
            continue
        except OSError as error:
            log.warning("Cannot read %s: %s", path, error.strerror)


def stamp_of(status: os.stat_result) -> str:
    """Change time is in it, because a recorder can rewrite a file at the same size and mtime."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
