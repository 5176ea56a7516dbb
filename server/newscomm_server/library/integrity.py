"""Tell whether a stored file is still what its name says.

A file whose hash has been checked is sealed with a fixed date. Writing to it breaks the seal, so the next
look hashes it again, and other looks cost one `stat`.
"""

import errno
import os
from contextlib import suppress
from pathlib import Path

from newscomm_shared.files import copy_content, flush, sha256_of
from newscomm_shared.toc import MediaFile

SEAL_S = 946_684_800


def seal(path: Path) -> None:
    with suppress(OSError):  # A disk that keeps no dates is hashed each time.
        os.utime(path, (SEAL_S, SEAL_S))


def sealed_inode(folder: str, file: MediaFile) -> int | None:
    """The quick look, which every plan gives every file."""
    try:
        status = os.stat(f"{folder}/{file.name}")  # noqa: PTH116 (pathlib triples the time)
    except OSError:
        return None
    return status.st_ino if (status.st_size, status.st_mtime) == (file.size, SEAL_S) else None


def is_intact(path: Path, file: MediaFile, *, thorough: bool = False) -> bool:
    """Only a `thorough` look finds what a failing disk has changed by itself."""
    try:
        status = path.stat()
        if status.st_size != file.size:
            return False
        if status.st_mtime == SEAL_S and not thorough:
            return True
        if sha256_of(path) != file.sha256:
            return False
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EIO):
            return False
        raise
    seal(path)
    return True


def copy_if_intact(file: MediaFile, source: Path, target: Path) -> bool:
    """Copy a file from one folder to another, whole or not at all. The caller flushes `target`."""
    if not is_intact(source / file.name, file, thorough=True):
        return False
    draft = target / f".{file.name}.{os.getpid()}"
    try:
        copy_content(source / file.name, draft)
        seal(draft)
        flush(draft)
        draft.replace(target / file.name)
    finally:
        draft.unlink(missing_ok=True)
    return True
