"""Times in show notes."""

from xml.sax.saxutils import escape

import pytest

from newscomm_server.feeds.parse import parse_feed
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import item, rss
from tests.server.stock import structure_of

TOPICS = [("2:05", "Ferries"), ("12:34", "Q&amp;A"), ("1:02:03", "Am I late?")]
CHAPTERS = ((125, "Ferries"), (754, "Q&A"), (3723, "Am I late?"))


def listed(form):
    return "".join(form.format(*topic) for topic in TOPICS)


def described(notes):
    return f"<description>{escape(notes)}</description>"


def chapters(extra):
    first, second = parse_feed(rss(item(1, extra=extra), item(2))).episodes
    assert not second.chapters
    return first.chapters


@pytest.mark.parametrize(
    "form",
    [
        "{} {}\n",
        "({}) - {}<br/>",
        "<p>{1} [{0}]</p>",
        '<li><a href="#t={0}"><b>{0}</b></a>&nbsp;\u2013 {1}</li>',
        "<li>\n<a>{}</a>\n{}\n</li>",
        "<tr><td>{}</td><td>{}</td></tr>",
        "\u2022 [{}]: {}\r\n",
        "1. {} | {}\n",
        "{0} - 1:10:00 {1}\n",
        "({}) {} ",
        "{1} ({0}), ",
    ],
)
def test_the_ways_of_listing(form):
    notes = f"<p>Live at 7:30 pm.</p>{listed(form).rstrip(', ')}<p>Duration: 75:00</p>"
    assert chapters(described(notes)) == CHAPTERS


@pytest.mark.parametrize(
    "element",
    [
        "<content:encoded><![CDATA[{}]]></content:encoded>",
        "<description>Ferries and more.</description><itunes:summary>{}</itunes:summary>",
        '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{}</div></content>',
    ],
)
def test_the_places_for_notes(element):
    assert chapters(element.format(listed("<p>{} {}</p>"))) == CHAPTERS


@pytest.mark.parametrize(
    "notes", ["Hello 0:00\nShips - 5:00\nBye 9:10", "In it: 00:00 Hello 05:00 Ships 09:10 Bye"]
)
def test_looser_forms_must_begin_at_the_start(notes):
    assert chapters(described(notes)) == ((0, "Hello"), (300, "Ships"), (550, "Bye"))


def test_stray_lines_are_left_out():
    notes = "7:30 pm is when we meet\n" + listed("{} {}\n") + "1:05:00 Ad break\n0:45 Last week's best"
    assert chapters(described(notes)) == CHAPTERS


@pytest.mark.parametrize(
    "notes",
    [
        "We meet at 7:30 pm, eat at 8:15 and leave at 9:41.",
        "1:10 pm Lunch\n2:20 p.m. Talk\n4:31 PM Tea",
        "18:00 Doors\n19:30 Talk\n21:15 Drinks",
        "8 May: Leeds (16:30)\n9 May: York (17:00)\n10 May: Hull (19:45)",
        "John 3:16\nRomans 8:28\nLuke 15:11",
        "Love (John 3:16)\nHope (Romans 8:28)\nHome (Luke 15:11)",
        "3:16 For God so loved\n3:17 For God sent not\n3:18 He that believeth",
        "Kiel - Berlin 21:19\nEssen - Ulm 25:23\nHalle - Jena 31:28",
        "28:24 Kiel win\n21:19 Essen lose\n31:28 Halle win",
        "Duration: 45:00\nRecorded 10:15",
        "00:00 Pre-roll\n15:12 Mid-roll 1\n31:07 Ad break #2",
        "Ad breaks: (12:31) (25:02) (41:17)",
        "05:11 Ad for socks\n21:12 Sponsor: Socks\n41:13 Ad for hats",
        "Blue (2:41)\nRed (3:15)\nGreen (4:52)",
    ],
)
def test_other_numbers_are_no_chapters(notes):
    assert not chapters(f"{described(notes)}<itunes:duration>45:00</itunes:duration>")


def test_the_feeds_own_chapters_win_and_the_shows_notes_are_no_episodes():
    notes = described(listed("{} {}\n"))
    own = '<psc:chapters><psc:chapter start="10" title="Own"/></psc:chapters>'
    assert chapters(notes + own) == ((10, "Own"),)
    assert not parse_feed(rss(item(1), extra=notes)).episodes[0].chapters


@pytest.mark.parametrize("unit", ["1:11 ", "(1:11", "<a ", " ", "&#1", "0:00 a\n", "ad ", "-", "<p>"])
def test_bulk_is_passed_over(unit):
    assert not chapters(described("1:11 2:22 " + unit * 300_000))


@pytest.mark.parametrize(("path", "second"), [("/missing", (25, "Noted")), ("/chapters", (10, "Real"))])
def test_notes_stand_in_for_a_file_of_chapters(server, show, site, path, second):
    site.pages["/1.wav"] = sound(1, seconds=30)
    site.pages["/chapters"] = b'{"chapters": [{"startTime": 10, "title": "Real"}]}'
    show.publish(item(1, extra=described("0:00 Hello\n0:25 Noted") + f'<podcast:chapters url="{path}"/>'))
    show.subscribe()
    assert structure_of(server.library, show.work()[0].id).chapters[-1] == second
