"""The real commands and worker processes."""

import threading

from newscomm_server.feeds.opml import Outline, parse_opml, write_opml
from tests.running import attempt, eventually, json_lines, newscomm, started, tone
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import etag, item, reply


def test_scan_polls_each_imported_feed_once_and_a_dead_one_does_not_fail_it(server, show, site, tmp_path):
    home, opml = ("--home", server.home.root), tmp_path / "feeds.opml"
    show.publish(item(1))
    outlines = [Outline("Dead", f"{site.root}/gone?SECRET"), Outline("Show", f"{site.root}/feed", "news")]
    opml.write_bytes(write_opml([*outlines, Outline("Typo", "ftp://SECRET")]))
    done = attempt("server", "feed", "import", opml, *home)
    assert "Added 2" in done.stdout
    assert "skipped Typo" in done.stderr

    scanned = attempt("server", "scan", *home)
    assert scanned.returncode == 0, scanned.stderr
    assert server.titles() == ["Episode 1"]
    assert len(site.asked("/feed")) == len(site.asked("/gone")) == 1
    listed = newscomm("server", "feed", "list", *home)
    assert "404" in listed
    assert "SECRET" not in done.stderr + scanned.stderr + listed

    newscomm("server", "feed", "export", opml, *home)
    assert parse_opml(opml.read_bytes()) == outlines
    assert opml.stat().st_mode & 0o077 == 0
    newscomm("server", "feed", "remove", "dead", *home)
    assert [one["name"] for one in json_lines("server", "feed", "list", "--json", *home)] == ["Show"]


def test_a_slow_download_holds_up_no_file_and_resumes_after_a_crash(server, show, site):
    whole, crashed, home = sound(1, seconds=3), threading.Event(), ("--home", server.home.root)

    def stall(request):
        reply(200, whole[:20_000], Content_Length=len(whole), ETag=etag(whole))(request)
        crashed.wait(120)

    site.pages["/1.wav"] = stall
    show.publish(item(1))
    assert "Subscribed to Show" in newscomm("server", "feed", "add", f"{site.root}/feed", *home)
    with started("server", "run", *home) as daemon:
        eventually(lambda: [p for p in server.home.root.glob("downloads/*") if p.stat().st_size == 20_000])
        tone(server.incoming / "podcasts/Talk/Dropped.mp3")
        eventually(lambda: server.library.value("SELECT count(*) FROM recordings"))
        daemon.kill()
    crashed.set()
    site.pages["/1.wav"] = whole
    server.scan()
    assert sorted(server.titles()) == ["Dropped", "Episode 1"]
    assert site.asked("/1.wav")[-1]["Range"] == "bytes=20000-"


def test_a_preview_downloads_nothing_more(show, site):
    show.publish(item(2), item(1))
    lines = json_lines("feed", f"{site.root}/feed", "--json")
    assert [line["title"] for line in lines] == ["Episode 2", "Episode 1"]
    assert len(site.requests) == 1
