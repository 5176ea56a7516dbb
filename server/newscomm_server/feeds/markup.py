"""Read XML that may be badly formed, in time and memory that grow no faster than it does."""

import codecs
import html
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from html.entities import html5
from pathlib import Path
from typing import NamedTuple

from feedparser.encodings import convert_to_utf8

from newscomm_server.feeds.addresses import LONGEST, FeedError

LARGEST_BYTES = 50_000_000
MOST_TAGS = 2_000_000  # The densest real feeds would have 1.5 million in 50 MB.
LONGEST_TEXT = LONGEST + 1  # An address that has been cut is still too long to be requested.
_DOCTYPE = re.compile(rb"(?>\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE", re.DOTALL)
# An entity that only names a character, such as nbsp, cannot multiply.
_RISKY_ENTITY = re.compile(rb"""<!ENTITY(?!\s+\w+\s+["'](&#\w{1,7};|[^&%"']{0,8})["']\s*>)""")
_DECLARED = re.compile(rb"""\s*+<\?xml[^>]{0,200}encoding=["']([\w.:-]{1,40})["']""")
_NOT_CHARSETS = ("utf-", "idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape")

# Once begun, a match never fails, which keeps the search linear. A stray quotation mark quotes nothing.
_MARKUP = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
    | <(?P<end>/?)(?P<name>[A-Za-z_][\w.:-]*+)
      (?P<rest>(?: [^<>=]++ | =\s*+(?:"[^"]*+"|'[^']*+')(?=\s|/?>|\w++=) | = )*+) >?""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""([\w.:-]++)\s*+(?:=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")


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
            name: unescaped(value or b"").strip()[:LONGEST_TEXT]
            for name, value in found
            if name in wanted or name.startswith("xmlns")
        }


def read_document(path: Path) -> bytes:
    """Read no more than it takes for `safe_xml` to refuse a file."""
    with path.open("rb") as file:
        return file.read(LARGEST_BYTES + 1)


def safe_xml(content: bytes, charset: str = "") -> bytes:
    """Return a document as UTF-8, unless it is too large or could expand. `charset` is its server's word."""
    if len(content) > LARGEST_BYTES:
        raise FeedError(f"larger than the limit of {LARGEST_BYTES // 1_000_000} MB")
    text = _as_utf8(content, charset)
    if text.count(b"<") > MOST_TAGS:
        raise FeedError(f"has more than the limit of {MOST_TAGS:,} tags")
    entity = _RISKY_ENTITY.search(text)
    if entity and (_DOCTYPE.match(text) or not re.search(rb"<\w", text[: entity.start()])):
        raise FeedError("declares XML entities, which could expand without limit or read files")
    return text


def _as_utf8(content: bytes, served_as: str) -> bytes:
    # An editor writes a byte order mark and leaves the old declaration, so the mark wins.
    if (marked := json.detect_encoding(content)) != "utf-8":
        return content.decode(marked, "replace").encode()
    # Servers name a default charset for all that they send, so it never overrules the document itself.
    declared = _DECLARED.match(content)
    charset = (declared and _codec(declared[1].decode())) or (
        _codec(served_as) if served_as and not _has_sound_utf8(content) else ""
    )
    charset = charset or "utf-8"
    # The new line hides the declaration from feedparser's own search for it.
    return bytes(
        convert_to_utf8({"content-type": f"application/xml; charset={charset}"}, b"\n" + content, {})
    )


def _codec(charset: str) -> str:
    with suppress(LookupError, ValueError):
        if not (name := codecs.lookup(charset).name).startswith(_NOT_CHARSETS):
            return name
    return ""


def _has_sound_utf8(content: bytes) -> bool:
    try:
        return not content.decode().isascii()
    except UnicodeDecodeError:
        return False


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


def unescaped(text: bytes, most_bytes: int = 10 * LONGEST_TEXT) -> str:
    """People paste addresses in without escaping them, so `&copy=2` must stay as it is."""

    def character(found: re.Match[str]) -> str:
        return html5.get(found[1], found[0]) if found[1] else html.unescape(found[0])

    start = text.strip()[:most_bytes].decode(errors="ignore")
    return re.sub(r"&(?:(\w++;)|#\w{1,10};)", character, start)
