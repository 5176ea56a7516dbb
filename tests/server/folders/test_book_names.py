"""What names and tags say about books, with no audio."""

import os
from pathlib import Path

import pytest

from newscomm_server.folders.books import Part, own_titles, part_titles
from newscomm_server.folders.layout import WatchFolder, walk
from newscomm_server.folders.numbering import order_keys

BOOKS = WatchFolder(Path("/books"), "book")


@pytest.mark.parametrize(
    ("folders", "book"),
    [
        *((f"Emma/{inner}", "Emma") for inner in ("CD1", "Disc 2", "disk_03", "Part One", "Part IV", "02")),
        *((f"Emma/{inner}", "Emma") for inner in ("Emma CD2", "Part 1 - Spring/CD 1", "Side A", "mp3", "II")),
        *((f"Emma/{inner}", "Emma") for inner in ("Erster Teil", "Première partie", "Volume Two", "Bonus")),
        *((f"Emma/{inner}", "Emma") for inner in ("Диск 1", "Часть 2", "第1部", "1 of 2", "D1", "EmmaCD1")),
        *((f"Emma/{inner}", "Emma") for inner in ("Book the First", "Chapters 1-5")),
        ("Emma (Disc 1 of 2)", "Emma"),
        ("Austen/Emma/CD1", "Austen/Emma"),
        ("Austen/Emma - Part Two", "Austen/Emma"),
        *((name, name) for name in ("Orwell/1984", "A/Series/Book 1 - Title", "A/Series/02 - Title")),
        *((name, name) for name in ("A/Side Effects", "A/Part of Me", "A/Seven", "Henry IV Part 1")),
        *((name, name) for name in ("A/The Second Act of Love", "A/Discworld", "A/Introduction to Logic")),
        *((name, name) for name in ("A/Chi", "A/Cha", "A/Delia", "A/Party", "A/Acta")),
    ],
)
def test_a_book_is_told_from_its_author_and_its_discs(folders, book):
    assert BOOKS.source_of(BOOKS.path / folders / "1.mp3").origin == f"book/{book}"


@pytest.mark.parametrize(
    "names",
    [
        "Chapter One|Chapter Two|Chapter 3|Chapter Four|Chapter Five|Chapter Twenty|Chapter Twenty-One",
        "chapter-two|chapter-ten|chapter-twenty-one|chapter-one-hundred",
        "ChapterOne|ChapterTwo|ChapterThree",
        "One|Two|Three|Four",
        "The First Night|The Second Night|The Third Night|The Fourth Night",
        "Chapter I|Chapter IV|Chapter V|Chapter IX|Chapter XL|Chapter L|Chapter C",
        "i. Loomings|v. Breakfast|ix. The Sermon",
        "Part A|Part B|Part C|Part D|Part I",
        "Prolog|Erstes Kapitel|Zweites Kapitel|Drittes Kapitel|Nachwort",
        "Préface|Chapitre premier|Chapitre deux|Chapitre neuf|Chapitre dix-sept|Épilogue",
        "Prólogo|Capítulo primero|Capítulo segundo|Capítulo tercero|Capítulo cuarto|Epílogo",
        "Capitolo uno|Capitolo due|Capitolo tre|Capitolo quattro",
        "Opening Credits|Foreword|Author's Preface|Prologue|Chapter 1|Chapter 2|Epilogue|Appendix 1|Credits",
        "Emma - Prologue|Emma 01|Emma 02|Emma - Epilogue",
        "Prologue|1|2|Глава 3|Epilogue",
        "01 Chapter|02 Introduction|03 Epilogue|04 Chapter",
        "Prologue|Part One/Two|Part One/Ten|Part Two/Prologue|Part Two/1|Part Three/1|Epilogue",
        "Disc 1/9|CD2/1|Disk 3/1",
    ],
)
def test_parts_go_by_number_however_it_is_written(names):
    keys = order_keys([name.split("/") for name in names.split("|")])
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    ("folder", "files", "has_books", "books"),
    [
        ("Austen", "Emma.m4b|Persuasion.m4b", False, "Emma|Persuasion"),
        ("Orwell", "1984.m4b|Animal Farm.m4b", False, "1984|Animal Farm"),
        ("Austen", "Lady Susan.mp3", True, "Lady Susan"),
        ("Austen", "Emma.mp3=Emma", False, "Emma"),
        (
            "Austen",
            "Emma 1.mp3=Emma|Emma 2.mp3=Emma|Austen - Sanditon.mp3=Sanditon",
            False,
            "Emma|Emma|Sanditon",
        ),
        ("Emma", "audiobook.m4b", False, ""),
        ("Emma (1815)", "Emma.m4b=Emma", False, ""),
        ("Emma", "Emma Part One.m4b|Emma Part Two.m4b|Epilogue.m4b", False, "||"),
        ("Emma", "The Ball.mp3|Box Hill.mp3", False, "|"),
        ("Emma", "The Ball.m4b=Emma|Box Hill.m4b=Emma", True, "|"),
        ("Emma", "01 The Ball.mp3|02 Box Hill.mp3", True, "|"),
        ("Emma", "Austen Emma 1.mp3=Austen Emma|Austen Emma 2.mp3=Austen Emma", True, "|"),
        ("Emma", "Emma 1.mp3=Emma|Emma Unabridged 2.mp3=Emma Unabridged", False, "|"),
    ],
)
def test_a_file_is_a_book_of_its_own_only_on_evidence(folder, files, has_books, books):
    parts = [Part(Path(one.partition("=")[0]), (), "", one.partition("=")[2]) for one in files.split("|")]
    assert own_titles(folder, parts, has_books=has_books) == books.split("|")


def test_only_a_shared_title_tag_gives_way_to_the_name():
    tags = {"1.mp3": "Emma", "2.mp3": "Emma", "3.mp3": "Box Hill"}
    assert part_titles([Part(Path(name), (), tag, "") for name, tag in tags.items()]) == [
        "1",
        "2",
        "Box Hill",
    ]


def test_an_ellipsis_hides_nothing(tmp_path):
    taken = ["...And Then the Rain/1.mp3", ". . . And/1.mp3", "A/...And.mp3"]
    for name in [*taken, "..data/1.mp3", "A/._...And.mp3", "A/...And.mp3.Xy12ab"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {path for path, _ in walk(tmp_path)} == {bytes(tmp_path / name) for name in taken}


@pytest.mark.parametrize(
    "shape", ["radio/{}/1.mp3", "podcasts/{}/1.mp3", "books/A/{}/1.mp3", "books/{} 1.mp3"]
)
def test_names_that_are_not_utf_8_stay_apart(shape):
    paths = [Path("/in", os.fsdecode(shape.format(name).encode("cp1251"))) for name in ("Война", "Идиот")]
    assert len({WatchFolder(Path("/in")).source_of(path).origin for path in paths}) == 2
