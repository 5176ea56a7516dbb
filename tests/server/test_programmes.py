"""What a box is told of its programmes: their order, their chapters, and what a bleep list holds back."""

import time

import pytest

from newscomm_server.delivery.dispatcher import Dispatcher, deliver
from newscomm_server.delivery.preferences import set_box
from newscomm_server.library import history, jobs, speech, transcripts, words_work
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.web.app import create_app
from newscomm_shared.structure import Chapter, Structure
from newscomm_shared.usage import Listening
from tests.server.stock import restructure, stock
from tests.server.test_delivery import held, say, series

DAY_S = 86400


def configure(server, settings):
    server.home.settings_file.write_text(settings)
    vars(server.home).pop("settings", None)


def daily(server, source, count, every_s=DAY_S):
    for number in range(1, count + 1):
        published = time.time() - (count - number) * every_s
        stock(server.library, "podcast", source, f"{source[0]}{number}", published=published)


def test_a_running_server_keeps_the_day_current(server, monkeypatch):
    dispatcher, now = Dispatcher(server.library), time.time()
    dispatcher.tend()
    day = server.toc().day
    assert abs(day - now // DAY_S) <= 1
    monkeypatch.setattr(time, "time", lambda: now + DAY_S)
    dispatcher.tend()
    assert server.toc().day == day + 1


def test_daily_news_sends_its_newest_first_and_no_backlog(server):
    daily(server, "Morning News", 9)
    daily(server, "Spanish Lessons", 2)
    daily(server, "Weekly News", 2, every_s=7 * DAY_S)
    assert held(server) == "M9 M8 M7 S1 S2 W1 W2"
    assert [entry.id for entry in server.toc().entries if entry.newest_first] == ["M9", "M8", "M7"]
    server.hear("M9", verdict="heard")
    server.hear("M2", position_s=60)
    assert held(server).startswith("M8 M7 M2 S1")
    assert "plays the newest first" in say(server, "why", "M5")


def test_the_admin_sees_the_guess_and_can_overrule_it(server):
    daily(server, "Morning News", 2)
    daily(server, "Spanish Lessons", 2)
    assert "Morning News: podcast, newest first (a guess)" in say(server, "sources")
    assert "oldest first" in say(server, "source", "Morning News", "--first", "oldest")
    assert "newest first," in say(server, "source", "Spanish Lessons", "--first", "newest")
    assert held(server) == "M1 M2 S2 S1"


def test_the_console_shows_the_guess_and_overrules_it(server):
    daily(server, "Morning News", 2)
    client = create_app(server.home).test_client()
    assert "Guess: the newest" in client.get("/sources/1").text
    client.post("/sources/1", data={"kind": "podcast", "speed": 1, "summaries": "never", "first": "oldest"})
    assert held(server) == "M1 M2"


def test_files_copied_at_once_go_by_the_dates_in_their_names(server):
    for title in ("31.12.2026", "02.01.2027", "01.01.2027"):
        stock(server.library, "podcast", "Up Early", title)
    assert held(server) == "02.01.2027 01.01.2027 31.12.2026"


def chaptered(server, titles):
    stock(server.library, "book", "Emma", "Emma")
    chapters = tuple(Chapter(10 * place, title) for place, title in enumerate(titles))
    restructure(server.library, "Emma", Structure(duration_s=3600, chapters=chapters))


def test_a_books_chapters_are_fit_to_show_and_all_names_are_masked(server):
    configure(server, "")
    chaptered(server, ["01 - The Ball", "", "00:20:00.000", "Track 04", "the_darn_picnic"])
    stock(server.library, "podcast", "Darn Good", "ep_01_darn_it")
    set_box(server.library, "car", bleep_words="darn")
    deliver(server.library, "car")

    episode, book = server.toc().entries
    assert (episode.book, book.book) == (False, True)
    titles = ["The Ball", "Chapter 2", "Chapter 3", "Chapter 4", "the bleep picnic"]
    assert book.chapters == tuple(zip(range(0, 50, 10), titles, strict=True))
    voice = server.home.settings.voice
    first = {line.text for line in speech.unspoken(server.library, voice, 999)}
    later = {line.text for line in speech.unspoken(server.library, voice, 999, chapters=True)}
    assert first >= {"bleep Good", "bleep it", "Emma"}
    assert later == set(titles)
    assert not any("darn" in text.casefold() for text in first)


def test_a_book_goes_out_at_once_and_its_chapters_names_follow(server, monkeypatch):
    monkeypatch.setattr("newscomm_server.delivery.outbox.PROMPTS", {})
    monkeypatch.setattr("newscomm_server.delivery.entries.MOST_SPOKEN", 2)
    configure(server, 'whisper = ""')
    chaptered(server, ["The Ball", "", "The Picnic"])
    deliver(server.library, "car")
    assert server.toc().entries[0].files.keys() == {"audio", "structure"}
    server.scan()
    assert server.toc().entries[0].files.keys() - {"audio", "structure"} == {
        "title",
        "programme",
        "chapter-0",
        "chapter-1",
    }


def test_a_bulletins_names_are_spoken_before_a_backlog(server):
    configure(server, "")
    series(server, "podcast", "a", 3)
    deliver(server.library, "car")
    stock(server.library, "news", "World", "n")
    deliver(server.library, "car")
    lines = speech.unspoken(server.library, server.home.settings.voice, 40)
    assert len(lines) == 3
    assert ("World", 1.6) in lines


@pytest.fixture
def untranscribed(server):
    """The listener is in part 2 of a book, and the shortest transcripts are queued first."""
    configure(server, 'voice = ""\nthreads = 1')
    series(server, "podcast", "a", 2, minutes=10)
    series(server, "podcast", "b", 2, minutes=20)
    series(server, "book", "z", 3, minutes=100)
    series(server, "news", "n", 1, minutes=5)
    words_work.follow_setting(server.library)
    history.save_listening(server.library, "car", "z1", Listening(counter=1, verdict="heard"))
    history.save_listening(server.library, "car", "z2", Listening(counter=2, position_s=60))
    return server


def claimed(library, *priorities):
    def claim(priority):
        return iter(lambda: jobs.claim(library, priority, one_pass=False), None)

    return " ".join(job.subject.split()[0] for priority in priorities for job in claim(priority))


def test_what_is_in_progress_is_transcribed_first_then_news_then_each_next_part(untranscribed):
    said = say(untranscribed, "box", "--bleep-english")
    assert "7 of 7 recordings are held back" in said
    assert "First comes 'z: z2', in about 5 minutes. All will take about 14 minutes." in said
    assert "7 of 7 recordings are held back" in say(untranscribed, "status")
    assert claimed(untranscribed.library, Priority.NEWS_WORDS, Priority.BOX_WORDS) == "z2 n1 z3 a1 b1 a2 b2"


def test_checks_that_were_already_queued_follow_the_listener(untranscribed):
    library = untranscribed.library
    for recording_id in ("a1", "b2", "n1", "z2"):
        transcripts.save(library, recording_id, [], [])
    say(untranscribed, "box", "--bleep-english")
    history.save_listening(library, "car", "b2", Listening(counter=3, position_s=60))
    deliver(library, "car")
    assert claimed(library, Priority.ANNOTATIONS) == "b2 z2 n1 a1"


def test_the_console_says_what_a_list_will_hold_back(untranscribed):
    client = create_app(untranscribed.home).test_client()
    form = {"budget_mb": 4000, "hours_ahead": 20, "bleep_words": "darn"}
    page = client.post("/boxes/car", data=form, follow_redirects=True).text
    assert "next sync. 7 of 7 recordings are held back" in page
    assert client.get("/boxes/car").text.count("held back") == 1 + 7


def test_lifting_a_list_holds_nothing_back_and_hurries_nothing(untranscribed):
    say(untranscribed, "box", "--bleep-english")
    assert "held" not in say(untranscribed, "box", "--no-bleep-english") + say(untranscribed, "status")
    assert not claimed(untranscribed.library, Priority.NEWS_WORDS, Priority.BOX_WORDS)


def test_a_recording_that_cannot_be_checked_is_named(untranscribed):
    say(untranscribed, "box", "--bleep-english")
    job = jobs.claim(untranscribed.library, Priority.NEWS_WORDS, one_pass=False)
    assert job.stage is Stage.TRANSCRIBE
    jobs.postpone(untranscribed.library, job, "no model")
    assert "1 cannot be checked for now, such as 'z: z2': no model." in say(untranscribed, "status")
