"""Sources, and the admin's choices about each."""

import sqlite3
from difflib import get_close_matches
from typing import Literal, NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.recordings import put_in_order
from newscomm_shared.errors import NewsCommError
from newscomm_shared.prompts import SPEEDS

SourceKind = Literal["news", "podcast", "book"]
SummaryRule = Literal["if-full", "always", "never"]
RepeatRule = Literal["auto", "skip", "play"]


class Source(NamedTuple):
    origin: str
    name: str
    kind: SourceKind


def ensure_source(library: Library, source: Source) -> int:
    library.run("INSERT OR IGNORE INTO sources (origin, name, kind) VALUES (?, ?, ?)", *source)
    return int(library.value("SELECT id FROM sources WHERE origin = ?", source.origin))


def all_sources(library: Library) -> list[sqlite3.Row]:
    return library.rows("SELECT * FROM sources ORDER BY name COLLATE NOCASE, id")


def sources_with_counts(library: Library) -> list[sqlite3.Row]:
    return library.rows(
        """SELECT s.*, count(r.id) AS recordings, max(published) AS latest FROM sources s
        LEFT JOIN recordings r ON source_id = s.id AND removed IS NULL GROUP BY s.id
        HAVING recordings OR origin LIKE 'feed/%' ORDER BY name COLLATE NOCASE"""
    )


def find_source(library: Library, wanted: str) -> sqlite3.Row:
    """Find a source by its name, or by KIND/NAME or #ID where two share one."""
    sources = all_sources(library)
    found = [
        one
        for one in sources
        if wanted.casefold()
        in (one["name"].casefold(), f"{one['kind']}/{one['name']}".casefold(), f"#{one['id']}")
    ]
    if len(found) > 1:
        choices = " or ".join(f"'#{one['id']}' ({one['kind']})" for one in found)
        raise NewsCommError(f"more than one source is called {wanted!r}; say {choices}")
    if not found:
        near = get_close_matches(wanted, [one["name"] for one in sources], n=1, cutoff=0.4)
        hint = f"did you mean {near[0]!r}?" if near else "`newscomm server sources` lists them"
        raise NewsCommError(f"there is no source {wanted!r}; {hint}")
    return found[0]


def skips_repeats(source: sqlite3.Row) -> bool:
    return bool(source["kind"] != "book" if source["repeats"] == "auto" else source["repeats"] == "skip")


def set_source(
    library: Library,
    source_id: int,
    *,
    kind: SourceKind | None = None,
    speed: float | None = None,
    shorten_pauses: bool | None = None,
    summaries: SummaryRule | None = None,
    repeats: RepeatRule | None = None,
) -> None:
    """Change the settings that are given."""
    if speed is not None and not SPEEDS[0] <= speed <= SPEEDS[-1]:
        raise NewsCommError(f"the speed is {speed:g}; use {SPEEDS[0]:g} to {SPEEDS[-1]:g}")
    with library.change():
        changes = {"kind": kind, "speed": speed, "shorten_pauses": shorten_pauses, "summaries": summaries}
        library.update("sources", "id", source_id, changes | {"repeats": repeats})
        put_in_order(library, source_id)
