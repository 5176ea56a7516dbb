"""Lists of notes, between a real server, its console and its boxes."""

import json
import shutil
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from newscomm_device.home import Home
from newscomm_device.store import notes
from newscomm_device.store.shelf import load_shelf
from newscomm_server.delivery import notes as naming
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.library import notes as stored
from newscomm_server.library.database import Library
from newscomm_server.library.speech import save_speech, unspoken
from newscomm_server.web.app import create_app
from newscomm_shared.errors import FormatError
from newscomm_shared.notes import Filing, Notes, first_list_id
from newscomm_shared.prompts import list_prompt
from newscomm_shared.toc import MediaFile, Toc
from tests.keeping.family import json_in

SHOPPING = first_list_id("shopping")


@pytest.fixture
def car(family):
    family.admin("note-lists", "--add", "shopping")
    family.exchange()
    return Home(family.root / "car")


@pytest.fixture
def console(family):
    return create_app(family.home).test_client()


def post(console, path, **form):
    answer = console.post(f"/notes/{path}", data=form, headers={"Origin": "http://localhost"})
    assert answer.status_code == 303, answer.text


def record(home, list_name=""):
    notes.save_note(home, np.arange(1600) % 50, 16_000, "", 0, list_name)
    return notes.notes_on_box(home, load_shelf(home))[0].path


def on_box(home):
    return [note.list_name for note in notes.notes_on_box(home, load_shelf(home))]


def on_server(family, key="list"):
    return [note[key] for note in json_in(family.admin("notes", "--json"))]


def test_a_list_stays_on_the_box_and_other_notes_give_way(family, car, monkeypatch):
    monkeypatch.setattr(stored, "_LATEST", stored._LATEST.replace("200", "12"))
    for name in ["shopping"] * 3 + [""] * 12:
        record(car, name)
    family.exchange()
    assert on_box(car) == [""] * 10 + ["shopping"] * 3
    assert on_server(family) == [None] * 12 + ["shopping"] * 3
    (sent := family.home.boxes / "car/inbox/notes.json").unlink()
    family.sync()
    assert not sent.exists()


def test_a_deletion_on_the_box_reaches_the_server_and_then_leaves_no_trace(family, car, monkeypatch):
    sent, kept = record(car, "shopping"), record(car, "shopping")
    family.exchange()
    for path in (sent, sent, record(car, "shopping")):
        notes.delete_note(car, path)
    family.sync()
    (family.home.boxes / "car/inbox/notes.json").unlink()  # As if the upload had been cut.
    monkeypatch.setattr(notes, "UNDO_S", 0)
    family.exchange()
    family.exchange()
    assert on_server(family) == on_box(car) == ["shopping"]
    assert list(car.notes.iterdir()) == [Path(kept)]
    assert len(list(family.home.notes.iterdir())) == 1


@pytest.mark.parametrize("steps", [[], ["sync"], ["sync", "scan"], ["sync", "scan", "sync"]])
def test_an_undo_wins_however_far_the_deletion_has_got(family, car, steps):
    path = record(car, "shopping")
    family.exchange()
    notes.delete_note(car, path)
    for step in steps:
        getattr(family, step)()
    notes.restore_note(car, path)
    family.sync()
    family.exchange()
    assert on_server(family) == on_box(car) == ["shopping"]
    assert Path(on_server(family, "file")[0]).read_bytes() == Path(path).read_bytes()
    assert list(car.notes.iterdir()) == [Path(path)]


def test_an_undone_note_is_not_let_go_on_the_word_of_a_stale_toc(family, car):
    path = record(car)
    family.exchange()
    notes.delete_note(car, path)
    family.sync()
    notes.restore_note(car, path)
    for _ in range(notes.KEPT_FOR_PLAYING):
        record(car)
    family.sync()
    assert Path(path).exists()


def test_the_console_moves_and_deletes_on_the_box_too(family, car, console):
    paths = [record(car, name) for name in ("shopping", "shopping", "")]
    paths[2] = Path(paths[2]).rename(car.notes / "00000003.flac")  # As earlier releases named them.
    family.exchange()
    loose, moved, deleted = on_server(family, "id")
    post(console, f"{loose}/move", to=SHOPPING)
    post(console, f"{moved}/move", to="")
    post(console, f"{deleted}/delete")
    family.exchange()
    assert notes.notes_on_box(car, load_shelf(car)) == ((str(paths[2]), "shopping"), (paths[1], ""))
    assert on_server(family) == ["shopping", None]
    with pytest.raises(FileNotFoundError):
        notes.delete_note(car, paths[0])


def test_a_renamed_list_keeps_its_notes_though_another_takes_its_name(family, car, console):
    record(car, "shopping")
    family.exchange()
    post(console, f"lists/{SHOPPING}/rename", name="groceries")
    post(console, "lists", name="shopping")
    family.scan()
    record(car, "shopping")
    family.sync()
    assert on_box(car) == ["groceries"] * 2
    record(car, "shopping")
    record(car, "groceries")
    family.exchange()
    assert on_server(family) == on_box(car) == ["groceries", "shopping", "groceries", "groceries"]


