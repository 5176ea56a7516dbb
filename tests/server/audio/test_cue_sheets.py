import pytest

from newscomm_server.audio.cue_sheets import CueError, parse_sheet
from newscomm_server.audio.decode import read_chapters
from newscomm_shared.structure import Structure
from tests.keeping.family import Family, json_in, succeed, wav
from tests.server.audio.sounds import save, tone

SHEET = """REM GENRE Speech
TITLE "Emma"
FILE "Emma.mp3" MP3
  TRACK 01 AUDIO
    TITLE "The ball"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Café "Noir""
    INDEX 00 00:01:00
    INDEX 01 00:02:15
  TRACK 03 AUDIO
    INDEX 01 125:00:00
"""
CHAPTERS = (0, "The ball"), (2.2, 'Café "Noir"'), (7500, "")


@pytest.fixture
def book(tmp_path):
    return save(tmp_path / "Emma.mp3", tone(440, 3))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Emma.cue", SHEET),
        ("EMMA.CUE", "\ufeff" + SHEET.replace("\n", "\r\n\r\n").replace("  ", "\t")),
        ("Emma.cue", SHEET.replace('"Emma.mp3" MP3', '"CDImage.wav" WAVE')),
        ("Emma.mp3.cue", SHEET.replace('FILE "Emma.mp3" MP3', "")),
        ("disc.cue", SHEET.replace('"Emma.mp3" MP3', r'"C:\Rips\emma.wav" WAVE')),
        ("disc.cue", SHEET.replace('FILE "Emma.mp3"', "file Emma.mp3").replace("INDEX 01", "index 1")),
    ],
)
def test_a_sheet_gives_its_chapters_as_rippers_save_it(book, name, text):
    book.with_name(name).write_bytes(text.encode())
    assert read_chapters(book, 8000) == CHAPTERS
    assert read_chapters(book, 3) == CHAPTERS[:2]


def test_each_of_several_files_has_its_own_tracks(book):
    second, other = (save(book.with_name(name), tone(440, 1)) for name in ("Two.mp3", "Other.mp3"))
    # A track's gap may lie at the end of the file before.
    text = SHEET.replace("    INDEX 01 00:02:15", 'FILE "Two.wav" WAVE\nINDEX 01 00:00:00')
    book.with_name("Other.cue").write_text(text)
    assert read_chapters(book, 8000) == CHAPTERS[:1]
    assert read_chapters(second, 8000) == ((0, 'Café "Noir"'), (7500, ""))
    assert read_chapters(other, 8000) == ()


def test_a_book_may_have_more_tracks_than_a_cd():
    tracks = parse_sheet("".join(f"TRACK {n} AUDIO\nINDEX 01 {n * 10}:00:00\n" for n in range(150)))
    assert [track.start_s for track in tracks] == [n * 600 for n in range(150)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHEET.replace("00:02:15", "2.15"), "line 10"),
        (SHEET.replace("INDEX 01 00:02:15", ""), "track 2"),
        ("<html>", "no TRACK"),
    ],
)
def test_a_mistake_in_a_sheet_is_named(text, cause):
    with pytest.raises(CueError, match=cause):
        parse_sheet(text)


def test_overdrive_markers_are_chapters(tmp_path):
    marks = {"One": "0:00.000", "Tom &amp; Jo": "0:09.500", "A & B": "75:00.000", "Last": "2:00:01.000"}
    listed = "".join(f"<Marker><Name>{name}</Name><Time>{at}</Time></Marker>" for name, at in marks.items())
    path = save(
        tmp_path / "x.mp3", tone(440, 1), tags={"OverDrive MediaMarkers": f"<Markers>{listed}</Markers>"}
    )
    assert read_chapters(path, 8000) == ((0, "One"), (9.5, "Tom & Jo"), (4500, "A & B"), (7201, "Last"))


def test_analyze_reads_the_sheet_and_names_one_that_is_not_utf8(book, caplog):
    def titles():
        return [one["title"] for one in json_in(succeed("analyze", book, "--json"))[0]["chapters"]]

    book.with_suffix(".cue").write_text(SHEET)
    assert titles() == ["The ball", 'Café "Noir"']
    book.with_suffix(".cue").write_text(SHEET, "cp1252")
    assert titles() == []
    assert "not UTF-8" in caplog.text


def test_a_sheet_may_come_late_go_wrong_change_and_leave(tmp_path):
    family = Family(tmp_path)

    def state():
        listed = {
            one["path"].rpartition("/")[2]: one["reason"] for one in json_in(family.admin("list", "--json"))
        }
        (entry,) = family.toc().entries
        assert len(Structure.load(family.stored("Emma", "structure")).chapters) == len(entry.chapters)
        return listed, entry.id, entry.files["audio"], [chapter.title for chapter in entry.chapters]

    def after(content):
        family.drop("books/Emma/disc.cue", content)
        family.scan()
        return state()

    family.drop("books/Emma/Emma.wav", wav(1))
    family.scan()
    *same, chapters = state()
    assert chapters == []
    assert after(SHEET.encode()) == (*same, ["The ball", 'Café "Noir"'])
    listed, *_, chapters = after(SHEET.encode("cp1252"))
    assert "not UTF-8" in listed["disc.cue"]
    assert len(chapters) == 2
    assert after(SHEET.replace("ball", "picnic").encode()) == (*same, ["The picnic", 'Café "Noir"'])
    (family.home.incoming / "books/Emma/disc.cue").unlink()
    family.scan()
    assert state() == (*same, ["The picnic", 'Café "Noir"'])
