"""Read RSS and Atom, however badly formed.

feedparser takes quadratic time over many kinds of input. So it is given only a well-formed digest of the
elements that we read, each cut to length. To read another element, add it to `_TEXTS` or `_MARKS`.
"""

import calendar
import codecs
import html
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from html.entities import html5
from pathlib import Path
from typing import Any, NamedTuple

import feedparser
from feedparser.encodings import convert_to_utf8

from newscomm_server.feeds.addresses import LONGEST, FeedError, resolve
from newscomm_server.titles import plain_text
from newscomm_shared.structure import Chapter
from newscomm_shared.times import parse_clock

LARGEST_BYTES = 50_000_000
MOST_TAGS = 2_000_000  # The densest real feeds would have 1.5 million in 50 MB.
MOST_READ = 500_000  # Elements in the digest. An episode has about ten, and one for each chapter.
MOST_CHAPTERS = 1000
_DOCTYPE = re.compile(rb"(?>\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE", re.DOTALL)
# An entity that only names a character, such as nbsp, cannot multiply.
_RISKY_ENTITY = re.compile(rb"""<!ENTITY(?!\s+\w+\s+["'](&#\w{1,7};|[^&%"']{0,8})["']\s*>)""")
_DECLARED = re.compile(rb"""\s*+<\?xml[^>]{0,200}encoding=["']([\w.:-]{1,40})["']""")
_NOT_CHARSETS = ("utf-", "idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape")
_NOT_SOUND = ("image/", "text/", "application/pdf", "application/x-bittorrent")

