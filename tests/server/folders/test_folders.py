"""The habits of people, recorders and downloaders, against a real library."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from newscomm_server.delivery.recovery import bring_back
from newscomm_server.folders.layout import walk
from newscomm_server.library import media, removal
from newscomm_server.titles import title_for
from tests.running import tone


def in_order(server, source):
    query = """SELECT title FROM recordings JOIN sources s ON s.id = source_id
        WHERE name = ? AND removed IS NULL ORDER BY place"""
    return server.library.column(query, source)


def noise(path, seed=1, *options):
    source = ["-f", "lavfi", "-i", f"anoisesrc=d=6:seed={seed}", *options]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *source, path], check=True)
    return path.read_bytes()


def test_a_half_copy_keeps_its_place_when_completed(server, tmp_path):
    wholes = {name: noise(tmp_path / "x.mp3", seed) for seed, name in enumerate(["cut.mp3", "zeros.mp3"])}
    folder = server.incoming / "podcasts"
    (folder / "cut.mp3").write_bytes(wholes["cut.mp3"][:24_000])
    (folder / "zeros.mp3").write_bytes(wholes["zeros.mp3"][:24_000].ljust(len(wholes["zeros.mp3"]), b"\0"))
    halves = server.scan()
    server.hear(halves["podcasts/zeros.mp3"].id, position_s=1)
    for name, whole in wholes.items():
        (folder / name).write_bytes(whole)
    for name, file in server.scan().items():
        assert halves[name].duration_s < 4
        assert (file.id, round(file.duration_s)) == (halves[name].id, 6)
    assert len(in_order(server, "Podcasts")) == 2
    assert server.toc().usage[halves["podcasts/zeros.mp3"].id].position_s == 1


def test_a_stalled_copy_over_a_known_file_ends_as_it_began(server, tmp_path):
    names = ["books/Emma.mp3", "podcasts/Talk.mp3"]
    wholes = {name: noise(server.incoming / name, seed) for seed, name in enumerate(names)}
    before = server.scan()
    for size in (24_000, None):
        for name, whole in wholes.items():
            (server.incoming / name).write_bytes(whole[:size])
        after = server.scan()
    assert after == before
    assert sorted(server.titles()) == ["Emma", "Talk"]


def test_an_overwritten_bulletin_is_new_even_at_equal_size_and_mtime(server):
    path, seen = server.incoming / "radio/news.mp3", []
    for seed in (1, 2):
        noise(path, seed)
        os.utime(path, (1000, 1000))  # A downloader may also keep a date as old as this.
        seen.append((server.scan()["radio/news.mp3"].id, path.stat().st_size))
    assert seen[0][0] != seen[1][0] and seen[0][1] == seen[1][1]
    assert [entry.id for entry in server.toc().entries] == [seen[1][0]]


def test_the_last_good_bulletin_outlasts_silence_a_web_page_and_a_playlist(server):
    path = tone(server.incoming / "radio/World/news.mp3")
    good = server.scan()["radio/World/news.mp3"].id
    tone(path, 440, 5, "-af", "volume=0")
    path.with_name("page.mp3").write_text("<!doctype html>")
    path.with_name("list.mp3").write_text("#EXTM3U\nnews.mp3\n")
    files = server.scan()
    assert {file.state for file in files.values()} == {"failed"}
    assert "silen" in files["radio/World/news.mp3"].reason
    assert [entry.id for entry in server.toc().entries] == [good]


def test_a_variable_rate_mp3_with_no_index_has_its_true_length(server):
    quiet_start = ("-af", "adelay=4s", "-q:a", "2", "-write_xing", "0")
    noise(server.incoming / "x.mp3", 1, *quiet_start)
    assert server.scan()["x.mp3"].duration_s == pytest.approx(10, abs=0.1)


def test_litter_and_work_files_are_ignored(tmp_path):
    litter = """.x.mp3 .hidden/x.mp3 ._x.mp3 x.mp3.part x.mp3.crdownload ~syncthing~x.mp3.tmp @eaDir/x.mp3
        #recycle/x.mp3 incomplete/x.mp3 cover.JPG x.nfo x.temp.m4a x.f140.m4a x.partial.m4a x.dash.m4a"""
    for name in [*litter.split(), "X.MP3"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [path for path, _ in walk(tmp_path)] == [bytes(tmp_path / "X.MP3")]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Talk [abcdefghijk].m4a", "Talk"),
        ("Today_-_05_01_2026_m001abcd_original.m4a", "Today - 05-01-2026"),
        ("X.MP3", "X"),
    ],
)
def test_a_title_is_fit_to_speak(name, title):
    assert title_for(Path(name), "") == title


def test_parts_take_their_places_whatever_order_they_arrive_in(server):
    discs = ["CD1/Track 2", "CD1/Track 10", "CD2/Track 3", "CD10/Track 1"]
    for index in (2, 0, 1):
        # Track tags that repeat, with no disc tag, say nothing. Sound ones overrule the names.
        tone(server.incoming / f"books/Emma/Part {index + 9}.mp3", 200 + index, 1, "-metadata", "track=1")
        tone(
            server.incoming / f"books/Kim/{'cba'[index]}.mp3",
            300 + index,
            1,
            "-metadata",
            f"track={index + 1}",
        )
        if index == 2:
            server.scan()
    for index, name in enumerate(discs):
        tone(server.incoming / f"books/Dune/{name}.mp3", 400 + index, 1)
    server.scan()
    assert in_order(server, "Emma") == ["Part 9", "Part 10", "Part 11"]
    assert in_order(server, "Kim") == ["c", "b", "a"]
    assert in_order(server, "Dune") == [name.partition("/")[2] for name in discs]


def test_a_moved_copied_or_retagged_file_is_the_same_recording(server):
    path = tone(server.incoming / "podcasts/Old/x.mp3")
    first = server.scan()["podcasts/Old/x.mp3"].id
    server.hear(first, position_s=1)
    audio = server.home.media / media.files_of(server.library, first)["audio"].name
    made = audio.stat().st_mtime_ns
    path = path.parent.rename(path.parent.with_name("New")) / "x.mp3"
    tone(path, 440, 2, "-metadata", "title=Retagged")
    server.scan()
    shutil.copy(path, server.incoming / "podcasts/copy.mp3")
    assert [file.id for file in server.scan().values()] == [first, first]
    assert [(entry.source, entry.title) for entry in server.toc().entries] == [("New", "Retagged")]
    assert server.toc().usage[first].position_s == 1
    assert audio.stat().st_mtime_ns == made


def test_a_removed_recording_returns_only_when_asked_for(server):
    path = tone(server.incoming / "podcasts/Talk/x.mp3")
    first = server.scan()["podcasts/Talk/x.mp3"].id
    removal.remove(server.library, first, "old")
    path = path.rename(path.with_name("y.mp3"))
    server.scan()
    assert in_order(server, "Talk") == []
    assert bring_back(server.library, first)
    server.scan()
    assert [entry.id for entry in server.toc().entries] == [first]
    path.unlink()
    server.scan()
    assert not bring_back(server.library, first)
