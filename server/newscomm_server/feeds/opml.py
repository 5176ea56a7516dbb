"""Lists of subscriptions, as podcast apps exchange them."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.markup import Tag, markup, safe_xml
from newscomm_server.feeds.parse import speakable
from newscomm_server.titles import plain_text
from newscomm_shared.terminal import harmless

_KIND = "newscommKind"


class Outline(NamedTuple):
    title: str
    address: str
    kind: str | None = None


def is_opml(content: bytes) -> bool:
    root = re.search(rb"<(opml|rss|feed|rdf|html)\b", safe_xml(content), re.IGNORECASE)
    return root is not None and root[1].lower() == b"opml"


def parse_opml(content: bytes, charset: str = "") -> list[Outline]:
    """Return the feeds, from folders of any depth."""
    if not is_opml(content):
        raise FeedError("not an OPML file")
    text = safe_xml(content, charset)
    if not re.search(rb"</opml\s*>", text, re.IGNORECASE):
        raise FeedError("damaged OPML: it is cut off")
    outlines: list[Outline] = []
    for tag in markup(text):
        if not re.search(rb"xmlurl\s*=", tag.rest if isinstance(tag, Tag) else tag, re.IGNORECASE):
            continue
        fields = tag.attributes(("xmlurl", "title", "text", _KIND.lower())) if isinstance(tag, Tag) else {}
        address = fields.get("xmlurl")
        if address is None or re.search(r"""^["']|\s\w++=$""", address):
            raise FeedError(f"damaged OPML: check the quotation marks of feed {len(outlines) + 1}")
        if address:
            title = speakable(fields.get("title") or fields.get("text", ""))
            outlines.append(Outline(title, address, fields.get(_KIND.lower())))
    return outlines


def write_opml(outlines: Iterable[Outline]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "NewsComm subscriptions"
    body = ElementTree.SubElement(root, "body")
    for name, given, kind in outlines:
        # XML has no way to write some characters, and what is stored may hold them.
        title = plain_text(name)
        address = "".join(char if harmless(char) == char else quote(char) for char in given)
        extra = {_KIND: kind} if kind else {}
        ElementTree.SubElement(body, "outline", extra, type="rss", text=title, title=title, xmlUrl=address)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
