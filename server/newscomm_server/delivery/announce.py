"""What a box says of a recording, and how its listener may ask for one."""

import logging
import re
import unicodedata
from collections.abc import Collection
from datetime import datetime

from newscomm_server.library import speech
from newscomm_server.library.database import Library
from newscomm_shared.errors import NewsCommError

log = logging.getLogger(__name__)
LONGEST_TITLE = 120
UNTITLED = "Untitled."  # Said for a text that cannot be.
MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def announcement(source: str, title: str, kind: str, published: datetime, *, summary: bool = False) -> str:
    """The box has no clock and may play this next week, so it never says "today"."""
    if len(title) > LONGEST_TITLE:
        title = title[:LONGEST_TITLE].rpartition(" ")[0] or title[:LONGEST_TITLE]
    parts = [title] if re.match(rf"{re.escape(source)}\b", title, re.IGNORECASE) else [source, title]
    parts = [part for part in parts if has_words(part)] or [UNTITLED]
    day = f"{WEEKDAYS.split()[published.weekday()]} the {ordinal(published.day)}"
    if kind == "news":
        minute = f":{published.minute:02}" if published.minute else ""
        parts.append(f"{day}, {published.hour % 12 or 12}{minute} {'AM' if published.hour < 12 else 'PM'}")
    elif kind == "podcast":
        parts.append(f"{day} of {MONTHS.split()[published.month - 1]}")
    return " ".join(f"{part.rstrip('.')}." for part in ["Summary"] * summary + parts)


def ordinal(day: int) -> str:
    return f"{day}{'th' if 4 <= day <= 20 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def has_words(text: str) -> bool:
    """Letters, figures and pictures have names; punctuation alone is silent."""
    return any(char.isalnum() or unicodedata.category(char) == "So" for char in text)


def pronunciations(library: Library, names: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Return the ways to say each name. One with nothing to say in it is left out."""
    known = speech.known_pronunciations(library, names)
    if new := [name for name in names if name not in known]:
        from newscomm_server.words.pronounce import pronounce  # Most plans have no new name.

        try:
            speech.save_pronunciations(library, made := pronounce(new))
            known |= made
        except (NewsCommError, OSError) as error:  # A box must get its recordings all the same.
            log.warning("new names cannot be asked for by voice: %s", error)
    return {name: known[name] for name in sorted(known) if known[name]}
