import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.opml import Outline, parse_opml, write_opml
from newscomm_server.feeds.parse import parse_feed
from newscomm_shared.cli import main
from tests.server.feeds.publisher import item, rss

OPML = """<?xml version="1.0" encoding="UTF-8"?>
<opml><body><outline text="Folder"><outline text="Café" xmlUrl="https://a.example/?a=1&amp;copy=2"/>
</outline></body></opml>"""


def test_every_sample_gives_its_expected_count(data, capsys):
    with (data / "feeds/expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    found = {}
    for row in rows:
        assert main(["feed", str(data / "feeds" / row["file"]), "--json"]) == 0
        lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        found[row["file"]] = len(lines), len({line.get("id", at) for at, line in enumerate(lines)})
    assert found == {row["file"]: (int(row["episodes_or_feeds"]), int(row["distinct_ids"])) for row in rows}


@pytest.mark.parametrize(
    "content",
    [
        b"\n\n" + rss(item(1)),
        rss(item(1), title="Q & A&nbsp;"),
        rss(item(1, extra="<description>a<br>b \x0b</description>")),
        rss(item(1)) + b"<!-- cached --> Warning: junk",
        rss(item(1, extra='<description><![CDATA[<!ENTITY a "&b;&b;">]]></description>')),
    ],
)
def test_a_badly_formed_feed_is_read_all_the_same(content):
    (episode,) = parse_feed(content).episodes
    assert (episode.title, episode.address, episode.guid) == ("Episode 1", "/1.wav", "guid-1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("parse", [parse_feed, parse_opml])
@pytest.mark.parametrize("entity", ['"&a;&a;&a;"', f'"{"x" * 5000}"', 'SYSTEM "secret.txt"'])
def test_entities_that_could_expand_are_refused(entity, parse, encoding):
    text = f'<?xml version="1.0"?><!-- <a --><!DOCTYPE rss [<!ENTITY b {entity}>]><rss>&b;</rss>'
    with pytest.raises(FeedError, match="entities"):
        parse(text.encode(encoding))


def test_a_body_that_names_a_file_is_not_opened(tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss(item(1)))
    with pytest.raises(FeedError, match="not an RSS"):
        parse_feed(bytes(tmp_path / "feed.xml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [OPML, OPML.replace("\n", "\r\n"), "\n" + OPML.replace("&amp;", "&")])
def test_opml_reads_the_same_however_it_was_saved(text, encoding):
    assert parse_opml(text.encode(encoding)) == [Outline("Café", "https://a.example/?a=1&copy=2")]


@given(st.text("ab&<>\"'=;%é?", min_size=1))
def test_an_exported_address_comes_back_unchanged(text):
    outlines = [Outline('Q & "A"', f"https://a.example/{text}", "news")]
    assert parse_opml(write_opml(outlines)) == outlines


@given(st.integers(0, 700), st.integers(0, 30), st.sampled_from([b"", b"<", b"&#xD800;", b"<![", b"\xff"]))
def test_damage_gives_a_feed_or_a_cause(at, lost, junk):
    content = rss(item(1, extra='<psc:chapters><psc:chapter start="1" title="a"/></psc:chapters>'))
    try:
        assert len(parse_feed(content[:at] + junk + content[at + lost :]).episodes) <= 1
    except FeedError as error:
        assert str(error)
