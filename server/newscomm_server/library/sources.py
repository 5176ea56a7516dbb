"""Sources, and the admin's choices about each."""

import os
from difflib import get_close_matches
from typing import Literal, NamedTuple

from newscomm_server.library import words_work
from newscomm_server.library.database import Library, columns
from newscomm_server.library.recordings import put_in_order
from newscomm_server.settings import SourceKind
from newscomm_server.titles import folded
from newscomm_shared.errors import NewsCommError
from newscomm_shared.prompts import SPEEDS

SummaryRule = Literal["if-full", "always", "never"]
RepeatRule = Literal["auto", "skip", "play"]
FirstRule = Literal["auto", "newest", "oldest"]


class NewSource(NamedTuple):
    origin: str  # Where its recordings come from, such as news/World Service or feed/3.
    name: str
    kind: SourceKind


class Source(NamedTuple):
    id: int
    origin: str
    name: str
    kind: SourceKind
    token: str
    speed: float = 1.0
    shorten_pauses: bool = False
    summaries: SummaryRule = "if-full"
    repeats: RepeatRule = "auto"
    first: FirstRule = "auto"  # Which of a podcast's episodes plays first.

    @property
    def skips_repeats(self) -> bool:
        return self.kind != "book" if self.repeats == "auto" else self.repeats == "skip"


class Tally(NamedTuple):
    id: int
    name: str
    kind: SourceKind
    recordings: int
    latest: float | None


SOURCES = f"SELECT {columns(Source, 's')} FROM sources s"


def ensure_source(library: Library, source: NewSource) -> int:
    query = "INSERT OR IGNORE INTO sources (origin, name, kind, token) VALUES (?, ?, ?, ?)"
    library.run(query, *source, os.urandom(6).hex())
    return int(library.value("SELECT id FROM sources WHERE origin = ?", source.origin))


def source_by_id(library: Library, source_id: int) -> Source | None:
    return library.record(Source, f"{SOURCES} WHERE id = ?", source_id)


def all_sources(library: Library) -> list[Source]:
    return library.records(Source, f"{SOURCES} ORDER BY name COLLATE NOCASE, id")


def tallies(library: Library) -> list[Tally]:
    return library.records(
        Tally,
        """SELECT s.id, name, kind, count(r.id) AS recordings, max(published) FROM sources s
        LEFT JOIN recordings r ON source_id = s.id AND removed IS NULL GROUP BY s.id
        HAVING recordings OR origin LIKE 'feed/%' OR s.id IN (SELECT source_id FROM stations)
        ORDER BY name COLLATE NOCASE""",
    )


def latest_dates(library: Library, source_id: int, count: int) -> list[float]:
    query = "SELECT published FROM recordings WHERE source_id = ? ORDER BY published DESC LIMIT ?"
    return library.column(query, source_id, count)


def find_source(library: Library, wanted: str, *, or_part: bool = False) -> Source:
    """Find a source by its name, or by KIND/NAME or #ID where two share one.

    With `or_part`, some words of the name will do, if no other source has them.
    """
    sources = all_sources(library)
    for fold in (str.casefold, folded):  # Accents count only where they tell two sources apart.
        if found := [
            one
            for one in sources
            if fold(wanted) in (fold(one.name), fold(f"{one.kind}/{one.name}"), f"#{one.id}")
        ]:
            break
    words = folded(wanted).split()
    partly = [one for one in sources if words and all(word in folded(one.name) for word in words)]
    if or_part and not found and len(partly) == 1:
        return partly[0]
    if len(found) > 1:
        choices = " or ".join(f"'#{one.id}' ({one.kind})" for one in found)
        raise NewsCommError(f"more than one source is called {wanted!r}; say {choices}")
    if not found:
        near = [one.name for one in partly]
        near = near or get_close_matches(wanted, [one.name for one in sources], n=1, cutoff=0.4)
        hint = f"did you mean {near[0]!r}?" if near else "`newscomm server sources` lists them"
        raise NewsCommError(f"there is no source {wanted!r}; {hint}")
    return found[0]


def label_source(library: Library, source_id: int, name: str | None, kind: SourceKind | None) -> None:
    """Set what a feed, or its subscriber, calls it."""
    before = source_by_id(library, source_id)
    library.update("sources", "id", source_id, {"name": name, "kind": kind})
    if before and kind not in (None, before.kind):
        words_work.follow_kind(library, source_id)


def set_source(
    library: Library,
    source_id: int,
    *,
    kind: SourceKind | None = None,
    speed: float | None = None,
    shorten_pauses: bool | None = None,
    summaries: SummaryRule | None = None,
    repeats: RepeatRule | None = None,
    first: FirstRule | None = None,
) -> None:
    """Change the settings that are given."""
    if speed is not None and not SPEEDS[0] <= speed <= SPEEDS[-1]:
        raise NewsCommError(f"the speed is {speed:g}; use {SPEEDS[0]:g} to {SPEEDS[-1]:g}")
    with library.change():
        changes = {
            "speed": speed,
            "shorten_pauses": shorten_pauses,
            "summaries": summaries,
            "repeats": repeats,
            "first": first,
        }
        library.update("sources", "id", source_id, changes)
        label_source(library, source_id, None, kind)
        put_in_order(library, source_id)


def follow_rename(library: Library, old: Source, new: Source, noticed: float) -> int:
    """One folder has gone, and a recording of it is in another. Return the source that it now belongs to.

    If that folder had nothing before it was `noticed`, the old source has only been renamed.
    """
    stays_put = old.origin.partition("/")[0] == new.origin.partition("/")[0]  # Then a chosen kind stands.
    is_renamed = library.value(
        """SELECT NOT EXISTS (SELECT 1 FROM files WHERE source_id = :old AND present)
        AND NOT EXISTS (SELECT 1 FROM favourites WHERE source_id = :new)
        AND NOT EXISTS (SELECT 1 FROM recordings WHERE source_id = :new AND added < :noticed)""",
        old=old.id,
        new=new.id,
        noticed=noticed,
    )
    if not (is_renamed and new == Source(*new[:5]) and (stays_put or old.name == new.name)):
        return new.id
    for table in ("recordings", "files"):
        library.run(f"UPDATE {table} SET source_id = ? WHERE source_id = ?", old.id, new.id)
    library.run("DELETE FROM sources WHERE id = ?", new.id)
    renamed = {"origin": new.origin, "name": new.name, "kind": None if stays_put else new.kind}
    library.update("sources", "id", old.id, renamed)
    return old.id
