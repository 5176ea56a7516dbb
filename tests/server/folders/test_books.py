"""Audiobooks as people keep them, against a real library and box."""

import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from newscomm_device.sync import exchange
from newscomm_server.folders.layout import walk
from newscomm_server.stages import import_file
from tests.keeping.family import Family, json_in, wav
from tests.running import tone
from tests.server.folders.freeze_merged import FILES, ROOT


@pytest.fixture
def family(tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "REPLAN_S", 0)  # No daemon is there to answer.
    return Family(tmp_path)


def add(family, *names, **tags):
    options = [word for tag in tags.items() for word in ("-metadata", "=".join(tag))]
    for name in names:
        seed = 1 + sum(1 for _ in walk(family.home.incoming))
        if tags:
            tone(family.home.incoming / f"books/{name}.mp3", 200 + 10 * seed, 1, *options)
        else:
            family.drop(f"books/{name}.wav", wav(seed, 1))


def books(family):
    """Scan, and return each book's titles in order. No source may be empty."""
    family.admin("scan")
    found = defaultdict(list)
    for one in json_in(family.admin("list", "--json")):
        assert one["state"] == "ready"
        found[one["source"]].append(one["title"])
    assert sorted(name for (name,) in family.sql("SELECT name FROM sources")) == sorted(found)
    return found


def test_an_authors_books_are_separate_and_later_ones_find_their_places(family):
    add(family, "Austen/Emma/Disc 2/b")
    assert books(family) == {"Emma": ["b"]}
    add(family, "Austen/Emma/CD1/z", "Austen/Late/Persuasion/1", "Austen/Sanditon", "Tennant/Emma/1")
    assert books(family) == {
        "Emma (Austen)": ["z", "b"],
        "Emma (Tennant)": ["1"],
        "Persuasion": ["1"],
        "Sanditon": ["Sanditon"],
    }
    assert len({entry.source_id for entry in family.toc().entries}) == 4


def test_cue_sheets_and_archives_neither_join_books_nor_split_them(family):
    add(family, "Austen/Emma", album="Emma")
    add(family, "Austen/Persuasion", album="Persuasion")
    add(family, "Kim/Lahore", "Kim/Simla")
    for _ in range(2):  # They come with the audio, and then change.
        for name in ("Austen/Emma", "Austen/Persuasion"):
            sheet = f'FILE "{Path(name).name}.mp3" MP3\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n'
            family.drop(f"books/{name}.cue", sheet.encode())
        family.drop("books/Kim/Maps/all.zip", b"PK\3\4" + bytes(100))
        family.admin("scan")
        assert sorted(family.sql("SELECT name FROM sources")) == [("Emma",), ("Kim",), ("Persuasion",)]


def test_a_start_outlasts_a_split(family):
    add(family, "Austen/Emma", "Austen/Persuasion")
    family.admin("scan")
    family.admin("source", "Austen", "--start-at", "Persuasion")
    add(family, "Austen/Lady Susan/1")
    family.admin("scan")
    family.admin("source", "Persuasion", "--clear-start")
    assert set(family.sql("SELECT first FROM sources")) == {("auto",)}


def test_a_downloaders_files_are_taken_whatever_date_it_gives_them(family):
    family.scan()
    names = ["Talk [abcdefghijk].m4a", "Today_-_05_01_2026_m001abcd_original.m4a", "X.MP3"]
    for pitch, name in enumerate(names, 3):
        os.utime(tone(family.home.incoming / "podcasts" / name, 100 * pitch, 1), (1000, 1000))
    assert sorted(books(family)["Podcasts"]) == ["Talk", "Today - 05-01-2026", "X"]


def test_parts_in_words_arrive_in_any_order_under_an_ellipsis(family):
    names = ["Prologue", "Chapter One", "Chapter Two", "Chapter Five", "Epilogue"]
    add(family, *(f"...And Then the Rain/{name}" for name in names[2:]))
    books(family)
    add(family, *(f"...And Then the Rain/{name}" for name in names[:2]))
    assert books(family) == {"...And Then the Rain": names}


def test_parts_that_are_all_tagged_with_the_books_name_are_told_apart(family):
    add(family, "Emma/CD1/Track 1", title="Emma")
    assert books(family) == {"Emma": ["Emma"]}
    add(family, "Emma/CD1/Track 2", "Emma/CD2/Track 1", title="Emma")
    add(family, "Emma/CD2/Track 2", title="Box Hill")
    titles = ["CD1, Track 1", "CD1, Track 2", "CD2, Track 1", "Box Hill"]
    assert books(family) == {"Emma": titles}
    (last := family.home.incoming / "books/Emma/CD2/Track 2.mp3").rename(last.with_stem("Track 3"))
    assert books(family) == {"Emma": titles}


