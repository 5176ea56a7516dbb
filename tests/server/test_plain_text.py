"""Text from files and feeds cannot command a terminal or spoil XML."""

import io
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.audio.decode import read_chapters
from newscomm_server.commands import feed
from newscomm_server.feeds.opml import Outline, parse_opml, write_opml
from newscomm_server.titles import name_to_words, plain_text
from newscomm_server.words.transcript import Sentence, webvtt
from newscomm_shared.cli import main
from tests.device.boxes import make_box
from tests.server.audio.sounds import save, tone

HARMFUL = "\u202e\u2067\uffff\ufffe\U0001ffff\x1b\x9b\x07\r"
REAL = [
    "חדשות הבוקר\u200f (2)",
    "\u0645\u06cc\u200c\u0631\u0648\u0645",  # Persian, with a non-joiner.
    "क्\u200dष",
    "👩\u200d🔬 ❤\ufe0f 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
]


@pytest.mark.parametrize("char", HARMFUL)
def test_a_title_loses_what_is_harmful(char):
    assert plain_text(f"a {char}b") == "a b"
    assert plain_text(f"\u200d{char}") == ""
    assert char not in webvtt([Sentence(0, 1, "S1", f"a{char}b")])


def test_the_name_by_which_a_source_is_stored_stays_as_it_was():
    assert name_to_words("\u202bNews\u202c") == "\u202bNews\u202c"


@pytest.mark.parametrize("title", REAL)
def test_real_writing_survives(title, tmp_path, capsys):
    assert plain_text(title) == title
    assert parse_opml(write_opml([Outline(title, "a")]))[0].title == title
    main(["device", "list", "--home", str(make_box(tmp_path, title).root)])
    assert title in capsys.readouterr().out


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(HARMFUL)))
def test_whatever_is_stored_is_exported_as_xml(text):
    content = write_opml([Outline(text, f"http://127.0.0.1/{text}")])
    ElementTree.fromstring(content)
    assert len(parse_opml(content)) == 1


def test_a_chapters_title_is_harmless(tmp_path):
    path = save(tmp_path / "x.mka", tone(440, 1), chapters=[(0, 1, "a\u202e\uffffb")])
    assert read_chapters(path, 1) == ((0, "ab"),)


def test_a_stored_title_is_listed_harmlessly(tmp_path, capsys):
    main(["device", "list", "--home", str(make_box(tmp_path, f"Old{HARMFUL}title").root)])
    listed = capsys.readouterr().out
    assert "Old" in listed
    assert not set(listed) & set(HARMFUL)


def test_messages_are_harmless_and_progress_bars_still_redraw(monkeypatch):
    def run(args):
        sys.stderr.write("\r50%")
        raise FileNotFoundError(2, "gone", "a\x1b[A\r\u202eb")

    monkeypatch.setattr(feed, "run", run)
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    monkeypatch.setattr(sys, "__stderr__", terminal)
    assert main(["feed", "x"]) == 1
    assert terminal.getvalue() == "\r50%newscomm: a [A b: gone\n"
