"""Turn file names into titles fit to speak, and into the order that a person means."""

import re
import unicodedata
from pathlib import Path

from anyascii import anyascii

from newscomm_shared.terminal import harmless

LONGEST = 200
_DOWNLOADER_TAGS = re.compile(
    r"\s*\[[\w-]{11}\]$"  # yt-dlp's video id
    r"|[_ ][bmpw]\d[0-9a-z]{6,13}[_ ](original|editorial|podcast|technical|default|other|shortened)\d?$"
)
NEWS_WORDS = re.compile(r"\b(news(cast)?|bulletin|headlines|hourly|nachrichten|noticias)\b", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\ufe0f]")  # And Hebrew's and Arabic's vowels.
_TYPED_OTHERWISE = re.compile(
    "[\u00a1-\u02ff\u1e9e\u2010-\u2027]"
)  # Latin letters such as ø, dashes and quotes.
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


def folded(text: str) -> str:
    """Return text as it is compared in a search: without case, accents, apostrophes or typographic marks."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("\u00b4", "'")))
        text = _TYPED_OTHERWISE.sub(lambda found: anyascii(found[0]), unicodedata.normalize("NFC", bare))
    return text.casefold().replace("'", "").replace("`", "")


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