def test_two_folders_whose_names_are_not_utf_8_are_two_books(family):
    add(family, *(os.fsdecode(f"{name}/1".encode("cp1251")) for name in ("Война", "Идиот")))
    add(family, os.fsdecode("Бесы/1".encode("cp1251")), album="Бесы")
    assert books(family) == {"Book": ["1"], "Book (2)": ["1"], "Бесы": ["1"]}


def test_books_keep_their_own_settings_when_their_folders_move(family):
    add(family, "Wells/Kipps", album="Kipps")
    add(family, "Wells/Tono", album="Tono")
    add(family, "Emma/1", "Emma/2")
    before = books(family)
    family.admin("source", "Kipps", "--speed", "1.5")
    family.admin("source", "Emma", "--speed", "1.25")
    query = "SELECT name, speed, token FROM sources ORDER BY name"
    chosen, folder = family.sql(query), family.home.incoming / "books"
    (folder / "Wells").rename(folder / "H G Wells")
    (folder / "Austen").mkdir()
    shutil.move(folder / "Emma", folder / "Austen")
    assert (books(family), family.sql(query)) == (before, chosen)


def test_a_second_book_shows_that_a_folder_is_an_authors(family):
    add(family, "Austen/Sanditon")
    assert list(books(family)) == ["Austen"]
    family.admin("source", "Austen", "--speed", "1.5")
    add(family, "Austen/Emma/1")
    assert sorted(books(family)) == ["Emma", "Sanditon"]
    assert {entry.source: entry.speed for entry in family.toc().entries} == {"Emma": 1, "Sanditon": 1.5}


@pytest.mark.parametrize("originals", ["untouched", "restamped", "away"])
def test_a_library_of_merged_books_is_split_and_loses_nothing(family, tmp_path, monkeypatch, originals):
    for folder in ("server", "car"):
        shutil.rmtree(tmp_path / folder)
    subprocess.run(["tar", "-xf", Path(__file__).with_name("merged.tar.xz"), "-C", tmp_path], check=True)
    settings = tmp_path / "car/device.toml"
    settings.write_text(settings.read_text().replace(str(ROOT), str(tmp_path)))
    if originals == "untouched":  # Unpacking gave them new change times.
        for path, stamp in walk(family.home.incoming):
            name = path.removeprefix(bytes(family.home.root) + b"/")
            family.sql("UPDATE files SET stamp = ? WHERE path = ?", stamp, name)
        monkeypatch.delattr(import_file, "audio_hash")
    elif originals == "away":
        (family.home.incoming / "books").rename(tmp_path / "away")
    monkeypatch.delattr(import_file, "prepare_in_scratch")

    def owned():
        return (
            family.sql("SELECT recording_id, position_s, verdict, kept FROM listenings"),
            family.sql("SELECT listening -> '$.bookmarks_s' FROM listenings"),
            family.sql("SELECT id, recording_id, position_s, size FROM notes"),
            {path: path.stat().st_ino for path in (tmp_path / "car").rglob("*.opus")},
        )

    before, playing = owned(), family.drive("play")
    assert {row[2:] for row in before[0]} == {("heard", 0), ("none", 1)} and all(before)
    assert playing["source"] == "Jane Austen"
    one_file = {"Kipps": ["Kipps"], "Tono-Bungay": ["Tono-Bungay"]}
    assert books(family) == {
        "Emma": ["Chapter One", "Chapter Two", "Chapter Three"],
        "Persuasion": ["CD1, 01", "CD2, 01"],
        "Book": ["a"],
        "Book (2)": ["b"],
    } | ({"Wells": [*one_file]} if originals == "away" else one_file)
    assert family.sql("SELECT name FROM sources WHERE speed = 1.25 ORDER BY 1") == [
        ("Emma",),
        ("Persuasion",),
    ]
    assert "Favourites: Emma, Persuasion" in family.admin("box")
    assert owned() == before
    assert len(family.exchange()) == len(FILES) - 1  # One was heard.
    assert owned()[-1].items() <= before[-1].items()  # Nothing was sent again.
    now = family.drive("play")
    assert (now["source"], now["title"], now["speed"]) == ("Emma", playing["title"], playing["speed"])
    assert now["position_s"] == pytest.approx(playing["position_s"], abs=0.5)
    if originals == "away":
        (tmp_path / "away").replace(family.home.incoming / "books")
        assert one_file.items() <= books(family).items()
