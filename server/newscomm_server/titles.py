"""Turn file names into titles fit to speak, and into the order that a person means."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from newscomm_shared.terminal import harmless

LONGEST = 200
_DOWNLOADER_TAGS = re.compile(
    r"\s*\[[\w-]{11}\]$"  # yt-dlp's video id
    r"|[_ ][bmpw]\d[0-9a-z]{6,13}[_ ](original|editorial|podcast|technical|default|other|shortened)\d?$"
)
NEWS_WORDS = re.compile(r"\b(news(cast)?|bulletin|headlines|hourly|nachrichten|noticias)\b", re.IGNORECASE)
_DATES = (
    re.compile(r"(?<!\d)(?P<year>(?:19|20)\d\d)([-._ ]?)(?P<month>\d\d)\2(?P<day>\d\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d)([. ])(?P<month>\d\d)\2(?P<year>(?:19|20)\d\d)(?!\d)"),
)
_PLACEHOLDER = re.compile(r"untitled|unknown( title)?|no title|audio ?track", re.IGNORECASE)


def title_for(path: Path, tagged: str) -> str:
    """Return the tagged title if it says something, else one made from the file's name."""
    tagged = plain_text(tagged)
    if tagged and not _PLACEHOLDER.fullmatch(tagged):
        return tagged
    return plain_text(name_to_words(_DOWNLOADER_TAGS.sub("", path.stem))) or "Untitled"


def episode_number(title: str) -> int | None:
    """Return the number by which a listener would ask for a recording."""
    named = re.search(r"(?i)(?:#|\b(?:episode|ep|chapter|part|no|track)\.? ?|\bs\d+e)(\d{1,4})\b", title)
    found = named or re.search(r"^(\d{1,4})\b(?![-/:.]\d)", title) or re.search(r"(?<=\s)(\d{1,3})$", title)
    return int(found[1]) if found else None


@lru_cache(maxsize=20_000)
def date_in(title: str) -> float | None:
    """Return noon of the date in a title, as Unix time. 03/04/2027 could be either of two, so it is none."""
    for found in filter(None, (pattern.search(title) for pattern in _DATES)):
        with suppress(ValueError):
            return datetime(int(found["year"]), int(found["month"]), int(found["day"]), 12).timestamp()
    return None


def name_to_words(name: str) -> str:
    return _one_line(re.sub(r"(?<=\d)_(?=\d)", "-", name).replace("_", " "))


def plain_text(text: str) -> str:
    """Return one short line that is fit for a terminal or XML. It is empty if nothing would show."""
    # Cut early, since composing takes quadratic time over a pile of accents.
    line = _one_line(" ".join(harmless(text[: 10 * LONGEST]).split())[: 3 * LONGEST])
    return line if any(unicodedata.category(char) not in ("Cf", "Zs") for char in line) else ""


def _one_line(text: str) -> str:
    """Stored keys of sources and recordings are made with this, so what it returns must not change."""
    composed = unicodedata.normalize("NFC", text[: 10 * LONGEST])
    printable = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in composed)
    return " ".join(printable.split())[:LONGEST]


def natural_key(path: Path) -> str:
    """Return text that sorts `CD2/Track 9` before `CD2/Track 10` and `CD10/Track 1`."""
    text = "/".join(_one_line(part.replace("_", " ")) for part in path.with_suffix("").parts).casefold()
    # get_iplayer, the one downloader that writes this form, puts the day first.
    text = re.sub(r"(?<= - )(\d\d) (\d\d) (\d{4})\b", r"\3 \2 \1", text)
    return re.sub(r" ?(\d+)", lambda number: number[1].zfill(12), text)
