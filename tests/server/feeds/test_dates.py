"""Dates and numbers as publishers write them, and get them wrong."""

import re
import time
from datetime import datetime

import pytest

from newscomm_server.delivery.series import start_at
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.parse import parse_feed
from newscomm_server.feeds.subscriptions import subscribe
from newscomm_server.library.back_catalogue import find_part
from newscomm_server.library.sources import find_source
from newscomm_server.library.starts import start_of
from tests.server.feeds.publisher import DAY, HOUR, START, item, reply, rss

SERIAL = "<itunes:type>serial</itunes:type>"
LAST_YEAR = START - 365 * DAY


def published(text, language=""):
    dated = re.sub("<pubDate>.*</pubDate>", f"<pubDate>{text}</pubDate>", item(1))
    return parse_feed(rss(dated, extra=f"<language>{language}</language>")).episodes[0].published


@pytest.mark.parametrize(
    ("text", "language", "instant"),
    [
        ("Tue, 01 Jul 2025 10:00:00 CEST", "", "2025-07-01 08:00"),
        ("Tue, 01 Jul 2025 18:00:00 AEST", "", "2025-07-01 08:00"),
        ("Tue, 01 Jul 2025 18:00:00 ACST", "", "2025-07-01 08:30"),
        ("Tue, 01 Jul 2025 10:00:00 BST", "", "2025-07-01 09:00"),
        ("Tue, 01 Jul 2025 10:00:00 PDT", "", "2025-07-01 17:00"),
        ("Tue, 01 Jul 2025 10:00:00 IST", "hi", "2025-07-01 04:30"),
        ("Tue, 01 Jul 2025 10:00:00 IST", "en-IE", "2025-07-01 09:00"),
        ("Tue, 01 Jul 2025 10:00:00 GMT+2", "", "2025-07-01 08:00"),
        ("Tue, 01 Jul 2025 10:00:00 -0330 (NST)", "", "2025-07-01 13:30"),
        ("Tue, 01 Jul 2025 10:00:00 Europe/Berlin", "", "2025-07-01 08:00"),
        ("Tue, 01 Jul 2025 10:00:00 America/Chicago", "", "2025-07-01 15:00"),
        ("Tue, 01 Jul 25 10:00 XYZ", "", "2025-07-01 10:00"),
        ("Tuesday, July 1, 2025 1:05 PM EDT", "", "2025-07-01 17:05"),
        ("Tue Jul  1 10:00:00 2025", "", "2025-07-01 10:00"),
        ("Tue Jul 01 10:00:00 CEST 2025", "", "2025-07-01 08:00"),
        ("Mo, 01 Dez 2025 10:00:00 +0100", "", "2025-12-01 09:00"),
        ("Mo, 01 Dez 2025", "en", "2025-12-01 00:00"),
        ("Di, 04 Mär 2025 10:00:00 MEZ", "de", "2025-03-04 09:00"),
        ("mar, 02 dic 2025 10:00:00 GMT", "es", "2025-12-02 10:00"),
        ("mar., 02 déc. 2025 10:00:00 CET", "fr", "2025-12-02 09:00"),
        ("Пн, 01 дек 2025 10:00:00 MSK", "ru", "2025-12-01 07:00"),
        ("01 lis 2025 10:00", "hr", "2025-10-01 10:00"),
        ("01 lis 2025 10:00", "pl", "2025-11-01 10:00"),
        ("01.12.2025 10:00", "de", "2025-12-01 10:00"),
        ("2025年12月1日 10:00 JST", "ja", "2025-12-01 01:00"),
        ("2025-12-01T10:00:00.250+05:30", "", "2025-12-01 04:30"),
        ("20251201T100000Z", "", "2025-12-01 10:00"),
        ("2025-12-01", "", "2025-12-01 00:00"),
    ],
)
def test_a_date_gives_the_right_instant(text, language, instant):
    assert published(text, language) == datetime.fromisoformat(f"{instant}Z").timestamp()


@pytest.mark.parametrize(
    "text", ["", "yesterday", "Mon, 01 Jan 0001 00:00:00 +0000", "Mon, 31 Feb 2025 10:00"]
)
def test_what_names_no_day_is_no_date(text):
    assert published(text) is None


@pytest.mark.parametrize("date", [LAST_YEAR, 1, START + 4 * DAY])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("filed", ["", '<itunes:category text="News"/>'])
def test_a_new_item_at_the_newest_end_is_taken_despite_its_date(show, date, way, filed):
    items = [*map(item, range(1, 9)), item(9, date=date), item(10)]
    for count in (8, 9, 9, 10):
        show.publish(*items[:count][::way], extra=filed)
        show.subscribe()
        assert show.wanted()[-2:] == [f"Episode {count - 1}", f"Episode {count}"]


@pytest.mark.parametrize("listed", [1, 3])
def test_a_new_bulletin_with_last_years_date_replaces_the_last(server, show, listed):
    items = []
    for hour in (1, 2, 3):
        items.insert(0, item(hour, date=(LAST_YEAR if hour == 2 else START) + hour * HOUR))
        show.publish(*items[:listed])
        show.subscribe(kind="news")
        show.work()
        assert server.titles() == [f"Episode {hour}"]


