"""Servers that fail, move or mislead."""

import gzip
import threading
import time

import pytest

from newscomm_server.feeds import fetch, subscriptions, web
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.library import jobs
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import etag, item, publishing, reply, rss

PAGE = b"<!doctype html><html><body>Sign in</body></html>"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(200, PAGE), "a web page"),
        (reply(200, rss(item(2))[:-20], Content_Length=9999), "cut off"),
        (reply(200, rss(item(2))[:-20], Content_Length=None), "cut off"),
        (reply(404), "404"),
        (reply(429), "429"),
        (reply(301, Location="/feed"), "redirects"),
        (reply(301, Location="/gone"), "404"),
        (reply(302, Location="file:///feed.xml"), "not a valid http"),
        (reply(200, Content_Length=60_000_000), "limit of 50 MB"),
    ],
)
def test_a_bad_answer_stores_nothing_and_is_retried_ever_later(server, show, site, answer, cause):
    show.publish(item(1))
    show.subscribe()
    site.pages["/feed"], waits_s = answer, []
    for _ in range(2):
        show.work(until=5)
        waits_s.append(server.library.value("SELECT due FROM jobs WHERE stage = 'poll'") - time.time())
    assert cause in show.trouble()
    assert 0 < waits_s[0] < waits_s[1]
    assert (show.wanted(), show.address()) == (["Episode 1"], f"{site.root}/feed")
    assert jobs.first_obstacle(server.library, jobs.Priority) is None

    show.publish(item(1), item(2))
    assert len(show.work(until=5)) == 2
    assert not show.trouble()


def test_a_feed_is_limited_after_decompression(show, site):
    site.pages["/feed"] = reply(200, gzip.compress(bytes(51_000_000), 1), Content_Encoding="gzip")
    with pytest.raises(FeedError, match="limit of 50 MB"):
        show.subscribe()
    site.pages["/feed"] = reply(200, gzip.compress(rss(item(1))), Content_Encoding="gzip")
    assert show.subscribe().name == "Show"


def test_a_server_that_drips_is_cut_off(show, site, monkeypatch):
    def drip(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nX: ")
        while not threading.Event().wait(0.02):
            request.wfile.write(b"x")

    site.pages["/feed"] = drip
    monkeypatch.setattr(fetch, "LIMIT_S", 0.3)
    with pytest.raises(FeedError, match="too long"):
        show.subscribe()


def test_an_unchanged_feed_is_not_sent_again_and_retry_after_outlasts_a_restart(show, site):
    show.publish(item(1))
    show.subscribe()
    show.work(until=5)
    assert site.asked("/feed")[1]["If-None-Match"] == etag(site.pages["/feed"])
    assert (show.wanted(), show.trouble()) == (["Episode 1"], "")
    site.pages["/feed"] = reply(429, Retry_After=7200)
    show.work(until=5)
    show.work(until=5)
    assert len(site.asked("/feed")) == 3


@pytest.mark.parametrize(
    ("answer", "path"),
    [
        (reply(301, Location="/new"), "/new"),
        (reply(302, Location="/new"), "/feed"),
        (rss(item(1), extra="<itunes:new-feed-url>/new</itunes:new-feed-url>"), "/new"),
        (rss(item(1), extra="<itunes:new-feed-url>/gone</itunes:new-feed-url>"), "/feed"),
        (rss(item(5), extra="<itunes:new-feed-url>/new</itunes:new-feed-url>"), "/feed"),
    ],
)
def test_only_a_lasting_move_to_the_same_show_changes_the_address(show, site, answer, path):
    show.publish(item(1))
    show.subscribe()
    site.pages |= {"/feed": answer, "/new": rss(item(1), item(2))}
    show.work(until=5)
    assert (show.address(), show.trouble()) == (site.root + path, "")


@pytest.mark.parametrize("changed", [False, True])
def test_a_cut_download_resumes_unless_the_file_changed(show, site, changed):
    whole = sound(1, seconds=3)
    site.pages["/1.wav"] = reply(200, whole[:20_000], Content_Length=len(whole), ETag=etag(whole))
    show.publish(item(1))
    show.subscribe()
    assert [one.state for one in show.work()] == ["waiting"]
    assert "cut off" in show.trouble()

    site.pages["/1.wav"] = sound(2, seconds=2) if changed else whole
    (episode,) = show.work()
    assert site.asked("/1.wav")[1]["Range"] == "bytes=20000-"
    assert episode.duration_s == pytest.approx(2 if changed else 3, abs=0.01)


@pytest.mark.parametrize(
    ("answer", "state", "cause"),
    [
        (reply(200, PAGE), "waiting", "a web page"),
        (reply(404), "waiting", "404"),
        (reply(304), "waiting", "did not send"),
        (reply(200, Content_Length=5_000_000_000), "failed", "limit of 4,000 MB"),
    ],
)
def test_a_bad_download_stores_nothing(server, show, site, answer, state, cause):
    site.pages["/1.wav"] = answer
    show.publish(item(1))
    show.subscribe()
    assert [one.state for one in show.work()] == [state]
    assert cause in show.trouble()
    assert not [*server.home.media.iterdir(), *(server.home.root / "downloads").iterdir()]


def test_a_feed_reaches_no_local_file_and_no_other_private_host(show, site, neighbour, tmp_path):
    (tmp_path / "1.wav").write_bytes(sound(1))
    site.pages["/bounce"] = reply(302, Location=f"{neighbour.root}/1.wav")
    show.publish(
        item(1, address=(tmp_path / "1.wav").as_uri()),
        item(2, address=f"{neighbour.root}/1.wav"),
        item(3, address="/bounce"),
        extra=f"<itunes:new-feed-url>{neighbour.root}/feed</itunes:new-feed-url>",
    )
    show.subscribe()
    local, direct, bounced = (one.reason for one in show.work())
    assert "not a valid http" in local
    assert "private address" in direct
    assert "private address" in bounced
    assert not neighbour.requests


def test_which_addresses_count_as_private():
    private = ["10.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1", "fd00::1"]
    assert not any(map(web.is_public, [*private, "::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]))
    assert all(map(web.is_public, ["8.0.0.1", "2600::1", "64:ff9b::800:1"]))


def test_secrets_go_only_to_the_feeds_own_server(server, show, site, caplog):
    with publishing("127.0.0.1") as other:
        other.pages["/1.wav"] = sound(1)
        site.pages["/1.wav"] = reply(302, Location=f"{other.root}/1.wav")
        show.publish(item(1, guid="SECRET", address="/1.wav?key=SECRET"), item(2, address="/gone?SECRET"))
        subscriptions.subscribe(server.library, site.root.replace("//", "//me:SECRET@") + "/feed?key=SECRET")
        assert [one.state for one in show.work()] == ["ready", "waiting"]
    assert all(headers["Authorization"] == "Basic bWU6U0VDUkVU" for _, headers in site.requests)
    ((path, headers),) = other.requests
    assert "Authorization" not in headers
    site.pages["/feed"] = lambda request: request.wfile.write(b"HTTP/1.0 500 SECRET\r\nbad\r\n\r\n")
    shown = [
        show.work(),
        show.trouble(),
        subscriptions.subscriptions(server.library),
        caplog.text,
        server.toc(),
    ]
    assert "SECRET" not in f"{shown} {path} {headers}"
    assert {path.stat().st_mode & 0o077 for path in server.home.root.glob("library.db*")} == {0}
