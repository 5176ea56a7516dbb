"""Back catalogues, starts and changes of kind, from the admin's command to what the box plays."""

from itertools import permutations

import pytest

from newscomm_server.feeds.show_notes import LONGEST_TEXT, as_text
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers import worker
from newscomm_server.web.app import create_app
from tests.keeping import family as in_process
from tests.keeping.family import json_in, wav
from tests.server.feeds.publisher import HOUR, START, item, reply, rss

NOTES = "<description><![CDATA[<p>With Zo\u00eb &amp; a <b>ferry</b>.</p><p>&lt;i&gt;</p>]]></description>"


@pytest.fixture(autouse=True)
def no_extras(monkeypatch):
    """Summaries and fingerprints take most of the time, and matter to nothing here."""

    def do_next_job(library, priority, *, one_pass):
        if priority < Priority.EXTRAS:
            return worker.do_next_job(library, priority, one_pass=one_pass)
        return library.run("UPDATE jobs SET state = 'done' WHERE priority = ?", priority)

    monkeypatch.setattr(in_process, "do_next_job", do_next_job)


def episodes(*numbers):
    return [f"Episode {number}" for number in numbers]


def publish(site, last=15):
    site.pages["/feed"] = rss(*(item(n, extra=NOTES * (n == 4)) for n in range(last, 0, -1)))


@pytest.fixture
def show(family, site):
    publish(site)
    family.admin("feed", "add", f"{site.root}/feed")
    return family


@pytest.fixture
def book(family):
    for number in range(1, 5):
        family.drop(f"books/Emma/Chapter {number}.wav", wav(number, 8))
    family.exchange()
    return family


def listed(family, *words):
    return json_in(family.admin("feed", "episodes", "Show", *words, "--json", "--notes"))


def test_every_episode_is_listed_and_found_by_its_title_or_notes(show):
    assert [one["title"] for one in listed(show)] == episodes(*range(1, 16))
    assert [one["state"] for one in listed(show)[11:13]] == ["available", "fetching"]
    assert [one["title"] for one in listed(show, "episode", "1")] == episodes(1)
    assert [one["notes"] for one in listed(show, "ZOE", "ferr")] == ["With Zo\u00eb & a ferry.\n<i>"]
    assert listed(show, "%") == []
    assert "has not been fetched" in show.admin("why", "Episode 7")


def test_a_feed_from_before_catalogues_gains_its_notes_though_it_is_unchanged(show):
    show.sql("DELETE FROM show_notes")
    show.sql("UPDATE episodes SET words = ''")
    show.sql("UPDATE feeds SET etag = NULL, own_serial = NULL, serial = 1")  # It was once a book.
    show.scan()
    assert len(listed(show, "ferry", "4")) == 1
    assert show.sql("SELECT serial FROM feeds") == [(0,)]


def test_notes_are_plain_short_and_without_secrets():
    notes = "<style>p{}</style>a\x1b[2J<!-- b --><br>https://me:pw@127.0.0.1/rss?key=1 1 < 2<script>c"
    assert as_text(notes) == "a [2J\nhttps://127.0.0.1/… 1 < 2"
    assert len(as_text("word " * 100_000)) == LONGEST_TEXT


def test_send_and_fetch_reach_episodes_that_were_never_downloaded(show):
    show.admin("source", "Show", "--kind", "news")
    assert show.exchange() == episodes(15)
    assert "'Episode 1' goes to car once it is fetched" in show.admin("send", "episode 1")
    show.admin("feed", "fetch", "Show", "2")
    assert show.exchange() == episodes(15, 1)
    assert show.scan()["Episode 2"]["state"] == "ready"


def test_a_start_moves_a_box_that_was_in_a_later_episode_and_can_be_undone(show, site):
    site.pages["/13.wav"] = wav(13, 8)
    assert show.exchange() == episodes(13, 14, 15)
    show.drive("wait:3")
    show.admin("source", "Show", "--start-at", "episode 2")
    assert show.exchange() == episodes(2, 3, 4)
    assert "'Episode 5' comes first" in show.admin("why", "Episode 13")
    show.admin("source", "Show", "--clear-start")
    assert show.exchange() == episodes(13, 14, 15)
    assert show.shelf()["Episode 13"]["position_s"] > 0


def test_a_start_follows_the_listener_and_joins_what_was_there(show):
    show.exchange()
    show.admin("source", "Show", "--start-at", "9")
    show.exchange()
    assert show.drive("drop")["title"] == "Episode 10"
    show.sync()
    show.scan()
    assert show.exchange() == episodes(*range(10, 16))


def test_nothing_plays_ahead_of_a_start_that_will_not_download(show, site):
    site.pages["/2.wav"], sound = reply(503), site.pages["/2.wav"]
    show.admin("source", "Show", "--start-at", "2")
    assert show.exchange() == []
    site.pages["/2.wav"] = sound
    assert show.exchange() == episodes(2, 3, 4)


