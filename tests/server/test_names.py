import re
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from newscomm_server.delivery.names import PartNames, programme_names, time_of_day
from newscomm_server.delivery.shortening import shortened
from newscomm_server.feeds.parse import parse_feed
from newscomm_server.library.rhythm import Rhythm
from newscomm_server.library.sources import Source
from newscomm_server.library.speech import Line
from newscomm_server.stages.speak import fitted
from newscomm_server.titles import title_for
from newscomm_shared.toc import AUDIO_RATE

FRIDAY = datetime(2027, 1, 8, 9, 4)


def parts(name, kind, titles, *, gap_h=0, newest_first=False):
    rhythm = Rhythm(gap_h * 3600, False, tuple(titles[:12]))
    names = PartNames(Source(1, "", name, kind, ""), rhythm, newest_first=newest_first)
    return [names.short(title, place, FRIDAY) for place, title in enumerate(titles)]


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("The.Show.S02E14.The.Big.One.720p.WEB-DL", "The Big One"),
        ("ep_0412_the_big_one_128kbps", "the big one"),
        ("ep_0412", "Episode 412"),
        ("Harbour report-as20210402a3", "Harbour report"),
        ("Tides x7k2p9", "Tides"),
        ("Meet R2D2", "Meet R2D2"),
        ("SHOW207 Planets", "Planets"),
        ("Episode 57: Rebel Rubes [final] (rebroadcast) | The Show", "Rebel Rubes"),
        ("Jan 8, 2027: Storm hits", "Storm hits"),
        ("REC_20270108_070000", "January 8th"),
        ("a3f9c2d1e8b7", "January 8th"),
        ("1-03 Ch03", "Chapter 3"),
        ("Chapter XIV", "Chapter 14"),
        *((same, same) for same in ("1984 revisited", "10 facts on Apollo 13", "Catch-22", "Show of hands")),
    ],
)
def test_an_episode_is_called_what_a_person_would_call_it(file, said):
    assert parts("The Show", "podcast", [title_for(Path(f"{file}.mp3"), "")]) == [said]


@pytest.mark.parametrize(
    ("titles", "said"),
    [
        (["emma 07 austen 64kb", "emma 08 austen 64kb"], ["Part 7", "Part 8"]),
        (["Track 1", "Track 2", "Track 01"], ["Part 1", "Part 2", "Part 3"]),
        (["Jane Austen - Emma - Chapter 01", "Jane Austen - Emma - Chapter 02"], ["Chapter 1", "Chapter 2"]),
        (["The Ball", "The Picnic"], ["The Ball", "The Picnic"]),
        (["Emma (Unabridged)"], [""]),
    ],
)
def test_a_books_parts_lose_what_they_share(titles, said):
    assert parts("Emma", "book", titles) == said


def test_news_goes_by_its_hour_or_its_day():
    assert parts("World", "news", ["news-0900"], gap_h=1) == ["nine o'clock"]
    assert parts("World", "news", ["news-0900"], gap_h=24) == ["Friday"]
    assert parts("World", "podcast", ["A storm"], gap_h=24, newest_first=True) == ["Friday"]
    assert time_of_day(datetime(2027, 1, 8, 23, 58)) == "twelve o'clock"
    assert time_of_day(datetime(2027, 1, 8, 18, 36)) == "six thirty"


def test_no_real_episode_is_nameless_or_called_by_a_code(data):
    feeds = [
        parse_feed(text)
        for path in (data / "feeds").glob("*")
        if b"<enclosure" in (text := path.read_bytes())
    ]
    said = [
        name for feed in feeds for name in parts(feed.title, "podcast", [one.title for one in feed.episodes])
    ]
    assert len(said) > 500
    assert [name for name in said if not name or re.search(r"S\dE\d|\d{5}|\[|\b0\d|^\d+ ?[-:]", name)] == []


def test_sources_that_would_sound_alike_are_told_apart():
    named = [
        ("World", "news", "World"),
        ("world", "news", "world\t2"),
        ("World", "book", "World\tbook"),
        ("Harry Potter and the Goblet of Fire", "book", "Goblet of Fire"),
        ("Harry Potter and the Chamber of Secrets", "book", "Chamber of Secrets"),
        ("The Lord of the Rings 1", "book", "The Lord of the Rings\t1"),
        ("The Lord of the Rings 2", "book", "The Lord of the Rings\t2"),
    ]
    sources = [Source(number, "", name, kind, "") for number, (name, kind, _) in enumerate(named)]
    assert list(programme_names(sources, str).values()) == [said for *_, said in named]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Chapter 3: The boy who lived", "Chapter 3"),
        ("Twilight with Maisie Peters", "Twilight"),
        ("The Lost Art of Keeping Secrets", "The Lost Art"),
        ("The Lost Art of Keeping Secrets\t2", "The Lost Art\t2"),
    ],
)
def test_a_long_name_is_cut_at_a_natural_break(name, said):
    assert shortened(name, 20) == said


@pytest.mark.parametrize(("within_s", "said"), [(2.5, "Overcast - Marco Arment"), (2, "Overcast")])
def test_a_name_that_overruns_is_said_briskly_or_in_fewer_words(within_s, said):
    asked = []

    def drawl(texts, brisk):
        asked.extend(texts)
        return [np.ones(len(text) * AUDIO_RATE // (10 if brisk else 8), np.float32) for text in texts]

    ((_, samples),) = fitted(drawl, [Line("Overcast - Marco Arment", within_s)])
    assert (asked[-1], len(samples)) == (said, len(said) * AUDIO_RATE // 10)
