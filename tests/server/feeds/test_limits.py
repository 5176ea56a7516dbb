"""Inputs so large that work in proportion to their square would never end."""

import pytest

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.opml import Outline, is_opml, parse_opml
from newscomm_server.feeds.parse import parse_feed
from tests.server.feeds.publisher import item, rss

LONG, MANY = 3_000_000, 100_000
OUTLINE = '<outline text="A" xmlUrl="http://127.0.0.1/"/>'


def numbered(template, count=MANY):
    return "".join(template.format(number) for number in range(count))


BEFORE = {
    "blank lines": lambda: "\n" * LONG,
    "declarations": lambda: "<?xml " + 'encoding="' * MANY,
    "a codec that is no charset": lambda: f'<?xml version="1.0" encoding="punycode"?>{"a" * LONG}',
    "document types": lambda: "<!DOCTYPE a\n" * MANY,
    "default attributes": lambda: f'<!DOCTYPE opml [<!ATTLIST a b CDATA "{"c" * LONG}">]>',
}
WITHIN = {
    "author": lambda: f"<author>{'a' * LONG}</author>",
    "owner": lambda: f"<webMaster>{'a' * LONG}</webMaster><itunes:author>{'a.' * LONG}</itunes:author>",
    "date": lambda: f"<updated>{'1' * LONG}</updated><dc:date>{' ' * LONG}1</dc:date>",
    "categories": lambda: numbered("<category>{}</category>"),
    "keywords": lambda: f"<itunes:keywords>{numbered('{},')}</itunes:keywords>",
    "namespaces": lambda: numbered('<a{0}:b xmlns:a{0}="{0}"/>'),
    "a long namespace": lambda: f'<b xmlns="{"c" * LONG}">{numbered("<a{}/>")}</b>',
    "bases": lambda: '<a xml:base="http://127.0.0.1/">' + '<a xml:base="abc/">' * MANY + "</a>" * MANY,
    "attributes": lambda: "<link " + numbered('a{}="" ') + "/>",
    "open tags": lambda: "<a>" * MANY + "</b>" * MANY,
    "open quotes": lambda: "<a b=\"<a c='" * MANY + "'\">",
    "a long name": lambda: f"<{'a' * LONG} {'b' * LONG}{' ' * LONG}>",
    "blank markup": lambda: '<content type="xhtml">' + "\n" * LONG + "a</content>",
}


@pytest.mark.parametrize("kind", [*BEFORE, *WITHIN])
def test_bulk_is_passed_over(kind):
    before, within = BEFORE.get(kind, str)(), WITHIN.get(kind, str)()
    feed = before.encode() + rss(item(1, extra=within), item(2))
    assert not is_opml(feed)
    assert [episode.title for episode in parse_feed(feed).episodes] == ["Episode 1", "Episode 2"]
    opml = f"{before}<opml><body>{within}{OUTLINE}</body></opml>"
    assert parse_opml(opml.encode()) == [Outline("A", "http://127.0.0.1/")]


def test_too_many_tags_are_refused():
    with pytest.raises(FeedError, match="2,000,000 tags"):
        parse_feed(rss("<item/>" * 2_000_000))


def test_too_much_to_read_is_refused(monkeypatch):
    monkeypatch.setattr("newscomm_server.feeds.digest.MOST_READ", 100)
    assert parse_feed(rss(item(1, extra="<other/>" * 100))).episodes
    with pytest.raises(FeedError, match="limit of 100 "):
        parse_feed(rss(item(1, extra="<enclosure/>" * 100)))


@pytest.mark.parametrize("charset", ["undefined", "unicode_escape", "zlib", "utf-16", "nonsense"])
def test_a_declared_codec_that_cannot_be_meant_is_ignored(charset):
    feed = rss(item(1, title="\\ud800")).replace(b"?>", f' encoding="{charset}"?>'.encode())
    assert parse_feed(feed).episodes[0].title == "\\ud800"


@pytest.mark.parametrize(
    "extra",
    [
        "<image><title>Cover</title></image><source><title>Elsewhere</title></source>",
        "<description><svg><title>Picture</title></svg><br></description>",
        '<description><a href="broken>link</a></description>',
        "<other><title>Deeper</title></other>",
    ],
)
def test_what_lies_within_other_elements_is_not_the_episodes(extra):
    (episode,) = parse_feed(rss(item(1).replace("<item>", f"<item>{extra}"))).episodes
    assert (episode.title, episode.address) == ("Episode 1", "/1.wav")


@pytest.mark.parametrize(
    "outline", ['<outline text="A xmlUrl="a"/>', '<outline xmlUrl="a text="A"/>', '<outline xmlUrl="a/>']
)
def test_a_feed_is_not_lost_in_silence_from_damaged_opml(outline):
    with pytest.raises(FeedError, match="damaged OPML"):
        parse_opml(f"<opml><body>{outline}{OUTLINE}</body></opml>".encode())
