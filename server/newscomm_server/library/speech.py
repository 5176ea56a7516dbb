"""Spoken titles and prompts, kept by their text, and how names are pronounced."""

import json
from collections.abc import Iterable, Mapping, Sequence

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_shared.toc import MediaFile


def spoken(library: Library, text: str) -> MediaFile | None:
    """Return the speech for a text if it is ready. If not, ask for it; the box is planned again then."""
    if not (voice := library.home.settings.voice):
        return None
    for name, size in library.rows("SELECT name, size FROM speech WHERE voice = ? AND text = ?", voice, text):
        return MediaFile(name, size) if name else None
    with library.transaction():
        library.run("INSERT OR IGNORE INTO speech (voice, text) VALUES (?, ?)", voice, text)
        jobs.enqueue(library, Stage.SPEAK, "", Priority.SPEECH)
    return None


def unspoken(library: Library, voice: str, limit: int) -> list[str]:
    return library.column(
        "SELECT text FROM speech WHERE voice = ? AND (name IS NULL OR version < ?) LIMIT ?",
        voice,
        Stage.SPEAK.version,
        limit,
    )


def save_speech(library: Library, voice: str, files: Mapping[str, MediaFile]) -> None:
    with library.change():
        for text, file in files.items():
            query = "UPDATE speech SET name = ?, size = ?, version = ? WHERE voice = ? AND text = ?"
            library.run(query, file.name, file.size, Stage.SPEAK.version, voice, text)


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
