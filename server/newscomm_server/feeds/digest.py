"""A well-formed digest of a feed: only the elements that we read, each cut to length.

feedparser takes quadratic time over many kinds of input, so it is given this. To read another element, add it
to `_TEXTS` or `_EMPTY`. Show notes and transcripts go past feedparser, as `Extras`: it is slow over the
first, and keeps only one of the second.
"""

import html
import re
from collections import Counter
from typing import NamedTuple

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.markup import LONGEST_TEXT, Tag, markup, unescaped
from newscomm_server.feeds.show_notes import LONGEST_NOTES

MOST_READ = 500_000  # Elements in the digest. An episode has about ten, and one for each chapter.
_NOT_XML = dict.fromkeys([*range(0x09), 0x0B, 0x0C, *range(0x0E, 0x20), 0xFFFE, 0xFFFF], " ")
_PREFIXES = {
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "http://search.yahoo.com/mrss": "media",
    "http://search.yahoo.com/mrss/": "media",
    "http://podlove.org/simple-chapters": "psc",
    "https://github.com/podcastindex-org/podcast-namespace/blob/main/docs/1.0.md": "podcast",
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
    **dict.fromkeys(("guid", "id", "itunes:new-feed-url"), LONGEST_TEXT),
    **dict.fromkeys(("title", "dc:title", "media:title"), 2000),
    **dict.fromkeys(("itunes:type", "itunes:duration", "itunes:season", "itunes:episode", *_DATES), 100),
    **dict.fromkeys(("language", "podcast:season", "podcast:episode"), 100),
}
_EMPTY = {"enclosure", "link", "media:content", "podcast:chapters", "psc:chapters", "psc:chapter"}
_NOTES = {"description", "summary", "content", "content:encoded", "itunes:summary"}
_MOST_TIMES = 500_000  # In all of a feed's show notes. Later notes are passed over.
_MOST_TRANSCRIPTS = 200  # Of one episode.
_MINUTES = re.compile(rb":(?<=\d:)[0-5]\d")
# A title or a link within one of these is not the episode's.
_ASIDES = {"image", "textinput", "source", *_NOTES}
_ATTRIBUTES = {"url", "href", "uri", "type", "rel", "start", "title", "ispermalink", "rdf:about", "xml:base"}


class _Open(NamedTuple):
    tag: str  # As it was written.
    name: str  # With the usual prefix.
    default_prefix: str
    at: int | None  # Where it begins in the digest, if it is there.


class Extras(NamedTuple):
    """An item that has any holds an element `extras`, whose `index` is their place in the digest's list."""

    notes: list[str]  # Only those that may list times.
    transcripts: list[dict[str, str]]
    fullest_notes: list[str]  # One at most.


class Digest:
    """Elements keep their depth, by which feedparser chooses among titles."""

    def __init__(self, text: bytes) -> None:
        self.is_feed = False
        self.categories: set[str] = set()
        self.extras: list[Extras] = []
        self._extras = Extras([], [], [])  # Of the item that is open.
        self._notes: bytearray | None = None  # Gathered within an element of _NOTES.
        self._parts: list[str] = []
        self._stack = [_Open("", "rss", "", None)]
        self._counts: Counter[str] = Counter()
        self._prefixes: dict[str, str] = {}
        self._text: bytearray | None = None  # Gathered within an element of _TEXTS.
        self._read = self._times = 0
        for one in markup(text):
            if isinstance(one, Tag):
                if self._notes is not None:
                    self._notes += f"<{'' if one.opens else '/'}{one.name.rpartition(':')[2]}>".encode()
                if one.opens:
                    self._open(one)
                while one.closes and self._counts[one.name] and self._close() != one.name:
                    pass
            elif self._text is not None:
                self._text += one
            elif self._notes is not None:
                self._notes += one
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
        if outer.name in _ITEMS and outer.at is not None:
            if name in _NOTES:
                self._notes = bytearray()
            elif name == "podcast:transcript" and len(self._extras.transcripts) < _MOST_TRANSCRIPTS:
                self._extras.transcripts.append(tag.attributes(("url", "type", "language")))
        if (outer.at is not None or len(self._stack) == 1) and self._text is None and name not in _ASIDES:
            at = len(self._parts)
            self.is_feed |= name in _ROOTS
            if name == "itunes:category" and outer.name in _ROOTS:
                self.categories.add(tag.attributes(("text",)).get("text", "")[:100])
            if name in _ROOTS or name in _ITEMS or name in _TEXTS or name in _EMPTY:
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

    def _keep_notes(self, notes: bytes) -> None:
        if len(notes.strip()) > sum(map(len, self._extras.fullest_notes)):
            self._extras.fullest_notes[:] = [unescaped(notes, LONGEST_NOTES)]
        if (times := len(_MINUTES.findall(notes))) > 1 and self._times < _MOST_TIMES:
            self._times += times
            self._extras.notes.append(unescaped(notes, LONGEST_NOTES))

    def _close(self) -> str:
        tag, name, _, at = self._stack.pop()
        self._counts[tag] -= 1
        if self._notes is not None and self._stack[-1].name in _ITEMS:
            self._keep_notes(bytes(self._notes[:LONGEST_NOTES]))
            self._notes = None
        if at is None:
            return tag
        if name in _ITEMS and any(self._extras):
            self._parts.append(f'<extras index="{len(self.extras)}"></extras>')
            self.extras.append(self._extras)
            self._extras = Extras([], [], [])
        if self._text is not None:
            self._parts.append(_escaped(unescaped(bytes(self._text)).strip()[: _TEXTS[name]]))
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
