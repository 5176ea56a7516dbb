"""Each box: the admin's choices, its outbox as last laid out, and what it last reported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from newscomm_server.library.database import Library, columns
from newscomm_server.library.sources import SOURCES, Source
from newscomm_shared.errors import NewsCommError
from newscomm_shared.toc import Entry, files_in
from newscomm_shared.usage import Usage

_LONGEST_SYNC_S = 3600  # A box reports first, and then fetches for up to this long.
_LONG_ABSENCE_S = 3 * 86400


class Box(NamedTuple):
    name: str
    generation: int
    budget_mb: int
    hours_ahead: float
    shared: bool
    bleep_words: list[str]
    bleep_english: bool
    interests: list[str]
    # Of its outbox.
    reasons: dict[str, str]
    planned: list[str]
    planned_bytes: int
    planned_s: float
    unchecked: list[str]  # Recordings that await its bleep list, in the order of checking.
    # From its last usage.
    synced: float | None
    departed: float  # The syncs before and after its last long absence.
    returned: float
    free_bytes: int | None
    holding: list[str]
    card: str | None
    contested: bool
    problem: str | None


class Preferences(NamedTuple):
    """None leaves a setting as it is."""

    budget_mb: int | None = None
    hours_ahead: float | None = None
    shared: bool | None = None
    bleep_english: bool | None = None
    bleep_words: tuple[str, ...] | None = None
    interests: tuple[str, ...] | None = None


_BOXES = f"SELECT {columns(Box)} FROM boxes"


def box_names(library: Library) -> list[str]:
    return library.column("SELECT name FROM boxes ORDER BY name")


def all_boxes(library: Library) -> list[Box]:
    return library.records(Box, f"{_BOXES} ORDER BY name")


def box_by_name(library: Library, name: str | None) -> Box | None:
    return library.record(Box, f"{_BOXES} WHERE name = ?", name)


def find_box(library: Library, name: str | None) -> Box:
    """With no name, return the only box."""
    names = box_names(library)
    if box := box_by_name(library, names[0] if name is None and len(names) == 1 else name):
        return box
    known = f"name one of: {', '.join(names)}" if names else "add one with `newscomm server add-box NAME`"
    raise NewsCommError(f"there is no box {name!r}; {known}" if name else f"which box? {known}")


def ensure_box(library: Library, name: str) -> None:
    with library.change():
        library.run("INSERT OR IGNORE INTO boxes (name) VALUES (?)", name)


def delete_box(library: Library, name: str) -> None:
    with library.change():
        library.run("DELETE FROM boxes WHERE name = ?", name)


def save_preferences(library: Library, box: str, preferences: Preferences) -> None:
    library.update("boxes", "name", box, preferences._asdict())


def favourites_of(library: Library, box: str) -> list[Source]:
    query = f"{SOURCES} JOIN favourites ON id = source_id WHERE box = ? ORDER BY rank"
    return library.records(Source, query, box)


def set_favourites(library: Library, box: str, source_ids: Iterable[int]) -> None:
    library.run("DELETE FROM favourites WHERE box = ?", box)
    for rank, source_id in enumerate(dict.fromkeys(source_ids)):
        library.run("INSERT INTO favourites VALUES (?, ?, ?)", box, source_id, rank)


def add_send(library: Library, box: str, recording_id: str) -> None:
    library.run("INSERT OR IGNORE INTO sends VALUES (?, ?)", box, recording_id)


def drop_send(library: Library, box: str, recording_id: str) -> None:
    library.run("DELETE FROM sends WHERE box = ? AND recording_id = ?", box, recording_id)


def save_outbox(
    library: Library, box: str, entries: Sequence[Entry], reasons: Mapping[str, str], unchecked: list[str]
) -> None:
    laid_out = {
        "reasons": reasons,
        "unchecked": unchecked,
        "planned": [entry.id for entry in entries],
        "planned_bytes": sum(file.size for file in files_in(entries)),
        "planned_s": sum(entry.duration_s for entry in entries),
    }
    library.update("boxes", "name", box, laid_out)


def next_generation(library: Library, box: str, after: int) -> int:
    query = "UPDATE boxes SET generation = max(generation, ?) + 1 WHERE name = ? RETURNING generation"
    return int(library.value(query, after, box))


def is_in_use(library: Library, entry_id: str, *, added: float) -> bool:
    """Whether any box holds an entry or has played it, or may have fetched it since it last reported."""
    query = """SELECT 1 FROM boxes WHERE ?1 IN (SELECT value FROM json_each(holding))
        OR synced > ?2 AND ?1 IN (SELECT value FROM json_each(planned))
        OR EXISTS (SELECT 1 FROM listenings WHERE box = name AND recording_id = ?1)"""
    return bool(library.value(query, entry_id, added - _LONGEST_SYNC_S))


def save_sync(library: Library, box: str, usage: Usage, synced: float) -> None:
    query = "UPDATE boxes SET departed = synced, returned = ?1 WHERE name = ?2 AND synced < ?1 - ?3"
    library.run(query, synced, box, _LONG_ABSENCE_S)
    reported = {
        "synced": synced,
        "holding": usage.holding,
        "card": usage.card[:64],
        "contested": usage.contested,
    }
    library.update("boxes", "name", box, reported)
    library.run("UPDATE boxes SET free_bytes = ?, problem = NULL WHERE name = ?", usage.free_bytes, box)
    if usage.library == library.id:  # After a restore, the box has seen later TOCs than this library recalls.
        query = "UPDATE boxes SET generation = :seen + 1 WHERE name = :box AND generation < :seen"
        library.run(query, box=box, seen=usage.generation)


def set_problem(library: Library, box: str, problem: str | None) -> None:
    library.run("UPDATE boxes SET problem = ? WHERE name = ?", problem, box)
