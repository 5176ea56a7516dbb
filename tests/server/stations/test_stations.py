"""The commands, the console, and what becomes of a capture."""

import os
import subprocess
import time

import numpy as np
import pytest
import soundfile

from newscomm_server.library import stations
from newscomm_server.library.database import Library
from newscomm_server.repeats.fingerprint import RATE
from newscomm_server.stations import timetable
from newscomm_server.stations.pieces import new_piece
from newscomm_server.stations.recording import record
from newscomm_server.stations.schedule import Window
from newscomm_server.web.app import create_app
from tests.keeping.family import json_in, wav
from tests.server.feeds.publisher import reply, rss
from tests.server.stations.radio import FFMPEG
from tests.server.stations.test_streams import LIVE, STREAM
from tests.server.test_repeats import babble


def listed(family):
    return json_in(family.admin("station", "list", "--json"))


def captured(family, hours_ago, *pieces):
    """Leave what a recorder would. A piece is its bytes, and how long after its time they ended."""
    with Library(family.home) as library:
        due = round(time.time() - hours_ago * 3600)
        stations.open_capture(library, stations.all_stations(library)[0], due)
        capture = stations.unfinished_captures(library)[-1]
    for content, ended_s in pieces:
        (path := new_piece(family.home, capture)).write_bytes(content)
        os.utime(path, (due + ended_s, due + ended_s))
    return capture.title


def encoded(folder, samples, form="mp3"):
    soundfile.write(folder / "plain.wav", samples, RATE)
    making = [*FFMPEG, "-i", folder / "plain.wav", "-ar", "24000", "-f", form, "-"]
    return subprocess.run(making, check=True, capture_output=True).stdout


def test_a_station_is_added_changed_and_removed(family, add, host):
    assert add().text.startswith("Added Island: 0.1 min from 127.0.0.1")
    assert add().text.startswith("Unchanged") and len(host.requests) == 1
    assert add(name="ISLAND", at="weekdays 07:00", minutes=5).text.startswith("Changed")
    (station,) = listed(family)
    assert (station["name"], station["at"], station["minutes"]) == ("ISLAND", "weekdays 07:00", 5)
    assert "secret" not in family.admin("station", "list", "--json") + family.admin("status", "--json")
    assert "Removed" in family.admin("station", "remove", "island") and not listed(family)
    assert "there is no station" in family.attempt("station", "remove", "island").text
    assert add().code == 0 and listed(family)[0]["source_id"] == station["source_id"]


@pytest.mark.parametrize(
    ("page", "given", "cause"),
    [
        (b"<!doctype html><html>", {}, "a web page"),
        (rss(), {}, "feed add"),
        (wav(1, 1), {}, "a file, not a live stream"),
        (f"{LIVE}#EXTINF:1,\na\n#EXT-X-ENDLIST".encode(), {}, "a finished programme"),
        (f'{LIVE}#EXT-X-KEY:METHOD=AES-128,URI="k"\n#EXTINF:1,\na'.encode(), {}, "encrypted"),
        (STREAM, {"minutes": "nan"}, "use 0.05 to 180"),
        (STREAM, {"minutes": 90, "at": "hourly"}, "only 60 minutes apart"),
        (STREAM, {"name": " "}, "needs a name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_can_never_be_recorded_is_refused(family, add, host, page, given, cause):
    host.pages["/other"] = page
    code, text = add("/other", **given)
    assert code and cause in text and not listed(family)


def test_a_station_that_is_off_the_air_is_added_and_the_status_says_why_it_failed(family, add):
    code, text = add("/dead")
    assert code == 0 and "answered 404" in text
    with Library(family.home) as library:
        due = time.time() + 1.5 - Window(0, 6).ends
        stations.open_capture(library, stations.all_stations(library)[0], due)
        record(library, stations.unfinished_captures(library)[0])
    family.scan()
    assert "failed: 127.0.0.1 answered 404" in family.admin("status")


def test_a_failed_or_silent_recording_never_replaces_a_good_one(family, add, tmp_path):
    add()
    good = captured(family, 9, (wav(1, 13), 12))
    assert family.exchange() == [good]
    hiss = np.random.default_rng(0).normal(0, 1e-3, 13 * RATE)
    for hours_ago, pieces, cause in (
        (8, [(encoded(tmp_path, hiss), 12)], "silent for 0:06 of 0:06"),
        (7, [(wav(2, 3), 1)], "0:05 of 0:06 is missing"),
        (6, [(b"\1junk" * 999, 12)], "not audio"),
        (5, [], "the server was not running"),
    ):
        title = captured(family, hours_ago, *pieces)
        assert family.scan()[title]["state"] == "failed"
        assert cause in family.admin("status")
    assert family.exchange() == [good]
    better = captured(family, 1, (wav(1, 13), 12))
    assert family.exchange() == [better] and "Quiet" not in family.admin("status")


@pytest.mark.parametrize("form", ["mp3", "adts"])
def test_what_a_server_repeats_after_a_drop_is_heard_once(family, add, tmp_path, form):
    add()
    stream = encoded(tmp_path, babble(3, 14), form)
    second = len(stream) // 14
    title = captured(family, 1, (stream[77 : 8 * second], 6), (stream[3 * second + 5 :], 12))
    assert family.scan()[title]["duration_s"] == pytest.approx(14, abs=0.3)


def test_the_timetable_opens_each_bulletin_once_and_notes_what_was_missed(family, add):
    add(at="*/10 * * * *", minutes=5)
    due = listed(family)[0]["next"]
    with Library(family.home) as library:

        def live(after_s):
            return [one.due - due for one in timetable.advance(library, due + after_s)]

        assert [live(after_s) for after_s in (-31, -29, 200, 389, 391)] == [[], [0], [0], [0], []]
        assert live(86400 + 60) == [86400]  # After a day off, it joins the one that is on.
        assert [one.reason for one in stations.all_captures(library)] == [timetable.MISSED] * 2 + [None]
        assert [live(1000), live(1200)] == [[], [1200]]  # The clock is put back.
    family.admin("station", "remove", "Island")
    assert not family.scan()


def test_the_console_adds_changes_and_removes_a_station(family, host):
    host.pages |= {"/live": STREAM, "/page": reply(200, b"<html>")}
    client, form = create_app(family.home).test_client(), {"name": "<b>Isle", "at": "hourly", "minutes": "5"}

    def post(path, **fields):
        headers = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
        return client.post(path, data=form | fields, headers=headers, follow_redirects=True).text

    refused = post("/stations", address=f"{host.root}/page")
    assert "a web page" in refused and 'value="&lt;b&gt;Isle"' in refused
    page = post("/stations", address=f"{host.root}/live?key=secret")
    assert "Added: &lt;b&gt;Isle" in page and "secret" not in page and "<b>" not in page
    path = f"/stations/{listed(family)[0]['source_id']}"
    assert "5 min from 127.0.0.1, daily 18:30" in post(path, address="", at="daily 18:30")
    assert "No station yet" in post(f"{path}/remove")
