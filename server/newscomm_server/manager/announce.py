"""What a box says of a recording. Speech is kept by its text, and made only once a box needs it."""

import re
from datetime import datetime

from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_shared.toc import MediaFile

LONGEST_TITLE = 120
MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def announcement(source: str, title: str, kind: str, published: datetime, *, summary: bool = False) -> str:
    """The box has no clock and may play this next week, so it never says "today"."""
    if len(title) > LONGEST_TITLE:
        title = title[:LONGEST_TITLE].rpartition(" ")[0]
    parts = [title] if re.match(rf"{re.escape(source)}\b", title, re.IGNORECASE) else [source, title]
    suffix = "th" if 4 <= published.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(published.day % 10, "th")
    day = f"{WEEKDAYS.split()[published.weekday()]} the {published.day}{suffix}"
    if kind == "news":
        minute = f":{published.minute:02}" if published.minute else ""
        parts.append(f"{day}, {published.hour % 12 or 12}{minute} {'AM' if published.hour < 12 else 'PM'}")
    elif kind == "podcast":
        parts.append(f"{day} of {MONTHS.split()[published.month - 1]}")
    return " ".join(f"{part.rstrip('.')}." for part in ["Summary"] * summary + parts)


def spoken(library: Library, text: str) -> MediaFile | None:
    """Return the speech for a text if it is ready. If not, ask for it; the box is planned again then."""
    if not (voice := library.home.settings.voice):
        return None
    row = library.row("SELECT name, size FROM speech WHERE voice = ? AND text = ?", voice, text)
    if not row:
        with library.transaction():
            library.run("INSERT OR IGNORE INTO speech (voice, text) VALUES (?, ?)", voice, text)
            jobs.enqueue(library, jobs.SPEAK, "", jobs.Priority.SPEECH)
    return MediaFile(*row) if row and row["name"] else None
