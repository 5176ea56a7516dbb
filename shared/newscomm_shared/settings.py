"""Read a side's TOML settings into its dataclass."""

import tomllib
from pathlib import Path
from typing import TypeVar

from newscomm_shared.errors import NewsCommError
from newscomm_shared.shapes import ShapeError, build

T = TypeVar("T")
VERSION = 1


def read_typed_file(path: Path) -> str:
    """Return the text of a file that a person typed."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise NewsCommError(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from None


def load_settings(path: Path, shape: type[T]) -> T:
    """A mistake gives one line that names the file, the key and the fix."""
    try:
        table = tomllib.loads(read_typed_file(path))
        version = table.pop("version", VERSION)
        if version != VERSION:
            raise ShapeError(f"is {version!r}; this NewsComm reads only: version = {VERSION}", "version")
        return build(shape, table, refuse_unknown_keys=True)
    except ShapeError as error:
        raise NewsCommError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise NewsCommError(f'{path}: {error}; write each setting as name = "text" or name = 12') from None
