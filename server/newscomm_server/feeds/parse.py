"""Read RSS and Atom, however badly formed."""

import calendar
import html
import io
import re
from dataclasses import dataclass
from typing import Any

import feedparser

from newscomm_server.feeds.addresses import FeedError, resolve
from newscomm_server.feeds.dates import Dates
from newscomm_server.feeds.digest import Digest, Extras
from newscomm_server.feeds.markup import safe_xml
from newscomm_server.feeds.show_notes import MOST_CHAPTERS, chapters_in
from newscomm_server.titles import NEWS_WORDS, plain_text
from newscomm_shared.structure import Chapter
from newscomm_shared.times import parse_clock

_TRANSCRIPT_FORMATS = {"vtt": 0, "webvtt": 0, "srt": 1, "subrip": 1, "json": 2}  # The lowest is preferred.
_YEAR_3000 = 32_503_680_000
_NOT_SOUND = ("image/", "text/", "application/pdf", "application/x-bittorrent")


@dataclass(frozen=True, kw_only=True)
class Episode:
    guid: str
    address: str
    title: str
    published: float | None
    duration_s: float | None
    season: int | None
    number: int | None
    chapters: tuple[Chapter, ...]
    chapters_address: str
    transcript_address: str
    notes: str = ""  # HTML or plain text.


@dataclass(frozen=True, kw_only=True)
class Feed:
    title: str
    serial: bool
    filed_as_news: bool | None  # None if it has no category.
    new_address: str
    next_page: str  # Where a feed that comes in pages goes on.
    episodes: tuple[Episode, ...]


def parse_feed(content: bytes, address: str = "", charset: str = "") -> Feed:
    """Episodes come in the feed's order. Items with nothing to hear are left out."""
    text = safe_xml(content, charset)
    if not (digest := Digest(text)).is_feed:
        is_page = re.search(rb"<(!doctype html|html|body)", text[:4096], re.IGNORECASE)
        raise FeedError("a web page, not a feed" if is_page else "not an RSS or Atom feed")
    if not re.search(rb"</(\w+:)?(rss|channel|feed|rdf)\s*>", text, re.IGNORECASE):
        raise FeedError("the feed is cut off")
    try:
        # Given bytes and not a stream, feedparser would try them as a file name.
        parsed = feedparser.parse(io.BytesIO(bytes(digest)), sanitize_html=False, resolve_relative_uris=False)
    except ValueError, OverflowError, LookupError, AssertionError, TypeError:
        raise FeedError("too damaged to read as a feed") from None
    language = _text(parsed.feed, "language")
    dates = Dates(language)
    episodes = (_episode(entry, _extras(entry, digest), address, language, dates) for entry in parsed.entries)
    links = {link.get("rel"): link.get("href", "") for link in parsed.feed.get("links", [])}
    return Feed(
        title=speakable(parsed.feed.get("title", "")),
        serial=_text(parsed.feed, "itunes_type").lower() == "serial",
        filed_as_news=any(map(NEWS_WORDS.search, digest.categories)) if digest.categories else None,
        new_address=resolve(address, _text(parsed.feed, "itunes_new-feed-url")),
        next_page=resolve(address, links.get("next") or links.get("prev-archive", "")),
        episodes=tuple(filter(None, episodes)),
    )


def speakable(title: str) -> str:
    """Return a plain title, less any address: apps use one, secret and all, for want of a name."""
    words = html.unescape(re.sub(r"</?(a|b|i|p|em|br|span|strong)\b[^<>]*>", "", title[:2000]))
    return plain_text(re.sub(r"\b\w++://\S*", "", words))


def _extras(entry: Any, digest: Digest) -> Extras:
    index = _table(entry, "extras").get("index")
    return digest.extras[int(index)] if index else Extras([], [], [])


def _episode(entry: Any, extras: Extras, base: str, language: str, dates: Dates) -> Episode | None:
    files = [(one.get("href"), one.get("type", "")) for one in entry.get("enclosures", [])]
    files += [
        (one.get("url"), one["type"])
        for one in entry.get("media_content", [])
        if one.get("type", "").startswith(("audio/", "video/"))
    ]
    files = [(address, kind) for address, kind in files if address and not kind.startswith(_NOT_SOUND)]
    if not files:
        return None
    address, _ = min(files, key=lambda file: file[1].startswith("video/"))
    duration_s = _seconds(_text(entry, "itunes_duration")) or None
    chapters = [
        Chapter(start_s, chapter.get("title", ""))
        for chapter in _table(entry, "psc_chapters").get("chapters", [])[:MOST_CHAPTERS]
        if (start_s := _seconds(chapter.get("start", ""))) is not None
    ]
    chapters = chapters or max((chapters_in(one, duration_s) for one in extras.notes), key=len, default=[])
    return Episode(
        guid=_text(entry, "id"),
        address=resolve(base, address),
        title=speakable(_text(entry, "title")) or "Untitled",
        published=_published(entry, dates),
        duration_s=duration_s,
        season=_number(entry, "season"),
        number=_number(entry, "episode"),
        chapters=tuple(Chapter(start_s, speakable(title)) for start_s, title in chapters),
        chapters_address=resolve(base, _table(entry, "podcast_chapters").get("url", "")),
        transcript_address=resolve(base, _best_transcript(extras.transcripts, language)),
        notes="".join(extras.fullest_notes),
    )


def _published(entry: Any, dates: Dates) -> float | None:
    """feedparser takes a zone that it does not know for UTC, so it has only the last word."""
    for name in ("published", "updated"):
        if name in entry:
            instant = dates.instant(_text(entry, name))
            if instant is None and (parts := entry.get(f"{name}_parsed")) and parts[0] >= 1970:
                instant = calendar.timegm(parts)
            if instant is not None and 0 <= instant < _YEAR_3000:
                return float(instant)
    return None


def _best_transcript(listed: list[dict[str, str]], language: str) -> str:
    """Prefer the feed's language to a translation. HTML and plain text have no times to go by."""
    usable = []
    for one in listed:
        address = one.get("url", "")
        kind = one.get("type", "").partition(";")[0] or address.partition("?")[0]
        rank = _TRANSCRIPT_FORMATS.get(re.split(r"[-+./]", kind.strip().lower())[-1])
        if address and rank is not None:
            is_foreign = (
                bool(language) and (one.get("language") or language)[:2].lower() != language[:2].lower()
            )
            usable.append((is_foreign, rank, address))
    return min(usable, key=lambda one: one[:2])[2] if usable else ""


def _text(element: Any, name: str) -> str:
    value = element.get(name)
    return value.strip() if isinstance(value, str) else ""


def _table(element: Any, name: str) -> Any:
    value = element.get(name)
    return value if isinstance(value, dict) else {}


def _number(entry: Any, name: str) -> int | None:
    """Episode 2.5 counts as 2, and its date puts it after that."""
    for prefix in ("itunes", "podcast"):
        if found := re.fullmatch(r"(\d{1,9})(\.\d+)?", _text(entry, f"{prefix}_{name}")):
            return int(found[1])
    return None


def _seconds(text: str) -> float | None:
    if not re.fullmatch(r"(\d{1,4}:){0,2}\d{1,7}(\.\d+)?", text):
        return None
    return parse_clock(text)
