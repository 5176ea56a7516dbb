"""A voice note on the box, as the player sees it."""

from typing import NamedTuple


class HeldNote(NamedTuple):
    path: str  # Absolute, of a FLAC file.
    list_name: str  # Empty for no list.
