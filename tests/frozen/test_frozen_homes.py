"""What each release stored must open whole in this version."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from newscomm_shared.toc import Toc
from tests.frozen.freeze import ROOT
from tests.running import json_lines, newscomm


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name
)
def test_a_released_server_and_box_carry_on(archive, tmp_path):
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
    server, box, settings = (
        ("--home", tmp_path / "server"),
        ("--home", tmp_path / "box"),
        tmp_path / "box/device.toml",
    )
    settings.write_text(settings.read_text().replace(str(ROOT), str(tmp_path)))

    def shelf():
        return [
            (one["title"], one["verdict"], one["kept"])
            for one in json_lines("device", "list", "--json", *box)
        ]

    assert shelf()[-2:] == [("Part 1", "none", True), ("Part 2", "none", False)]
    assert json_lines("device", "list", "--json", *box)[-2]["position_s"] > 0.5
    assert [one["state"] for one in json_lines("server", "list", "--json", *server)] == ["ready"] * 3
    assert "of 500 MB, 20 hours ahead. Favourites: Emma" in newscomm("server", "box", *server)
    assert "it was heard" in newscomm("server", "why", "Seven", *server)
    (note,) = json_lines("server", "notes", "--json", *server)
    assert Path(note["file"]).exists()

    newscomm("server", "scan", *server)
    newscomm("device", "sync", *box)
    assert shelf() == [("Part 1", "none", True), ("Part 2", "none", False)]
    (shown,) = json_lines("device", "simulate", "--keys", "wait:0.4", *box)
    assert (shown["title"], shown["playing"], shown["speed"]) == ("Part 1", True, 1.25)


def test_what_the_first_release_got_wrong_is_put_right(tmp_path):
    """In this home a preface was put into Emma, then the home was moved, and Kim got its second part."""
    subprocess.run(
        ["tar", "-xf", Path(__file__).parent / "troubled/0.1.0.tar.xz", "-C", tmp_path], check=True
    )
    server = ("--home", tmp_path / "server")
    with closing(sqlite3.connect(tmp_path / "server/library.db")) as db, db:  # Heard before the preface came.
        db.execute(
            """INSERT INTO listenings (box, recording_id, listening, changed)
            SELECT 'car', recording_id, '{"counter": 1, "verdict": "heard", "position_s": 2}', 0
            FROM aliases GROUP BY recording_id HAVING count(*) > 1"""
        )
    newscomm("server", "scan", *server)
    entries = Toc.load(tmp_path / "server/boxes/car/outbox/toc.json").entries
    assert " ".join(entry.title for entry in entries) == "Zebras Apes Moles 01 02 03 01 02"
    assert len({entry.files["audio"] for entry in entries}) == 8
    assert [one["state"] for one in json_lines("server", "list", "--json", *server)] == ["ready"] * 8
    assert "all are whole" in newscomm("server", "check", *server)
