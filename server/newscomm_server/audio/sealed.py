"""Archives and copy-protected books. FFmpeg would play some of each, as one long file or as noise."""

import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from io import SEEK_END
from itertools import islice
from typing import IO
from uuid import UUID

PROTECTED = "copy-protected (DRM), so only its seller's player can read it; use an unprotected copy"
_ARCHIVE = "an archive, not audio; unpack it"
_ARCHIVE_MARKS = (
    *(b"PK\3\4", b"PK\5\6", b"PK\7\x08", b"Rar!\x1a", b"7z\xbc\xaf"),
    *(b"\x1f\x8b\x08", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),  # gzip, bzip2, xz and Zstandard.
)
_LATER_VOLUME = re.compile(r"(?i)\.(z\d\d|(zip|7z|tar)\.\d+)$")  # It starts with no mark.
_ISO_MARK_AT = 0x8001
_AUDIBLE_AA = b"\x57\x90\x75\x36"
_MP4_PATH = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")
_MP4_ENCRYPTED = {b"aavd", b"drms", b"enca"}  # Audible's, Apple's, and Common Encryption.
_MOST_BOXES, _MOST_ASF_BYTES = 32, 1 << 24
_ASF = UUID("75b22630-668e-11cf-a6d9-00aa0062ce6c").bytes_le
_ASF_ENCRYPTED = (
    UUID("2211b3fb-bd23-11d2-b4b7-00a0c955fc6e").bytes_le,
    UUID("298ae614-2622-4c17-b935-dae07ee9289c").bytes_le,
    UUID("43058533-6981-49e6-9b74-ad12cb86d58c").bytes_le,
)


def why_sealed(file: IO[bytes], head: bytes, name: str) -> str | None:
    """`head` is the first 512 bytes. The file is left at any position."""
    file.seek(_ISO_MARK_AT)
    if (
        head.startswith(_ARCHIVE_MARKS)
        or _is_tar(head)
        or _LATER_VOLUME.search(name)
        or file.read(5) == b"CD001"
    ):
        return _ARCHIVE
    if head[4:8] == b"ftyp":
        is_protected = not _MP4_ENCRYPTED.isdisjoint(_mp4_codecs(file, 0, file.seek(0, SEEK_END)))
    elif head.startswith(_ASF):
        file.seek(0)
        header = file.read(min(int.from_bytes(head[16:24], "little"), _MOST_ASF_BYTES))
        is_protected = any(mark in header for mark in _ASF_ENCRYPTED)
    else:
        is_protected = head[4:8] == _AUDIBLE_AA
    return PROTECTED if is_protected else None


def is_sold_protected(head: bytes, name: str) -> bool:
    """A name or brand proves nothing by itself, since an unprotected copy may keep it."""
    is_branded = head[4:12] in (b"ftypaax ", b"ftypaaxc", b"ftypM4P ")
    return is_branded or name.lower().endswith((".aa", ".aax", ".aaxc", ".m4p"))


def _is_tar(head: bytes) -> bool:
    with suppress(tarfile.TarError):
        return bool(tarfile.TarInfo.frombuf(head, "utf-8", "replace"))
    return False


def _mp4_codecs(file: IO[bytes], start: int, end: int, depth: int = 0) -> Iterator[bytes]:
    """Yield each track's codec as the file names it. FFmpeg gives only the one under the encryption."""
    if depth == len(_MP4_PATH):
        file.seek(start + 12)
        yield file.read(4)
        return
    for kind, first, last in islice(_boxes(file, start, end), _MOST_BOXES):
        if kind == _MP4_PATH[depth]:
            yield from _mp4_codecs(file, first, last, depth + 1)


def _boxes(file: IO[bytes], start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start + 8 <= end:
        file.seek(start)
        header = file.read(16)
        size, skip = int.from_bytes(header[:4]) or end - start, 8
        if size == 1:
            size, skip = int.from_bytes(header[8:]), 16
        yield header[4:8], start + skip, min(start + size, end)
        start += max(size, skip)
