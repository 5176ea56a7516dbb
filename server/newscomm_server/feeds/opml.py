"""Lists of subscriptions, as podcast apps exchange them."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree import ElementTree

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.parse import safe_xml, speakable

_KIND = "newscommKind"


class Outline(NamedTuple):
    title: str
    address: str
    kind: str | None = None


def is_opml(content: bytes) -> bool:
    root = re.search(rb"<(opml|rss|feed|rdf|html)\b", safe_xml(content), re.IGNORECASE)
    return root is not None and root[1].lower() == b"opml"


def parse_opml(content: bytes) -> list[Outline]:
    """Return the feeds, from folders of any depth."""
    if not is_opml(content):
        raise FeedError("not an OPML file")
    text = re.sub(rb"<\?xml[^<>]*\?>", b"", safe_xml(content))
    # People paste addresses in without escaping them.
    text = re.sub(rb"&(?!(amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", b"&amp;", text)
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise FeedError(f"damaged OPML: {error}") from None
    outlines = []
    for element in root.iter():
        fields = {name.lower(): value.strip() for name, value in element.attrib.items()}
        if address := fields.get("xmlurl"):
            title = speakable(fields.get("title") or fields.get("text", ""))
            outlines.append(Outline(title, address, fields.get(_KIND.lower())))
    return outlines


def write_opml(outlines: Iterable[Outline]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "NewsComm subscriptions"
    body = ElementTree.SubElement(root, "body")
    for title, address, kind in outlines:
        extra = {_KIND: kind} if kind else {}
        ElementTree.SubElement(body, "outline", extra, type="rss", text=title, title=title, xmlUrl=address)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
