"""A publisher's own transcript, from the feed to the library."""

import io
import logging
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import soundfile

from newscomm_server.feeds import subscriptions
from newscomm_server.feeds.parse import parse_feed
from newscomm_server.home import Home
from newscomm_server.library import episodes, media, published, removal, transcripts
from newscomm_server.library.backup import back_up
from newscomm_server.library.database import MIGRATIONS, Library
from newscomm_server.library.jobs import Priority
from newscomm_server.library.restore import restore
from newscomm_server.words.transcript import Sentence, webvtt
from tests.server.feeds.conftest import Show
from tests.server.feeds.publisher import etag, item, reply, rss
from tests.server.stock import stock

SAID = [Sentence(1, 2, "Ann", "Gr\u00fc\u00df Gott.")]


def link(address, kind="text/vtt", more=""):
    return f'<podcast:transcript url="{address}" type="{kind}" {more}/>'


@pytest.fixture
def talk(real_or_generated):
    """Return twelve pieces of speech with pauses between them, and their sentences."""
    path = real_or_generated("word-timings/mfa_michael_acoustic_corpus.flac", "acoustic.flac")
    samples, rate = soundfile.read(path)
    parts, sentences, at_s = [], [], 0.0
    for length_s in (2, 3.5, 2.5, 4, 1.5, 3, 4.5, 2, 3.5, 1.5, 4, 2.5):
        parts += [
            np.zeros(rate // 2),
            np.resize(samples[round(1.1 * rate) : 3 * rate], round(length_s * rate)),
        ]
        sentences.append(Sentence(at_s + 0.5, at_s := at_s + 0.5 + length_s, "Voice", "Some words."))
    content = io.BytesIO()
    soundfile.write(content, np.concatenate(parts), rate, format="WAV")
    return content.getvalue(), sentences


@pytest.mark.parametrize(
    ("links", "chosen"),
    [
        ([link("/j", "application/json"), link("/v"), link("/s", "application/srt")], "/v"),
        ([link("/j", "application/json"), link("/s", "application/x-subrip")], "/s"),
        ([link("/h", "text/html"), link("/j", "Application/JSON; charset=utf-8")], "/j"),
        ([link("/h.vtt", "text/html"), link("/t", "text/plain"), link("")], ""),
        ([link("/a.srt?key=1", "")], "/a.srt?key=1"),
        ([link("/es", more='language="es"'), link("/en", "text/srt", 'language="EN"')], "/en"),
    ],
)
def test_the_best_transcript_is_chosen(links, chosen):
    feed = parse_feed(rss(item(1, extra="".join(links)), item(2), extra="<language>en-GB</language>"))
    assert [one.transcript_address for one in feed.episodes] == [chosen, ""]


@pytest.mark.parametrize("fits", [True, False])
def test_it_is_kept_only_if_it_fits(server, show, site, talk, fits, caplog):
    caplog.set_level(logging.INFO)
    site.pages["/1.wav"], sentences = talk
    timed = sentences if fits else [one._replace(start_s=one.start_s + 1.1) for one in sentences]
    site.pages["/words"] = webvtt(one._replace(speaker="") for one in timed).encode()
    show.publish(item(1, extra=link("/words")))
    show.subscribe()
    (episode,) = show.work()
    assert published.sentences_of(server.library, episode.id) == sentences * fits
    assert ("goes without" not in caplog.text) == fits
    assert not transcripts.has_transcript(server.library, episode.id)
    assert not list(server.home.downloads.iterdir())
    sent = [path.read_bytes() for path in server.home.boxes.rglob("*") if path.is_file()]
    assert sent
    assert not any(b"Some words" in content for content in sent)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (reply(404), "answered 404"),
        (reply(200, Content_Length=30_000_000), "limit of 20 MB"),
        (b"<html>Log in</html>", "not WebVTT"),
        (b"WEBVTT\n\xff", "not UTF-8"),
    ],
)
def test_a_failure_costs_a_line_in_the_log(server, show, site, page, cause, caplog):
    site.pages["/words"] = page
    show.publish(item(1, extra=link("/words?secret")))
    show.subscribe()
    assert [episode.state for episode in show.work()] == ["ready"]
    assert cause in caplog.text
    assert "secret" not in caplog.text
    assert not list(server.home.downloads.iterdir())


def test_another_private_host_is_not_asked(show, neighbour):
    show.publish(item(1, extra=link(f"{neighbour.root}/words")))
    show.subscribe()
    assert [episode.state for episode in show.work()] == ["ready"]
    assert not neighbour.requests


def test_unsubscribing_forgets_the_address(server, show):
    show.publish(item(1, extra=link("/words")))
    show.subscribe()
    show.work()
    subscriptions.unsubscribe(server.library, "Show")
    assert [one.transcript_address for one in episodes.episodes_of(server.library, 1)] == [""]


def test_it_survives_a_restore_and_goes_with_its_audio(server, tmp_path):
    library = server.library
    revised, cleared = "One", "Two"
    for recording_id in (revised, cleared):
        stock(library, "podcast", "Show", recording_id)
        published.save(library, recording_id, SAID)
    back_up(library, tmp_path / "backup")
    media.attach(library, revised, {"audio": media.files_of(library, cleared)["audio"]})
    assert published.sentences_of(library, revised) == []
    assert published.sentences_of(library, cleared) == SAID
    removal.remove(library, cleared, "heard")
    assert published.sentences_of(library, cleared) == []
    restore(Home(tmp_path / "new"), tmp_path / "backup")
    with Library(Home(tmp_path / "new")) as restored:
        assert published.sentences_of(restored, revised) == SAID


def test_an_earlier_library_gains_both_from_an_unchanged_feed(server, site):
    site.pages["/feed"] = rss(
        item(1, extra=link("/words") + "<description>0:00 A\n1:00 B</description>"), item(2)
    )
    server.library.close()
    server.home.database.unlink()
    with closing(sqlite3.connect(server.home.database)) as old, old:
        old.executescript("".join(path.read_text() for path in MIGRATIONS[:8]) + "PRAGMA user_version = 8")
        old.execute("INSERT INTO sources (origin, name, kind) VALUES ('feed/1', 'Show', 'podcast')")
        old.execute(
            "INSERT INTO feeds (source_id, address, fingerprint, own_host, etag) VALUES (1, ?, '', ?, ?)",
            [f"{site.root}/feed", "127.0.0.1", etag(site.pages["/feed"])],
        )
        old.execute(
            "INSERT INTO episodes VALUES (1, 1, 'guid-1', '', '', NULL, 1, '', '[]', '', 1, 0, NULL, NULL)"
        )
        old.execute(
            """INSERT INTO jobs (stage, subject, version, priority, rank, due, state)
            VALUES ('poll', 1, 1, ?, 0, 0, 'waiting')""",
            [Priority.POLL],
        )
    with Library(server.home) as server.library:
        Show(server, site).work()
        episode = episodes.episode_by_id(server.library, 1)
    assert episode.transcript_address == f"{site.root}/words"
    assert episode.chapters == [[0, "A"], [60, "B"]]
