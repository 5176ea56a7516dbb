from datetime import datetime

import pytest
import soundfile

from newscomm_server.delivery.announce import announcement
from newscomm_shared.prompts import PROMPTS
from tests.running import newscomm, tone


@pytest.mark.parametrize(
    ("source", "title", "kind", "day", "words"),
    [
        ("World", "Bulletin", "news", 5, "World. Bulletin. Friday the 5th, 7 AM."),
        ("Today", "Today at one.", "podcast", 22, "Today at one. Monday the 22nd of March."),
        ("Art", "Artists", "podcast", 13, "Art. Artists. Saturday the 13th of March."),
        ("Emma", "Part 2", "book", 1, "Emma. Part 2."),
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
    assert toc.prompts.keys() == PROMPTS.keys()
    for file in (entry.files["title"], *toc.prompts.values()):
        samples, rate = soundfile.read(server.home.boxes / "car/outbox/media" / file.name)
        assert 0.4 < len(samples) / rate < (30 if file == toc.prompts["example"] else 15)
        assert 0.05 < samples.std() < 0.25
