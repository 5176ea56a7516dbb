"""Files that hold several tracks, or several files, or that only their seller can open."""

import io
import shutil
import tarfile
import zipfile
from uuid import UUID

import numpy as np
import pytest

from newscomm_server.audio.decode import AudioError, audio_hash, read_tags
from newscomm_shared.toc import AUDIO_RATE
from tests import running
from tests.keeping.family import Family
from tests.server.audio.sounds import joined, level_db, pitch_hz, samples_of, save, tone
from tests.server.audio.test_level import levelled


@pytest.mark.parametrize(
    ("suffix", "options", "hz"),
    [
        (".mkv", "-disposition:a:0 0 -disposition:a:1 default", 880),
        (".mp4", "-disposition:a:0 0 -disposition:a:1 default", 880),
        (".mkv", "-disposition:a:0 default -disposition:a:1 comment", 440),
        (".mkv", "-disposition:a:0 comment -disposition:a:1 0", 880),
        (".mkv", "-disposition:a:0 default+visual_impaired -disposition:a:1 default", 880),
        (".mkv", "-disposition:a default -metadata:s:a:0 title=Commentary", 880),
    ],
)
def test_the_default_track_is_heard_and_not_a_commentary(tmp_path, suffix, options, hz):
    second = ["-f", "lavfi", "-i", "sine=f=880:d=1", "-map", "0", "-map", "1", "-c:a", "aac"]
    path = running.tone(tmp_path / f"x{suffix}", 440, 1, *second, *options.split())
    assert pitch_hz(samples_of(path)) == pytest.approx(hz, abs=3)
    assert read_tags(path).title == ""


def zipped(audio, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name in ("1.mp3", "2.mp3"):
            archive.write(audio, name)
    return content.getvalue()


def tarred(audio, mode):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=mode) as archive:
        archive.add(audio, "1.mp3")
    return content.getvalue()


ARCHIVES = {
    "zip": zipped,
    "deflated.zip": lambda audio: zipped(audio, zipfile.ZIP_DEFLATED),
    "tar": lambda audio: tarred(audio, "w"),
    **{f"tar.{way}": lambda audio, way=way: tarred(audio, f"w:{way}") for way in ("gz", "bz2", "xz")},
    "rar": lambda audio: b"Rar!\x1a\x07\x01\x00" + audio.read_bytes(),
    "7z": lambda audio: b"7z\xbc\xaf\x27\x1c\x00\x04" + audio.read_bytes(),
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_is_refused_under_any_name(tmp_path, kind):
    content = ARCHIVES[kind](save(tmp_path / "part.mp3", tone(440, 1)))
    for name in (f"x.{kind}", "x.mp3"):
        (tmp_path / name).write_bytes(content)
        for read in (samples_of, read_tags, audio_hash):
            with pytest.raises(AudioError, match="an archive"):
                read(tmp_path / name)


@pytest.fixture(scope="module")
def protected(tmp_path_factory):
    """Each has the marks of the real thing, by name."""
    folder = tmp_path_factory.mktemp("protected")
    mp4, wma = (running.tone(folder / name, 440, 1).read_bytes() for name in ("x.m4a", "x.wma"))
    start, end = mp4.index(b"mdat") + 4, mp4.index(b"moov") - 4
    scrambled = mp4[:start] + np.random.default_rng(1).bytes(end - start) + mp4[end:]
    encryption = (
        UUID("2211b3fb-bd23-11d2-b4b7-00a0c955fc6e").bytes_le + (40).to_bytes(8, "little") + bytes(16)
    )
    header_size = (int.from_bytes(wma[16:24], "little") + len(encryption)).to_bytes(8, "little")
    keys = ["-encryption_scheme", "cenc-aes-ctr", "-encryption_key", "1" * 32, "-encryption_kid", "2" * 32]
    return {
        "x.aax": scrambled.replace(b"M4A ", b"aax ").replace(b"mp4a", b"aavd"),
        "x.aaxc": scrambled.replace(b"M4A ", b"aaxc"),
        "x.aa": b"\0\0\1\0\x57\x90\x75\x36" + bytes(600),
        "x.m4p": scrambled.replace(b"mp4a", b"drms"),
        "x.m4b": running.tone(folder / "y.m4a", 440, 1, *keys).read_bytes(),
        "x.wma": wma[:16] + header_size + wma[24:30] + encryption + wma[30:],
    }


@pytest.mark.parametrize("name", ["x.aax", "x.aaxc", "x.aa", "x.m4p", "x.m4b", "x.wma"])
def test_a_protected_book_is_refused_as_protected(tmp_path, protected, name):
    for path in (tmp_path / name, tmp_path / "renamed.m4b"):
        path.write_bytes(protected[name])
        with pytest.raises(AudioError, match="copy-protected"):
            samples_of(path)


def test_an_unprotected_copy_plays_though_it_keeps_the_name(tmp_path):
    path = running.tone(tmp_path / "x.m4a", 440, 1, "-brand", "aax ", "-metadata", "title=drms enca aavd")
    assert pitch_hz(samples_of(shutil.copy(path, tmp_path / "x.aax"))) == pytest.approx(440, abs=3)


def test_the_list_gives_the_cause_for_archives_and_protected_books(tmp_path, protected):
    family, part = Family(tmp_path), save(tmp_path / "part.mp3", tone(440, 1))
    family.drop("books/Emma.zip", zipped(part))
    family.drop("books/Split/Two.7z.002", part.read_bytes())
    family.drop("books/Dune/Dune.aax", protected["x.aax"])
    listed = {title: (one["state"], one["reason"][:14]) for title, one in family.scan().items()}
    archive = "failed", "an archive, no"
    assert listed == {"Emma": archive, "Two.7z": archive, "Dune": ("failed", "copy-protected")}


def test_chained_vorbis_has_the_length_of_all_its_links(tmp_path):
    links = running.tone(tmp_path / "a.ogg", 440, 5), running.tone(tmp_path / "b.ogg", 880, 7)
    assert len(samples_of(joined(tmp_path / "x.ogg", *links))) / AUDIO_RATE == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize("sides", ["one dead", "a voice each", "opposite"])
def test_odd_channels_come_out_at_normal_loudness(tmp_path, sides):
    sound, is_first = tone(1000, 4), np.arange(4 * 48_000) < 2 * 48_000
    gains = {"one dead": (1, 0), "a voice each": (is_first, ~is_first), "opposite": (1, -1)}[sides]
    samples = levelled(samples_of(save(tmp_path / "x.wav", [gain * sound for gain in gains])))
    assert [level_db(half) for half in np.split(samples, 2)] == pytest.approx([-16, -16], abs=1)
