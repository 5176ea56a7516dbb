from pathlib import Path

import pytest

from newscomm_server.analysis.references import read_stories, turns_beside, turns_of
from newscomm_shared.errors import FormatError, NewsCommError
from newscomm_shared.structure import Turn
from tests.server.analysis.programmes import read_rttm


def test_an_rttm_as_people_save_it(tmp_path):
    lines = [
        "\ufeffSPEAKER\tthe news\t1\t0.5\t2\t<NA>\t<NA>\tAnn Lee\t<NA>\t<NA>",
        ";; checked twice",
        "SPKR-INFO the_news 1 <NA> <NA> <NA> unknown Ann <NA>",
        "SPEAKER sport 1 0 9 <NA> <NA> Bo <NA> <NA>",
        "",
        "\ufeff SPEAKER the_news 1 1:00  1.5 <NA> <NA> Ann Ray 0.9 <NA> # unsure",
    ]
    (tmp_path / "the news.rttm").write_bytes("\r\n".join(lines).encode())
    assert turns_beside(tmp_path / "the news.mp3") == [Turn(0.5, 2.5, "Ann Lee"), Turn(60, 61.5, "Ann Ray")]


def test_a_name_matters_only_when_the_rttm_is_shared():
    named = {"take1": [Turn(0, 1, "a")]}
    assert turns_of(Path("news.mp3"), named, alone=True) == named["take1"]
    with pytest.raises(NewsCommError, match=r"no turns for news.*take1"):
        turns_of(Path("news.mp3"), named, alone=False)


@pytest.mark.parametrize("times", ["nan 1", "1 -2", "1,500 2", "1e99 1", "1"])
def test_bad_times_in_an_rttm_are_refused(times):
    with pytest.raises(FormatError, match="line 1"):
        read_rttm(f"SPEAKER x 1 {times} <NA> <NA> a <NA> <NA>")


def test_another_format_is_not_taken_for_silence():
    with pytest.raises(FormatError, match="no SPEAKER"):
        read_rttm("0.5\t2.5\tAnn")


def test_stories_as_people_type_them():
    text = "# Monday\r\n0\r\n\r\n 1:23 - Weather\r\n100.5\t2 elections # long\r\n1:02:03.5"
    assert read_stories(text) == [(time_s, time_s) for time_s in (0, 83, 100.5, 3723.5)]


@pytest.mark.parametrize("line", ["46,082", "0 46 116", "2 1:23 Weather", "1. Weather", "1:75", "Weather"])
def test_an_unclear_story_start_is_refused(line):
    with pytest.raises(FormatError, match="line 2"):
        read_stories(f"0\n{line}")


def test_only_a_comment_says_that_there_is_no_speech(tmp_path):
    (tmp_path / "music.rttm").write_text("")
    with pytest.raises(FormatError, match="is empty"):
        turns_beside(tmp_path / "music.mp3")
    (tmp_path / "music.rttm").write_text("# no speech")
    assert turns_beside(tmp_path / "music.mp3") == []