def test_removing_a_list_loses_no_note(family, car):
    record(car, "shopping")
    family.exchange()
    family.admin("note-lists", "--remove", "Shopping")
    record(car, "shopping")
    family.exchange()
    family.admin("note-lists", "--add", "shopping")
    family.exchange()
    assert (on_box(car), on_server(family)) == (["", ""], [None, None])


def test_a_box_can_delete_only_its_own_notes(family, car):
    record(car, "shopping")
    family.exchange()
    family.add_box("van")
    Notes(deleted=tuple(on_server(family, "id"))).save(family.home.boxes / "van/inbox/notes.json")
    family.exchange()
    assert on_server(family) == on_box(car) == ["shopping"]


@pytest.mark.parametrize(
    "part",
    [
        {"deleted": ["../library.db"]},
        {"deleted": ["0" * 32] * 1001},
        {"notes": [{"flac": b64encode(b"fLaC..").decode(), "list_id": "../x"}]},
    ],
)
def test_what_is_no_id_is_refused(part):
    with pytest.raises(FormatError):
        Notes.from_bytes(json.dumps({"format": Notes.FORMAT, "version": 1, **part}).encode())


def test_a_restore_keeps_lists_and_a_later_list_finds_its_notes_again(family, car):
    record(car, "shopping")
    family.exchange()
    family.admin("backup", family.root / "backup")
    family.admin("note-lists", "--add", "ideas")
    family.exchange()
    for name in ["shopping"] + ["ideas"] * 11:
        record(car, name)
    family.exchange()
    family.admin("restore", family.root / "backup")
    family.exchange()
    assert (len(on_box(car)), on_server(family).count("shopping")) == (13, 2)
    family.admin("note-lists", "--add", "ideas")
    family.exchange()
    assert on_box(car) == ["ideas"] * 11 + ["shopping"] * 2
    assert on_server(family).count("ideas") == 11


def test_a_foreign_or_older_toc_deletes_no_note_and_an_older_server_is_told_later(family, car, monkeypatch):
    monkeypatch.setattr(notes, "UNDO_S", 0)
    family.drop("books/Tale/One.wav", 1)
    paths = [record(car, "shopping") for _ in range(12)]
    family.exchange()
    family.exchange()
    toc, file = family.toc(), family.home.boxes / "car/outbox/toc.json"
    for change in ({"library": "another"}, {"generation": 1}):
        replace(toc, filing=Filing(deleted=toc.notes), **change).save(file)
        family.sync()
    file.write_text(json.dumps({k: v for k, v in json.loads(toc.to_bytes()).items() if k != "filing"}))
    notes.delete_note(car, paths[0])
    family.sync()
    shutil.rmtree(family.home.boxes / "car/inbox")
    assert on_box(car) == ["shopping"] * 11
    family.exchange()
    assert on_server(family) == ["shopping"] * 11


def test_a_new_list_reaches_a_running_servers_outbox_with_its_sounds(family, console):
    with Library(family.home) as library:
        (dispatcher := Dispatcher(library)).tend()
        post(console, "lists", name=" My  Shopping list ")
        dispatcher.tend()
    assert family.toc().note_lists == ("Shopping",)
    assert "SH AA P IH NG" in family.toc().pronunciations["Shopping"]

    family.home.settings_file.write_text("")
    with Library(type(family.home)(family.home.root)) as library:
        toc, voice = Toc(library="", generation=0), library.home.settings.voice
        naming.with_lists(library, "car", toc)
        (line,) = unspoken(library, voice, 9)
        assert line.text == "Shopping."
        save_speech(library, voice, {line: (said := MediaFile("0" * 64 + ".opus", 1))})
        assert naming.with_lists(library, "car", toc).prompts == {list_prompt("Shopping"): said}


def test_a_bad_name_is_refused_with_its_reason(family, monkeypatch):
    family.admin("note-lists", "--add", "to do")
    monkeypatch.setattr(naming, "MOST_LISTS", 1)
    for name, reason in {
        "": "needs a name",
        "...": "needs a name",
        "<b>": "cannot hear '<'",
        "购物": "cannot hear",
        "word " * 7: "up to 30",
        "Notes": "word of the commands",
        "TO DO": "already a list",
        "two do": "sounds the same",
        "Zoë's café": "the limit",
    }.items():
        code, text = family.attempt("note-lists", "--add", name)
        assert (code, reason in text) == (1, True), text
    assert "To Do: 0 notes" in family.admin("note-lists", "--rename", "to do", "To Do")


def test_page_and_command_show_notes_by_list(family, console):
    assert "no lists yet" in console.get("/notes").text
    post(console, "lists", name="shopping")
    for name in ["shopping"] * 11 + [""]:
        record(Home(family.root / "car"), name)
    family.exchange()
    page = console.get("/notes").text
    assert [part.count("<audio") for part in page.split("In no list")] == [10, 1]
    assert console.get(f"/notes?list={SHOPPING}").text.count("<audio") == 11
    lines = family.admin("notes").splitlines()
    assert (lines[0], lines[12]) == ("shopping:", "In no list:")
    family.admin("move-note", lines[13].split()[0], "shopping")
    assert len(json_in(family.admin("notes", "--list", "shopping", "--json"))) == 12