@pytest.mark.parametrize(("words", "answer"), [("episode", "15 titles match"), ("16", "no episode of Show")])
def test_words_that_name_no_one_episode_change_nothing(show, words, answer):
    code, text = show.attempt("source", "Show", "--kind", "book", "--start-at", words)
    assert code and answer in text
    assert "Show: podcast, 1x" in show.admin("sources")


def test_a_book_goes_back_though_the_box_played_on_before_it_was_told(book):
    assert book.drive("next-part drop wait:1")["title"] == "Chapter 3"
    book.exchange()
    book.admin("source", "Emma", "--start-at", "chapter", "2")
    book.drive("wait:2")
    assert book.exchange() == ["Chapter 2", "Chapter 3", "Chapter 4"]
    assert book.drive("wait:0.2")["title"] == "Chapter 2"
    assert book.drive("next-part wait:1")["title"] == "Chapter 3"
    book.exchange()
    assert book.drive("wait:0.2")["title"] == "Chapter 3"


def test_a_book_skips_ahead_and_an_undo_gives_back_its_verdicts(book):
    book.drive("drop wait:1")
    book.exchange()
    book.admin("source", "Emma", "--start-at", "4")
    assert book.exchange() == ["Chapter 4"]
    book.admin("source", "Emma", "--start-at", "1")
    assert len(book.exchange()) == 4
    book.admin("source", "Emma", "--clear-start")
    assert book.exchange() == ["Chapter 2", "Chapter 3", "Chapter 4"]
    assert book.attempt("source", "Emma", "--clear-start").code


@pytest.mark.parametrize(("before", "after"), list(permutations(("news", "podcast", "book"), 2)))
def test_a_change_of_kind_changes_what_is_fetched_and_sent(family, site, before, after):
    publish(site, 9)
    family.admin("feed", "add", f"{site.root}/feed", "--kind", before)
    family.scan()
    family.admin("source", "Show", "--kind", after)
    kept = (1, 2, 3) * (before == "book")
    expected = {"news": (9,), "podcast": (*kept, 7, 8, 9), "book": (1, 2, 3)}[after]
    assert family.exchange() == episodes(*expected)
    publish(site, 10)
    assert family.exchange() == episodes(
        *{"news": (10,), "podcast": (*expected, 10), "book": expected}[after]
    )


def test_a_podcast_that_becomes_a_book_plays_from_its_first_part_by_number(family, site):
    number = "<itunes:episode>{}</itunes:episode>".format
    site.pages["/feed"] = rss(
        *(item(n, date=START + n % 5 * 99 * HOUR, extra=number(n)) for n in range(1, 6))
    )
    site.pages["/2.wav"] = wav(2, 8)
    family.admin("feed", "add", f"{site.root}/feed")
    assert family.exchange() == episodes(2, 3, 4)
    family.drive("wait:2")
    family.admin("source", "Show", "--kind", "book")
    assert family.exchange()[:4] == episodes(1, 2, 3, 4)
    assert family.drive("wait:0.1")["title"] == "Episode 1"


def test_a_kind_that_was_saved_holds(family, site):
    short = "<itunes:duration>60</itunes:duration>"
    site.pages["/feed"] = rss(item(1, extra=short), title="News")
    assert "(news)" in family.admin("feed", "add", f"{site.root}/feed")
    family.admin("source", "News", "--kind", "podcast")
    site.pages["/feed"] = rss(item(2, extra=short), title="News")
    family.scan()
    assert "News: podcast" in family.admin("sources")


def test_unsubscribing_offers_to_take_what_is_waiting_off_the_boxes(show, site):
    site.pages["/13.wav"] = wav(13, 8)
    show.exchange()
    show.drive("wait:3")
    show.exchange()
    assert "boxes: 2. To take them off: " in show.admin("feed", "remove", "Show")
    show.admin("feed", "remove", "Show", "--off-boxes")
    assert show.exchange() == episodes(13)
    assert "when you unsubscribed" in show.admin("why", "Episode 14")
    show.admin("feed", "add", f"{site.root}/feed")
    assert show.exchange() == episodes(13, 14, 15)


def test_the_console_browses_starts_sends_and_unsubscribes(show):
    client = create_app(show.home).test_client()
    assert "Browse all 15 episodes" in client.get("/sources/1").text
    page = client.get("/sources/1/episodes?words=ferry").text
    assert "&lt;i&gt;" in page and "Episode 4" in page and "Episode 5" not in page and ".wav" not in page
    client.post("/sources/1/start", data={"part": listed(show, "ferry")[0]["id"]})
    client.post("/sources/1/fetch", data={"part": "Episode 1", "box": "car"})
    assert show.exchange() == episodes(1, 4, 5, 6)
    assert show.drive("wait:0.1")["title"] == "Episode 4"
    client.post("/sources/1/unsubscribe", data={"off_boxes": "on"})
    assert show.exchange() == episodes(4)
