"""File writes that survive a power cut, and names made from content."""

import errno
import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newscomm_shared.errors import NewsCommError


def typed_path(text: str) -> Path:
    """Expand ~ as a shell does. `Path.expanduser` raises if there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def write_safely(path: Path, content: bytes) -> None:
    """Leave the old content or the new, whenever the power goes. A file must have one writer."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(content)
    move_safely(draft, path)


def copy_safely(source: Path, path: Path) -> None:
    """Copy a file with its mode, whole or not at all."""
    draft = path.with_name(f".{path.name}.new")
    copy_content(source, draft)
    with suppress(PermissionError):  # A FAT disk keeps no modes.
        shutil.copymode(source, draft)
    move_safely(draft, path)


def copy_content(source: Path, draft: Path) -> None:
    try:
        shutil.copyfile(source, draft)
    except OSError as error:
        draft.unlink(missing_ok=True)
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # Python would name the source.
            error.filename = draft.parent
        raise


def move_safely(draft: Path, path: Path) -> None:
    """Give a finished file its name, on the same file system."""
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def sole_use(path: Path, *, busy: str | None = None) -> Iterator[None]:
    """Lock an existing file or folder against other processes: wait for it, or fail with `busy`."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise NewsCommError(busy) from None
        yield
    finally:
        os.close(descriptor)
