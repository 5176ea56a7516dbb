"""Text as a box's display spells it. The server must know, to keep listed words off it."""

import unicodedata
from functools import lru_cache

# The two common character ROMs agree only on ASCII, less the backslash and the tilde.
_ON_BOTH_ROMS = str.maketrans("\\~", "/-")


@lru_cache(maxsize=8)
def plain(text: str) -> str:
    """Return one line that any display can show."""
    if not text.isascii():
        from anyascii import anyascii

        # It would spell out an emoji's name.
        text = anyascii("".join(letter for letter in text if unicodedata.category(letter) != "So"))
    return "".join(filter(str.isprintable, " ".join(text.split()))).translate(_ON_BOTH_ROMS)
