"""Answers that never end, and those that end too soon."""

import html
import io
import shlex
import time

import numpy as np
import pytest
import soundfile

from newscomm_server.feeds.addresses import FeedError
from newscomm_server.stages import download
from newscomm_server.web.app import create_app
from newscomm_shared.cli import main
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import item, reply, rss

FRAME, FRAME_S = b"\xff\xfb\x90\x00" + bytes(413), 1152 / 44100  # Of silent MP3.


def endless(head):
    def send(request):
        request.wfile.write(head.encode() + b"\r\n\r\n" + FRAME * 20)
        began, sent = time.monotonic(), 0
        while True:
            request.wfile.write(FRAME)
            sent += 1
            time.sleep(max(0, began + sent * FRAME_S - time.monotonic()))

    return send


STREAMS = {
    "icecast": endless("HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\nicy-name: Bob's $(radio)"),
    "shoutcast": endless("ICY 200 OK\r\nicy-name: Radio"),
    "unmarked": endless("HTTP/1.0 200 OK"),
    "hls": reply(200, b"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n1.ts\n", Content_Type="text/plain"),
    "m3u": reply(200, b"http://127.0.0.1/live\r\n", Content_Type="audio/x-mpegurl"),
    "pls": reply(200, b"\xef\xbb\xbf[playlist]\nFile1=http://127.0.0.1/live\n"),
}


@pytest.mark.parametrize("kind", STREAMS)
@pytest.mark.parametrize("command", [["server", "feed", "add"], ["feed"]])
def test_a_stream_gets_the_command_that_records_it(server, site, capsys, kind, command):
    site.pages["/live"], address = STREAMS[kind], f"{site.root}/live?a=1&b='$(c)';"
    assert main([*command, address, "--home", str(server.home.root)]) == 1
    said, _, offered = capsys.readouterr().err.partition("run: ")
    assert "a live stream" in said
    name = "Bob's $(radio)" if kind == "icecast" else "127.0.0.1"
    words = [
        "newscomm",
        "server",
        "station",
        "add",
        address,
        "--name",
        name,
        "--at",
        "hourly",
        "--minutes",
        "5",
    ]
    assert shlex.split(offered) == words


def test_the_console_gives_it_too_without_the_password(server, site):
    site.pages["/live"] = STREAMS["icecast"]
    page = (
        create_app(server.home)
        .test_client()
        .post(
            "/feeds",
            data={"address": site.root.replace("//", "//me:secret@") + "/live"},
            headers={"Referer": "http://localhost/add", "Origin": "http://localhost"},
            follow_redirects=True,
        )
    )
    assert f"station add {site.root.replace('//', '//USER:PASSWORD@')}/live --name" in html.unescape(
        page.text
    )
    assert "secret" not in page.text


def test_a_content_type_does_not_make_a_stream(show, site):
    site.pages["/feed"] = reply(200, sound(1), Content_Type="audio/wav")
    with pytest.raises(FeedError, match="an audio file, not a feed"):
        show.subscribe()
    site.pages["/feed"] = reply(200, rss(item(1)), Content_Type="audio/mpeg", Content_Length=None)
    assert show.subscribe().name == "Show"


@pytest.mark.parametrize("kind", ["icecast", "shoutcast", "unmarked", "hls"])
def test_an_endless_enclosure_is_refused_and_other_downloads_go_on(server, show, site, monkeypatch, kind):
    monkeypatch.setattr(download, "FIRST_LOOK_S", 0.3)
    site.pages["/2.wav"] = STREAMS[kind]
    show.publish(item(2), item(1))
    show.subscribe()
    assert [one.state for one in show.work()] == ["ready", "failed"]
    assert "a live stream" in show.trouble()
    assert not [*server.home.downloads.iterdir()]


def mp3(seconds):
    content = io.BytesIO()
    soundfile.write(content, 0.3 * np.sin(np.arange(8000 * seconds) * 0.2), 8000, format="MP3")
    return content.getvalue()


def test_a_cut_download_with_no_length_is_fetched_again(server, show, site):
    whole = mp3(10)
    site.pages["/1.wav"] = reply(200, whole[: len(whole) // 2], Content_Length=None, ETag='"a"')
    show.publish(item(1, extra="<itunes:duration>0:10</itunes:duration>"))
    show.subscribe()
    assert [one.state for one in show.work()] == ["waiting"]
    assert "cut off" in show.trouble()
    site.pages["/1.wav"] = reply(200, whole, Content_Length=None)
    assert [(one.state, round(one.duration_s)) for one in show.work()] == [("ready", 10)]


def test_a_wrong_duration_only_delays_an_episode(show, site):
    site.pages["/1.wav"] = reply(200, sound(1), Content_Length=None)
    show.publish(item(1, extra="<itunes:duration>30:00</itunes:duration>"))
    show.subscribe()
    assert [show.work()[0].state for _ in range(3)] == ["waiting", "waiting", "ready"]
