"""The envelope of every stored JSON file: its format's name and version."""

import json
from pathlib import Path
from typing import ClassVar, Self

from newscomm_shared.errors import FormatError, NewerFormatError
from newscomm_shared.files import write_safely
from newscomm_shared.shapes import build

LARGEST_BYTES = 16_000_000  # Twice the structure of 48 hours of quick talk, and more.


class Document:
    """Base of a frozen dataclass. Readers ignore unknown keys, so adding one needs no new version."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def to_bytes(self) -> bytes:
        content = {"format": self.FORMAT, "version": self.VERSION, **vars(self)}
        return json.dumps(content, default=vars, separators=(",", ":"), allow_nan=False).encode()

    @classmethod
    def from_bytes(cls, content: bytes, *, origin: object = "the file") -> Self:
        if len(content) > LARGEST_BYTES:
            raise FormatError(f"{origin} is larger than the limit of {LARGEST_BYTES // 10**6} MB")
        try:
            data = json.loads(content)
            if not isinstance(data, dict) or data.get("format") != cls.FORMAT:
                raise ValueError("its format key says otherwise")
            if (version := build(int, data.get("version"))) > cls.VERSION:
                raise NewerFormatError(
                    f"{origin} is {cls.FORMAT} version {version}, and this side reads up to "
                    f"version {cls.VERSION}; upgrade NewsComm here"
                )
            return build(cls, data)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{origin} is not a valid {cls.FORMAT} file: {error}") from None

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls.from_bytes(file.read(LARGEST_BYTES + 1), origin=path)

    def save(self, path: Path) -> None:
        write_safely(path, self.to_bytes())
