"""Keep stored and foreign text from commanding a terminal."""

import re
import sys
from collections.abc import Iterable
from typing import Any, TextIO

_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), 0x2028, 0x2029]
# These reorder or hide what follows. Joiners and the marks of direction stay, since real writing needs them.
_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x2070), 0xFEFF, *range(0xFFF9, 0xFFFC)]
_NONCHARACTERS = [*range(0xFDD0, 0xFDF0), *(plane << 16 | n for plane in range(17) for n in (0xFFFE, 0xFFFF))]
_HARMLESS = dict.fromkeys(_CONTROLS, " ") | dict.fromkeys(_OVERRIDES + _NONCHARACTERS, "")
_REDRAWING = re.compile(r"\r|(\x1b\[A)+\Z")  # How a progress bar begins a write.


def harmless(text: str) -> str:
    """Return text with nothing that a terminal would obey or XML would refuse. Lines and tabs stay."""
    return text.translate(_HARMLESS)


class _Terminal:
    """Filters all that a command prints, so that no stored or foreign text can be overlooked."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        found = _REDRAWING.match(text) if self._stream is sys.__stderr__ else None
        kept = found[0] if found else ""
        self._stream.write(kept + harmless(text[len(kept) :]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def filtered(stream: TextIO | None) -> Any:
    return stream and _Terminal(stream)  # There is none if it was closed before the start.