# Once begun, a match never fails, which keeps the search linear. A stray quotation mark quotes nothing.
_MARKUP = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
    | <(?P<end>/?)(?P<name>[A-Za-z_][\w.:-]*+)
      (?P<rest>(?: [^<>=]++ | =\s*+(?:"[^"]*+"|'[^']*+')(?=\s|/?>|\w++=) | = )*+) >?""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""([\w.:-]++)\s*+(?:=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_NOT_XML = dict.fromkeys([*range(0x09), 0x0B, 0x0C, *range(0x0E, 0x20), 0xFFFE, 0xFFFF], " ")
_LONGEST_TEXT = LONGEST + 1  # An address that has been cut is still too long to be requested.
_PREFIXES = {
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "http://search.yahoo.com/mrss": "media",
    "http://search.yahoo.com/mrss/": "media",
    "http://podlove.org/simple-chapters": "psc",
    "https://podcastindex.org/namespace/1.0": "podcast",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dcterms",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://www.w3.org/2005/atom": "",
    "http://purl.org/atom/ns#": "",
    "http://purl.org/rss/1.0/": "",
}
_ROOTS, _ITEMS = {"rss", "channel", "feed"}, {"item", "entry"}
_DATES = (
    "pubdate",
    "published",
    "issued",
    "updated",
    "modified",
    "dc:date",
    "dcterms:issued",
    "dcterms:modified",
)
# Elements whose text is read, with the most that is kept of it.
_TEXTS = {
    **dict.fromkeys(("guid", "id", "itunes:new-feed-url"), _LONGEST_TEXT),
    **dict.fromkeys(("title", "dc:title", "media:title"), 2000),
    **dict.fromkeys(("itunes:type", "itunes:duration", "itunes:season", "itunes:episode", *_DATES), 100),
}
_MARKS = {"enclosure", "link", "media:content", "podcast:chapters", "psc:chapters", "psc:chapter"}
# A title or a link within one of these is not the episode's.
_ASIDES = {
    "image",
    "textinput",
    "source",
    "description",
    "summary",
    "content",
    "content:encoded",
    "itunes:summary",
}
_ATTRIBUTES = {"url", "href", "uri", "type", "rel", "start", "title", "ispermalink", "rdf:about", "xml:base"}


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


@dataclass(frozen=True, kw_only=True)
class Feed:
    title: str
    serial: bool
    new_address: str
    episodes: tuple[Episode, ...]


class Tag(NamedTuple):
    name: str
    rest: bytes
    opens: bool
    closes: bool

    def attributes(self, wanted: Collection[str]) -> dict[str, str]:
        """Return those that are wanted, and any namespaces, by their names in lower case."""
        found = (
            (one[1].decode().lower(), one[2] or one[3] or one[4]) for one in _ATTRIBUTE.finditer(self.rest)
        )
        return {
            name: _unescaped(value or b"").strip()[:_LONGEST_TEXT]
            for name, value in found
            if name in wanted or name.startswith("xmlns")
        }


def read_document(path: Path) -> bytes:
    """Read no more than it takes for `safe_xml` to refuse a file."""
    with path.open("rb") as file:
        return file.read(LARGEST_BYTES + 1)


def safe_xml(content: bytes) -> bytes:
    """Return a document as UTF-8, unless it is too large or could expand."""
    if len(content) > LARGEST_BYTES:
        raise FeedError(f"larger than the limit of {LARGEST_BYTES // 1_000_000} MB")
    text = _as_utf8(content)
    if text.count(b"<") > MOST_TAGS:
        raise FeedError(f"has more than the limit of {MOST_TAGS:,} tags")
    entity = _RISKY_ENTITY.search(text)
    if entity and (_DOCTYPE.match(text) or not re.search(rb"<\w", text[: entity.start()])):
        raise FeedError("declares XML entities, which could expand without limit or read files")
    return text


def _as_utf8(content: bytes) -> bytes:
    # An editor writes a byte order mark and leaves the old declaration, so the mark wins.
    if (marked := json.detect_encoding(content)) != "utf-8":
        return content.decode(marked, "replace").encode()
    charset = "utf-8"
    with suppress(LookupError):
        if (declared := _DECLARED.match(content)) and not (
            name := codecs.lookup(declared[1].decode()).name
        ).startswith(_NOT_CHARSETS):
            charset = name
    # The new line hides the declaration from feedparser's own search for it.
    return bytes(
        convert_to_utf8({"content-type": f"application/xml; charset={charset}"}, b"\n" + content, {})
    )


def markup(text: bytes) -> Iterator[Tag | bytes]:
    """Yield the tags, and the escaped text between them."""
    at = 0
    for found in _MARKUP.finditer(text):
        if found.start() > at:
            yield text[at : found.start()]
        at = found.end()
        if name := found["name"]:
            is_end, rest = bool(found["end"]), found["rest"]
            yield Tag(name.decode().lower(), rest, opens=not is_end, closes=is_end or rest.endswith(b"/"))
        elif found["cdata"]:
            yield found["cdata"].replace(b"&", b"&amp;")


def _unescaped(text: bytes) -> str:
    """People paste addresses in without escaping them, so `&copy=2` must stay as it is."""

    def character(found: re.Match[str]) -> str:
        return html5.get(found[1], found[0]) if found[1] else html.unescape(found[0])

    start = text.strip()[: 10 * _LONGEST_TEXT].decode(errors="ignore")
    return re.sub(r"&(?:(\w++;)|#\w{1,10};)", character, start)


class _Open(NamedTuple):
    tag: str  # As it was written.
    name: str  # With the usual prefix.
    default_prefix: str
    at: int | None  # Where it begins in the digest, if it is there.


class _Digest:
    """Elements keep their depth, by which feedparser chooses among titles."""

    def __init__(self, text: bytes) -> None:
        self.is_feed = False
        self._parts: list[str] = []
        self._stack = [_Open("", "rss", "", None)]
        self._counts: Counter[str] = Counter()
        self._prefixes: dict[str, str] = {}
        self._text: bytearray | None = None  # Gathered within an element of _TEXTS.
        self._read = 0
        for one in markup(text):
            if isinstance(one, Tag):
                if one.opens:
                    self._open(one)
                while one.closes and self._counts[one.name] and self._close() != one.name:
                    pass
            elif self._text is not None:
                self._text += one
        while len(self._stack) > 1:
            self._close()

    def __bytes__(self) -> bytes:
        uris = {prefix: uri for uri, prefix in _PREFIXES.items() if prefix}
        spaces = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in uris.items())
        return f'<?xml version="1.0" encoding="utf-8"?>\n<rss{spaces}>{"".join(self._parts)}</rss>'.encode()

    def _open(self, tag: Tag) -> None:
        name, default_prefix = self._name(tag)
        while name in _ITEMS and self._stack[-1].name not in _ROOTS:
            self._close()  # Whatever was left open must not swallow the episodes that follow.
        outer, at = self._stack[-1], None
        if (outer.at is not None or len(self._stack) == 1) and self._text is None and name not in _ASIDES:
            at = len(self._parts)
            self.is_feed |= name in _ROOTS
            if name in _ROOTS or name in _ITEMS or name in _TEXTS or name in _MARKS:
                self._add(name, tag)
            else:
                name = "other"
                self._parts.append("<other>")
        elif name in _ROOTS:
            name = "other"
        self._stack.append(_Open(tag.name, name, default_prefix, at))
        self._counts[tag.name] += 1

    def _name(self, tag: Tag) -> tuple[str, str]:
        """Return a tag's name with the usual prefix, and the prefix for those within it that have none."""
        default_prefix = self._stack[-1].default_prefix
        for name, uri in tag.attributes(()).items() if b"xmlns" in tag.rest else ():
            given = name.partition(":")[2]
            usual = _PREFIXES.get(uri.lower(), given)
            if given:
                self._prefixes[given] = usual
            else:
                default_prefix = usual
        given, _, local = tag.name.rpartition(":")
        prefix = self._prefixes.get(given, given) if given else default_prefix
        return f"{prefix}:{local}" if prefix else local, default_prefix

    def _add(self, name: str, tag: Tag) -> None:
        found = tag.attributes(_ATTRIBUTES)
        # Each base is joined to those around it, and copied into every address within.
        if len(self._stack) > 4 or len(found.get("xml:base", "")) > 200:
            found.pop("xml:base", None)
        kept = "".join(f' {key}="{_escaped(value)}"' for key, value in found.items() if key in _ATTRIBUTES)
        self._parts.append(f"<{name}{kept}>")
        if name in _TEXTS:
            self._text = bytearray()

    def _close(self) -> str:
        tag, name, _, at = self._stack.pop()
        self._counts[tag] -= 1
        if at is None:
            return tag
        if self._text is not None:
            self._parts.append(_escaped(_unescaped(bytes(self._text)).strip()[: _TEXTS[name]]))
            self._text = None
        if name == "other" and at == len(self._parts) - 1:
            self._parts.pop()
            return tag
        self._parts.append(f"</{name}>")
        self._read += 1
        if self._read > MOST_READ:
            raise FeedError(f"has more than the limit of {MOST_READ:,} titles, dates, links and the like")
        return tag


def _escaped(text: str) -> str:
    return html.escape(text.translate(_NOT_XML))


def parse_feed(content: bytes, address: str = "") -> Feed:
    """Episodes come in the feed's order. Items with nothing to hear are left out."""
    text = safe_xml(content)
    if not (digest := _Digest(text)).is_feed:
        is_page = re.search(rb"<(!doctype html|html|body)", text[:4096], re.IGNORECASE)
        raise FeedError("a web page, not a feed" if is_page else "not an RSS or Atom feed")
    if not re.search(rb"</(\w+:)?(rss|channel|feed|rdf)\s*>", text, re.IGNORECASE):
        raise FeedError("the feed is cut off")
    try:
        # Given bytes and not a stream, feedparser would try them as a file name.
        parsed = feedparser.parse(io.BytesIO(bytes(digest)), sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, OverflowError, LookupError, AssertionError, TypeError):
        raise FeedError("too damaged to read as a feed") from None
    return Feed(
        title=speakable(parsed.feed.get("title", "")),
        serial=_text(parsed.feed, "itunes_type").lower() == "serial",
        new_address=resolve(address, _text(parsed.feed, "itunes_new-feed-url")),
        episodes=tuple(filter(None, (_episode(entry, address) for entry in parsed.entries))),
    )


def speakable(title: str) -> str:
    """Return a plain title, less any address: apps use one, secret and all, for want of a name."""
    words = html.unescape(re.sub(r"</?(a|b|i|p|em|br|span|strong)\b[^<>]*>", "", title[:2000]))
    return plain_text(re.sub(r"\b\w++://\S*", "", words))


def _episode(entry: Any, base: str) -> Episode | None:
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
    date = entry.get("published_parsed") or ("updated_parsed" in entry and entry["updated_parsed"])
    chapters = _table(entry, "psc_chapters").get("chapters", [])[:MOST_CHAPTERS]
    return Episode(
        guid=_text(entry, "id"),
        address=resolve(base, address),
        title=speakable(_text(entry, "title")) or "Untitled",
        published=float(calendar.timegm(date)) if date and 1970 <= date[0] < 3000 else None,
        duration_s=_seconds(_text(entry, "itunes_duration")) or None,
        season=_number(_text(entry, "itunes_season")),
        number=_number(_text(entry, "itunes_episode")),
        chapters=tuple(
            Chapter(start_s, speakable(chapter.get("title", "")))
            for chapter in chapters
            if (start_s := _seconds(chapter.get("start", ""))) is not None
        ),
        chapters_address=resolve(base, _table(entry, "podcast_chapters").get("url", "")),
    )


def _text(element: Any, name: str) -> str:
    value = element.get(name)
    return value.strip() if isinstance(value, str) else ""


def _table(element: Any, name: str) -> Any:
    value = element.get(name)
    return value if isinstance(value, dict) else {}


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\d{1,9}", text) else None


def _seconds(text: str) -> float | None:
    if not re.fullmatch(r"(\d{1,4}:){0,2}\d{1,7}(\.\d+)?", text):
        return None
    return parse_clock(text)
