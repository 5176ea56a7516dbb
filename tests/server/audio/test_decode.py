import csv
import socket

import numpy as np
import pytest

from newscomm_server.audio import decode
from newscomm_server.audio.decode import AudioError, Tags, audio_hash, read_chapters, read_tags
from newscomm_shared.toc import AUDIO_RATE
from tests.server.audio.sounds import joined, level_db, pitch_hz, samples_of, save, tone


def test_files_from_real_tools_have_their_lengths_titles_and_chapters(data):
    folder = data / "audio-files"
    rows = list(csv.DictReader((folder / "expected.tsv").open(), delimiter="\t", quoting=csv.QUOTE_NONE))
    found, expected = {}, {}
    for row in rows:
        path = folder / row["file"]
        length_s = len(samples_of(path)) / AUDIO_RATE
        found[path.name] = length_s, read_tags(path).title, len(read_chapters(path, length_s))
        # FFmpeg's releases differ in how much encoder padding they trim.
        expected[path.name] = (
            pytest.approx(float(row["decoded_s"]), abs=0.1),
            row["title"],
            int(row["chapters"]),
        )
    assert rows
    assert found == expected


@pytest.mark.parametrize(
    ("suffix", "rates", "muxer"),
    [
        (".mp3", (44_100, 44_100), {}),
        (".mp3", (44_100, 32_000), {}),
        (".mp3", (44_100, 22_050), {"write_xing": "0"}),
        (".ogg", (48_000, 48_000), {}),
    ],
)
@pytest.mark.parametrize("first_channels", [1, 2])
def test_joined_files_play_whole_at_the_right_pitch(tmp_path, suffix, rates, muxer, first_channels):
    first = save(tmp_path / f"a{suffix}", [tone(440, 20, rates[0])] * first_channels, rates[0], muxer=muxer)
    second = save(tmp_path / f"b{suffix}", tone(880, 1, rates[1]), rates[1], muxer=muxer)
    samples = samples_of(joined(tmp_path / f"x{suffix}", first, second))
    assert len(samples) / AUDIO_RATE == pytest.approx(21, abs=0.15)
    assert pitch_hz(samples[:AUDIO_RATE]) == pytest.approx(440, abs=3)
    assert pitch_hz(samples[-AUDIO_RATE // 2 :]) == pytest.approx(880, abs=3)


@pytest.mark.parametrize("right", [1, 0, -1])
def test_any_pair_of_channels_is_audible(tmp_path, right):
    path = save(tmp_path / "x.wav", [tone(440, 3), right * tone(440, 3)])
    assert level_db(samples_of(path)) > level_db(tone(440, 3)) - 6.1


def test_a_cut_off_file_gives_what_it_has(tmp_path):
    path = save(tmp_path / "x.mp3", tone(440, 10))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert len(samples_of(path)) / AUDIO_RATE == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!doctype html>\n", "web page"),
        (b"\xef\xbb\xbf\r\n<HTML><body>Not found</body>", "web page"),
        (b"ffconcat version 1.0\nfile real.mp3\n", "playlist"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.mp3\n#EXT-X-ENDLIST\n", "playlist"),
        (np.random.default_rng(1).bytes(300), "not audio"),
    ],
)
@pytest.mark.parametrize("name", ["x.mp3", "x.m3u8"])
@pytest.mark.parametrize("read", [samples_of, read_tags, audio_hash])
def test_other_files_are_refused_with_the_cause(tmp_path, monkeypatch, content, cause, name, read):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "real.mp3", tone(440, 2))
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AudioError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["x.mp3", "x.m3u8"])
def test_a_playlist_makes_no_connection(tmp_path, name):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        (tmp_path / name).write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n"
        )
        with pytest.raises(AudioError, match="playlist"):
            samples_of(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_endless_recording_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "LONGEST_HOURS", 2 / 3600)
    with pytest.raises(AudioError, match="longer than"):
        samples_of(save(tmp_path / "x.wav", tone(440, 4)))


@pytest.mark.parametrize("suffix", [".mp3", ".ogg", ".flac"])
def test_retagging_changes_the_tags_but_not_the_hash(tmp_path, suffix):
    tags = {"title": "CafÃ©\n news ", "album": "Book", "disc": "2/3", "track": "07/12"}
    plain = save(tmp_path / f"plain{suffix}", tone(440, 1))
    tagged = save(tmp_path / f"tagged{suffix}", tone(440, 1), tags=tags)
    other = save(tmp_path / f"other{suffix}", tone(441, 1))
    assert read_tags(plain) == Tags()
    assert read_tags(tagged) == Tags(title="Café news", album="Book", disc=2, track=7)
    assert audio_hash(plain) == audio_hash(tagged) != audio_hash(other)


@pytest.mark.parametrize("title", [" ", "????", "Caf\N{REPLACEMENT CHARACTER}"])
def test_a_title_beyond_repair_is_absent(tmp_path, title):
    assert read_tags(save(tmp_path / "x.mp3", tone(440, 1), tags={"title": title})).title == ""


def test_a_title_in_an_old_encoding_is_not_fatal(tmp_path):
    path = save(tmp_path / "x.wav", tone(440, 1), tags={"title": "CafX"})
    path.write_bytes(path.read_bytes().replace(b"CafX", b"Caf\xe9"))
    assert read_tags(path).title in ("", "Café")


@pytest.mark.parametrize("suffix", [".mp3", ".mka"])
def test_empty_and_late_chapters_are_dropped(tmp_path, suffix):
    marks = [(0, 2, "Start"), (2, 2, "Empty"), (3, 5, "Real"), (9, 12, "Late")]
    path = save(tmp_path / f"x{suffix}", tone(440, 5), chapters=marks)
    assert read_chapters(path, 5) == ((0, "Start"), (3, "Real"))
