"""Which files in a watch folder count, and which source each belongs to."""

import logging
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from newscomm_server.dates import without_dates
from newscomm_server.home import Home
from newscomm_server.library.sources import NewSource
from newscomm_server.settings import SourceKind
from newscomm_server.titles import name_to_words, natural_key, title_for

log = logging.getLogger(__name__)
KINDS: dict[str, SourceKind] = {"radio": "news", "podcasts": "podcast", "books": "book"}
_LOOSE = {"news": "News", "podcast": "Podcasts", "book": "Book"}
PATIENCE_S = 15  # A folder that is silent for longer has hung. A sleeping disk wakes sooner.

_NETWORK = re.compile(r"nfs4?|cifs|smb3|9p|afs|ceph|autofs|virtiofs|vboxsf|fuse(\..+)?")
_LITTER_FOLDER = re.compile(
    r"\..*|@eadir|[#@]recycle|#snapshot|\$recycle\.bin|__macosx|incomplete|lost\+found", re.IGNORECASE
)
_LITTER_FILE = re.compile(
    r"""(\.|~syncthing~|~\$).* | .*~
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

    def _place_of(self, path: Path) -> tuple[SourceKind, list[str]]:
        """Return a file's kind, and its folders from its source's own down."""
        folders, kind = list(path.relative_to(self.path).parts[:-1]), self.kind
        if not kind and folders and folders[0].lower() in KINDS:
            kind = KINDS[folders.pop(0).lower()]
        return kind or "podcast", folders

    def has_lost_folder_of(self, path: Path) -> bool:
        """Whether a file was in a source's folder here, and that is gone."""
        depth = len(self._place_of(path)[1]) if path.is_relative_to(self.path) else 0
        return depth > 0 and not path.parents[depth - 1].exists()

    def name_key_of(self, path: Path) -> str:
        """Return what orders a file within its source, wherever that source lies."""
        return natural_key(Path(*self._place_of(path)[1][1:], path.name))

    def source_of(self, path: Path) -> NewSource:
        kind, folders = self._place_of(path)
        if folders:
            name = name_to_words(folders[0])
        elif kind == "podcast":
            name = ""
        else:
            # news-0700 replaces news-0600 and not weather; `Emma 2` follows `Emma 1`.
            name = re.sub(r"[\W\d]*\d[\W\d]*", " ", without_dates(title_for(path, ""), "0")).strip()
        name = name or (self.kind and name_to_words(self.path.name)) or _LOOSE[kind]
        return NewSource(f"{kind}/{name}", name, kind)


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