@pytest.mark.parametrize("ahead_s", [30 * DAY, 5 * HOUR])
@pytest.mark.parametrize("numbers", [(3, 2, 1), (1, 2, 3), (4, 3, 2)])
def test_an_old_bulletin_dated_ahead_is_not_the_latest(show, ahead_s, numbers):
    now = time.time()
    show.publish(*(item(n, date=now + ahead_s if n == 2 else now - (5 - n) * HOUR) for n in numbers))
    show.subscribe(kind="news")
    assert show.wanted() == [f"Episode {max(numbers)}"]


def test_nor_is_it_when_the_feed_is_sorted_by_date(server, show):
    now = time.time()
    wrong, real = item(1, date=now + 30 * DAY), [item(n, date=now - (5 - n) * HOUR) for n in (3, 2)]
    for items, latest in [([wrong], 1), ([wrong, real[1]], 2), ([wrong, *real], 3)]:
        show.publish(*items)
        show.subscribe(kind="news")
        show.work()
        assert server.titles() == [f"Episode {latest}"]


def test_nor_at_first_sight(show):
    show.publish(item(1, date=time.time() + 30 * DAY), item(3), item(2))
    show.subscribe(kind="news")
    assert show.wanted() == ["Episode 3"]


@pytest.mark.parametrize("step_s", [DAY, 60, 0])
@pytest.mark.parametrize("way", [1, -1])
def test_numbers_that_start_again_go_in_order_of_publication(show, step_s, way):
    items = [
        item(at, title=title, date=START + at * step_s, extra=f"<itunes:episode>{title[1]}</itunes:episode>")
        for at, title in enumerate(["b1", "b2", "b3", "a1", "a2", "a3"])
    ]
    show.publish(*items[::way], extra=SERIAL)
    show.subscribe()
    assert show.wanted() == ["b1", "b2", "b3"]


def test_podcast_seasons_and_numbers_are_read_as_the_itunes_ones(show):
    tags = '<podcast:season name="A">{}</podcast:season><podcast:episode display="B">{}</podcast:episode>'
    labels = [(2, 1), (1, 10), (1, 2.5), (1, 1)]
    show.publish(*(item(at, extra=tags.format(*one)) for at, one in enumerate(labels)), extra=SERIAL)
    show.subscribe()
    assert show.wanted() == ["Episode 3", "Episode 2", "Episode 1"]


def in_pages(site, extra=SERIAL):
    """Three pages, of which the last links to one more."""
    for page, path in enumerate(["/feed", "/page1", "/page2"]):
        link = f'<a:link xmlns:a="http://www.w3.org/2005/Atom" rel="next" href="page{page + 1}"/>'
        site.pages[path] = rss(*(item(9 - 3 * page - at) for at in range(3)), extra=extra + link)


@pytest.mark.parametrize(("extra", "kind"), [(SERIAL, None), ("", "book")])
@pytest.mark.parametrize("end", [reply(404), reply(302, Location="/feed"), rss()])
def test_a_serial_in_pages_starts_at_its_first_part(show, site, extra, kind, end):
    in_pages(site, extra)
    site.pages["/page3"] = end
    show.subscribe(kind=kind)
    assert show.wanted() == ["Episode 1", "Episode 2", "Episode 3"]


def titles(show):
    return {title for (title,) in show.library.rows("SELECT title FROM episodes WHERE listed")}


def test_a_page_that_fails_takes_nothing_from_a_podcast_s_catalogue(show, site):
    in_pages(site, "")
    show.subscribe()
    site.pages |= {"/feed": site.pages["/feed"] + b" ", "/page2": reply(503)}
    show.work(until=5)
    assert (len(titles(show)), show.library.value("SELECT etag FROM feeds")) == (9, None)


def test_a_book_in_pages_is_not_added_again_in_part(show, site):
    in_pages(site, "")
    show.subscribe(kind="book")
    site.pages["/page2"] = reply(503)
    with pytest.raises(FeedError, match="older episodes"):
        show.subscribe()


def test_a_rerun_does_not_move_the_start_and_a_named_feed_is_known_at_a_new_path(show, site):
    show.publish(*map(item, range(1, 9)))
    show.subscribe(name="Mine")
    source = find_source(show.library, "Mine")
    start_at(show.library, source, find_part(show.library, source, "episode 4"))
    key = start_of(show.library, source.id).name_key
    show.publish(*(item(one, date=START + (20 if one == 4 else one) * DAY) for one in range(1, 9)))
    show.work(until=5)
    assert start_of(show.library, source.id).name_key == key
    site.pages["/new"] = site.pages["/feed"]
    assert subscribe(show.library, f"{site.root}/new", name="Mine").source_id == source.id


def test_a_page_that_fails_loses_a_serial_nothing(show, site):
    in_pages(site)
    show.subscribe()
    site.pages |= {"/feed": site.pages["/feed"] + b" ", "/page2": reply(503)}
    show.work(until=5)
    assert "older episodes cannot be listed" in show.trouble()
    assert show.wanted() == ["Episode 1", "Episode 2", "Episode 3"]


@pytest.mark.parametrize(("kind", "asked"), [("podcast", 1), ("news", 0)])
def test_other_feeds_do_without_their_older_pages(show, site, kind, asked):
    in_pages(site, "")
    site.pages["/page1"] = reply(503)
    show.subscribe(kind=kind)
    assert (show.wanted()[-1], len(site.asked("/page1"))) == ("Episode 9", asked)
