"""Titles in other scripts, with accents, or that are only a date."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from newscomm_server.audio.reading import readable
from newscomm_server.dates import recorded_at
from newscomm_server.delivery.cleaning import cleaned
from newscomm_server.folders.layout import WatchFolder
from newscomm_server.library.database import Library
from newscomm_server.library.finding import search_titles
from newscomm_server.library.sources import find_source
from newscomm_server.titles import folded, title_for
from newscomm_shared.errors import NewsCommError
from tests.keeping.family import Family

TWO_PM = datetime(2023, 10, 2, 14).timestamp()
COPIED = datetime(2025, 5, 5).timestamp()


@pytest.mark.parametrize(
    "stamp",
    [
        *(
            "20231002-140000",
            "20231002_1400",
            "20231002-1400h",
            "20231002140000",
            "202310021400",
            "2023100214",
            "20231002T140000",
        ),
        *(
            "2023-10-02 14.00.00",
            "2023_10_02_14_00_00",
            "2023-10-02T14:00",
            "2023.10.02 - 14h00",
            "2023-10-2 2pm",
        ),
        *("2023-10-02 at 2.00.00 PM", "02.10.2023 14-00", "2 Oct 2023 14.00", "231002_1400"),
        *("Monday, October 2nd, 2023 2 PM", "02Oct2023-1400", "2023年10月2日 14時00", f"{TWO_PM:.0f}"),
        f"{datetime.fromtimestamp(TWO_PM, UTC):%Y%m%dT%H%M%SZ}",
        f"{datetime.fromtimestamp(TWO_PM, UTC):%Y-%m-%dT%H:%M:%S+00:00}",
    ],
)
def test_a_recorders_stamp_dates_a_bulletin_and_is_not_read_out(stamp):
    for name in (f"{stamp}-Harbour", f"Harbour_{stamp}"):
        assert recorded_at(name, COPIED) == TWO_PM
        assert WatchFolder(Path("/"), "news").source_of(Path(f"/{name}.mp3")).name == "Harbour"
        assert cleaned(title_for(Path(f"{name}.mp3"), "")) == "Harbour"


@pytest.mark.parametrize(
    "name",
    [
        "news-0700",
        "03-04-2023 1400",
        "20231302-1400",
        "20991002-1400",
        "2025-05-04",
        "050525_0000",
        "12345678",
    ],
)
def test_a_name_that_is_unsure_or_adds_nothing_leaves_the_files_own_time(name):
    assert recorded_at(name, COPIED) == COPIED


@pytest.mark.parametrize("name", ["2023-10-25", "25-10-2023", "10-25-2023", "25_10_2023", "Oct 25, 2023"])
def test_a_day_alone_counts_as_noon_in_the_order_of_writing(name):
    first, second = recorded_at(name, COPIED), recorded_at(name, COPIED + 60)
    assert first == pytest.approx(datetime(2023, 10, 25, 12).timestamp(), abs=60)
    assert first < second


def test_an_hour_alone_dates_a_file_that_was_copied_later():
    assert recorded_at("news_2023-10-02_14", COPIED) == TWO_PM


def test_the_latest_bulletin_goes_by_its_name_whatever_order_they_were_copied_in(tmp_path):
    family = Family(tmp_path)
    for seed, hour in enumerate((14, 13)):
        path = family.drop(f"radio/Venice/20231002-{hour}0000-VEN119-program.wav", seed)
        os.utime(path, (time.time() - 100 + seed,) * 2)
    family.scan()
    (entry,) = family.toc().entries
    assert entry.published == TWO_PM
    assert cleaned(entry.title, entry.source) == "program"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("三体. 第3章.", "san ti. di 3 zhang."),
        ("ニュース", "niyusu"),
        ("뉴스 9", "nyu seu 9"),
        ("خبر ٣", "khabar 3"),
        ("Война и мир", "voyna i mir"),
        ("🔥🔥 Hot takes 👨\u200d👩\u200d👧. 🎙️. Friday.", "Hot takes. Friday."),
        ("🔥🔥🔥", "🔥"),
        ("Nobody\u2019s Café, 20°", "Nobody\u2019s Café, 20°"),
    ],
)
def test_an_english_voice_is_given_latin_letters(text, said):
    assert readable(text, "en_US-john-medium") == said


def test_a_voice_keeps_its_own_script():
    assert readable("Война и мир 三", "ru_RU-irina-medium") == "Война и мир san"


@pytest.mark.parametrize(
    ("title", "typed"),
    [
        ("Cafe\u0301", "CAFÉ"),
        ("Søren Łódź", "soren lodz"),
        ("A\u2013B \u201cC\u201d", 'a-b "c"'),
        ("Ёж", "еж"),
    ],
)
def test_what_people_type_for_a_letter_is_that_letter(title, typed):
    assert folded(title) == folded(typed)


def test_other_scripts_are_not_confused():
    assert len({folded(text) for text in ("是", "事", "カ", "ガ", "shi")}) == 5


def test_a_name_is_found_as_people_type_it(tmp_path):
    family, name = Family(tmp_path), "Nobody\u2019s Café"
    family.drop(f"podcasts/{name}/Crème brûlée.wav", 1)
    family.drop("podcasts/Other/Zoë\u2019s.mp3", b"<html>")
    family.scan()
    assert "refused" in family.admin("why", "zoe's")
    with Library(family.home) as library:
        for typed in ("nobody's", "cafe", "nobodys CAFÉ", "creme"):
            assert [one.source for one in search_titles(library, typed)] == [name]
            assert name in family.admin("why", typed)
            assert typed == "creme" or name in family.admin("source", typed)
        assert find_source(library, "nobody's cafe").name == name
        with pytest.raises(NewsCommError, match=f"did you mean '{name}'"):  # Unsubscribing needs all of it.
            find_source(library, "cafe")
