"""Spoken titles and prompts, kept by their text, and how names are pronounced."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_shared.toc import MediaFile


class Urgency(IntEnum):
    NEWS = 0
    NAME = 1  # Or a prompt.
    TITLE = 2
    CHAPTER = 3


class Line(NamedTuple):
    text: str
    within_s: float  # It is cut short to fit. 0 is no limit.


CHAPTERS = "chapters"  # The subject of the job that speaks their names, for which nothing else waits.


def spoken(
    library: Library, text: str, within_s: float = 0, urgency: Urgency = Urgency.NAME
) -> MediaFile | None:
    """Return the speech for a text if it is ready. If not, ask for it; the box is planned again then."""
    if not (voice := library.home.settings.voice):
        return None
    query = "SELECT name, size, urgency FROM speech WHERE voice = ? AND text = ? AND within_s = ?"
    for name, size, asked in library.rows(query, voice, text, within_s):
        if name or asked <= urgency:
            return MediaFile(name, size) if name else None
    with library.transaction():
        library.run(
            """INSERT INTO speech (voice, text, within_s, urgency) VALUES (?, ?, ?, ?)
            ON CONFLICT (voice, text, within_s) DO UPDATE SET urgency = excluded.urgency""",
            *(voice, text, within_s, urgency),
        )
        if urgency is Urgency.CHAPTER:
            jobs.enqueue(library, Stage.SPEAK, CHAPTERS, Priority.EXTRAS, rank=math.inf)
        else:
            jobs.enqueue(library, Stage.SPEAK, "", Priority.SPEECH)
    return None


def unspoken(library: Library, voice: str, limit: int, *, chapters: bool = False) -> list[Line]:
    """Return the most urgent lines. Those of news come by themselves, to be done the sooner."""
    rows = library.rows(
        """SELECT text, within_s, urgency FROM speech
        WHERE voice = ? AND (name IS NULL OR version < ?) AND (urgency = ?) = ? ORDER BY urgency LIMIT ?""",
        *(voice, Stage.SPEAK.version, Urgency.CHAPTER, chapters, limit),
    )
    return [Line(*row[:2]) for row in [row for row in rows if row[2] == Urgency.NEWS] or rows]


def save_speech(library: Library, voice: str, files: Mapping[Line, MediaFile]) -> None:
    with library.change():
        for line, file in files.items():
            library.run(
                """UPDATE speech SET name = ?, size = ?, version = ?
                WHERE voice = ? AND text = ? AND within_s = ?""",
                *(file.name, file.size, Stage.SPEAK.version, voice, *line),
            )


def forget(library: Library, file: MediaFile) -> None:
    """The next plan that needs it asks for it again."""
    if library.value("SELECT 1 FROM speech WHERE name = ?", file.name):
        with library.change():
            library.run("DELETE FROM speech WHERE name = ?", file.name)


def keep_only(library: Library, files: Iterable[MediaFile]) -> None:
    library.run(
        "DELETE FROM speech WHERE name NOT IN (SELECT value FROM json_each(?)) AND name NOT NULL",
        json.dumps([file.name for file in files]),
    )


def known_pronunciations(library: Library, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    query = "SELECT ways FROM pronunciations WHERE name = ?"
    return {name: tuple(json.loads(ways)) for name in names if (ways := library.value(query, name))}


def save_pronunciations(library: Library, ways: Mapping[str, Sequence[str]]) -> None:
    with library.transaction():
        for name, said in ways.items():
            library.run("REPLACE INTO pronunciations VALUES (?, ?)", name, json.dumps(said))
