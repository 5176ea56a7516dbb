from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from newscomm_server.audio import synthesis
from newscomm_server.delivery.announce import announcement
from newscomm_server.library import speech
from newscomm_server.library.jobs import Job, Stage
from newscomm_server.stages import speak
from newscomm_shared.errors import NewsCommError
from newscomm_shared.prompts import PROMPTS
from tests.running import newscomm, tone


@pytest.mark.parametrize(
    ("source", "title", "kind", "day", "words"),
    [
        ("World", "Bulletin", "news", 5, "World. Bulletin. Friday the 5th, 7 AM."),
        ("Today", "Today at one.", "podcast", 22, "Today at one. Monday the 22nd of March."),
        ("Art", "Artists", "podcast", 13, "Art. Artists. Saturday the 13th of March."),
        ("Emma", "Part 2", "book", 1, "Emma. Part 2."),
        ("---", "---", "book", 1, "Untitled."),
        ("Emma", "?!", "book", 1, "Emma."),
        ("Emma", "x" * 200, "book", 1, f"Emma. {'x' * 120}."),
    ],
)
def test_what_is_said(source, title, kind, day, words):
    assert announcement(source, title, kind, datetime(2027, 3, day, 7)) == words


def test_a_box_gets_spoken_titles_and_prompts_and_its_sources_speed(server):
    server.home.settings_file.write_text("settle_s = 0")
    tone(server.incoming / "radio/--help; 日本語/-1 ☃.mp3")
    server.scan()
    newscomm("server", "source", "--speed=1.5", "--shorten-pauses", "--home", server.home.root, "#1")

    toc = server.toc()
    (entry,) = toc.entries
    assert (entry.speed, entry.shorten_pauses) == (1.5, True)
    names = [server.home.media / entry.files[role].name for role in ("programme", "part")]
    assert sum(soundfile.info(path).duration for path in names) <= 3.6
    assert all(0.05 < soundfile.read(path)[0].std() < 0.25 for path in names)
    assert toc.prompts.keys() == PROMPTS.keys()
    for file in (entry.files["title"], *toc.prompts.values()):
        samples, rate = soundfile.read(server.home.boxes / "car/outbox/media" / file.name)
        assert 0.4 < len(samples) / rate < (30 if file == toc.prompts["example"] else 15)
        assert 0.05 < samples.std() < 0.25


def spoken_lengths_s(server, tmp_path, texts, within_s=0):
    server.home.settings_file.write_text("settle_s = 0")
    vars(server.home).pop("settings", None)
    for text in texts:
        speech.spoken(server.library, text, within_s)
    speak.work(
        SimpleNamespace(
            library=server.library, job=Job(0, Stage.SPEAK, ""), scratch=tmp_path, report=lambda share: None
        )
    )
    files = [speech.spoken(server.library, text, within_s) for text in texts]
    return [soundfile.info(server.home.media / file.name).duration for file in files]


def test_no_text_holds_up_the_others_or_takes_their_sound(server, tmp_path):
    long = "This sentence takes far longer to say than any of those that come before it or after it."
    # The sign is one for which eSpeak has no name.
    texts = ["---. ---.", "", "a\0b", "[[ ]]", "\N{BOX DRAWINGS LIGHT HORIZONTAL}", long, "Kept."]
    lengths_s = spoken_lengths_s(server, tmp_path, texts)
    assert min(lengths_s) > 0.4
    assert [text for text, length_s in zip(texts, lengths_s, strict=True) if length_s > 3] == [long]


def test_a_name_is_said_within_its_limit_however_long_it_is(server, tmp_path):
    texts = [
        "Emma",
        "1234567 7654321 999",
        "WWW" * 60,
        "日本語のニュース",
        "Large scale image processing on the fly",
    ]
    lengths_s = spoken_lengths_s(server, tmp_path, texts, within_s=1.6)
    assert all(0.2 < length_s <= 1.6 for length_s in lengths_s)
    assert lengths_s[0] < 0.7


def test_a_title_in_another_script_is_not_spelt_out(server, tmp_path):
    texts = [
        "红楼梦第一回甄士隐梦幻识通灵",
        "日本語のニュース",
        "오늘의 주요 뉴스",
        "نشرة الأخبار",
        "Hot " + "🔥" * 9,
    ]
    assert all(0.4 < length_s < 5 for length_s in spoken_lengths_s(server, tmp_path, texts))


def test_a_text_leaves_nothing_for_the_next_to_say():
    first, _, again = synthesis.speak("en_US-john-medium", ["Kept.", "Wait..", "Kept."], steady=True)
    assert np.array_equal(first, again)


@pytest.mark.parametrize(
    "fails", ["sys.exit('broken')", "len(text) > 9 and open('/dev/full', 'wb', 0).write(b'x')"]
)
def test_a_fault_of_the_machine_is_not_blamed_on_a_text(server, tmp_path, monkeypatch, fails):
    (tmp_path / "piper.py").write_text(f"import sys; text = input(); {fails}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(NewsCommError, match=r"broken|No space"):
        spoken_lengths_s(server, tmp_path, ["A good title."])
    assert speech.unspoken(server.library, server.home.settings.voice, 9) == [("A good title.", 0)]
