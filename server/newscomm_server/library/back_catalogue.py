"""All that a feed offers, fetched or not, as the admin may see it: with no addresses."""

import re
from typing import NamedTuple

from newscomm_server.library.database import Library
from newscomm_server.library.finding import find_recording, matching_recordings, search_titles
from newscomm_server.library.naming import Closeness, closest, folded, needles
from newscomm_server.library.recordings import Recording, recording_by_id
from newscomm_server.library.sources import Source
from newscomm_shared.errors import NewsCommError


class Offer(NamedTuple):
    episode_id: int
    feed_id: int
    source: str
    title: str
    published: float | None
    duration_s: float | None
    state: str  # available, fetching, failed, ready or removed
    reason: str | None
    recording_id: str | None
    notes: str

    @property
    def id(self) -> str:
        """As `server list` gives its path."""
        return f"feed/{self.feed_id}/{self.episode_id}"


_JOINED = "episodes e JOIN feeds f ON f.id = e.feed_id JOIN sources s ON s.id = f.source_id"
_ON_OFFER = "(e.listed AND e.address != '' OR e.recording_id NOT NULL)"
_OFFERS = f"""SELECT e.id, f.id, s.name, e.title, e.published, coalesce(r.duration_s, e.duration_s),
        CASE WHEN r.id NOT NULL AND r.removed IS NULL THEN 'ready'
            WHEN 'failed' IN (d.state, t.state) THEN 'failed'
            WHEN r.removed != 'returning' THEN 'removed' WHEN e.wanted THEN 'fetching' ELSE 'available' END,
        coalesce(t.reason, d.reason), r.id,
        iif(?, coalesce((SELECT notes FROM show_notes WHERE episode_id = e.id), ''), '')
    FROM {_JOINED} LEFT JOIN recordings r ON r.id = e.recording_id
    LEFT JOIN jobs d ON d.stage = 'download' AND d.subject = CAST(e.id AS TEXT)
    LEFT JOIN jobs t ON t.stage = 'take-episode' AND t.subject = CAST(e.id AS TEXT)
    WHERE {_ON_OFFER}"""


def save_notes(library: Library, episode_id: int, notes: str) -> None:
    if notes != (library.value("SELECT notes FROM show_notes WHERE episode_id = ?", episode_id) or ""):
        words = " ".join(dict.fromkeys(folded(notes).split()))
        library.run("REPLACE INTO show_notes VALUES (?, ?, ?)", episode_id, f" {words} ", notes)


def browse(
    library: Library,
    feed_id: int,
    wanted: str = "",
    *,
    oldest_first: bool = False,
    notes: bool = False,
    limit: int = -1,
    offset: int = 0,
) -> list[Offer]:
    """Return the episodes whose title and notes have all the words. Those whose title has them lead."""
    parts = needles(wanted)
    if wanted.strip() and not parts:
        return []
    text = "e.words || coalesce((SELECT words FROM show_notes WHERE episode_id = e.id), '')"
    query = f"""{_OFFERS} AND e.feed_id = ? AND {_has_all(text, parts)}
        ORDER BY {f"({_has_all('e.words', parts)}) DESC," if parts else ""}
        e.name_key {"ASC" if oldest_first else "DESC"} LIMIT ? OFFSET ?"""
    return library.records(Offer, query, notes, feed_id, *parts, *parts, limit, offset)


def count_offers(library: Library, feed_id: int) -> int:
    return int(library.value(f"SELECT count(*) FROM episodes e WHERE feed_id = ? AND {_ON_OFFER}", feed_id))


def offer_by_id(library: Library, episode_id: int) -> Offer | None:
    return library.record(Offer, f"{_OFFERS} AND e.id = ?", False, episode_id)


def find_offer(library: Library, source: Source, wanted: str) -> Offer:
    if (named := _with_id(library, wanted)) and source.origin == f"feed/{named.feed_id}":
        return named
    query = f"""SELECT e.id, e.title, e.words, e.recording_id FROM {_JOINED}
        WHERE s.id = ? AND {_ON_OFFER} ORDER BY e.name_key"""
    rows = library.rows(query, source.id)
    ids = [episode_id for episode_id, _, _, recording_id in rows if recording_id == wanted]
    ids = ids[:1] or closest(wanted, ((row[0], " ", row[2] or folded(row[1])) for row in rows))[1]
    if not ids:
        raise NewsCommError(
            f"no episode of {source.name} has {wanted!r} in its title; "
            "`newscomm server feed episodes NAME` lists them"
        )
    return _only(wanted, _some(library, ids), len(ids))


def find_part(library: Library, source: Source, wanted: str) -> Offer | Recording:
    """Find one part of a series, whether it comes from a feed or a folder."""
    if source.origin.startswith("feed/"):
        return find_offer(library, source, wanted)
    query = "SELECT id, title FROM recordings WHERE source_id = ? AND NOT replaced ORDER BY place"
    rows = library.rows(query, source.id)
    ids = [one for one, _ in rows if one == wanted]
    ids = ids or closest(wanted, ((one, " ", folded(title)) for one, title in rows))[1]
    if not ids:
        raise NewsCommError(
            f"no part of {source.name} has {wanted!r} in its title; `newscomm server list` shows them all"
        )
    return _only(wanted, [found for one in ids[:5] if (found := recording_by_id(library, one))], len(ids))


def find_anywhere(library: Library, wanted: str) -> Offer | Recording:
    """Find a recording, or an episode that was never fetched if the words name that more closely."""
    if named := _with_id(library, wanted):
        return recording_by_id(library, named.recording_id) or named
    found = matching_recordings(library, wanted)
    if found and found[0] not in search_titles(library, wanted):
        return find_recording(library, wanted)  # It is an id or a file.
    ours, named_best = closest(wanted, ((one, folded(one.source), folded(one.title)) for one in found))
    theirs, ids = _unfetched(library, wanted)
    if theirs > ours:
        return _only(wanted, _some(library, ids), len(ids))
    return named_best[0] if len(named_best) == 1 else find_recording(library, wanted)


def never_fetched(library: Library, wanted: str) -> list[Offer]:
    """Return the first few that the words name best."""
    return [one for one in _some(library, _unfetched(library, wanted)[1]) if one.state == "available"]


def _unfetched(library: Library, wanted: str) -> tuple[Closeness, list[int]]:
    query = "SELECT f.id, name FROM feeds f JOIN sources s ON s.id = source_id WHERE address NOT NULL"
    titled = []
    for feed_id, name in library.rows(query):
        source = folded(name)
        parts = [part for part in needles(wanted) if part not in source]
        query = f"""SELECT id, ?, words FROM episodes
            WHERE feed_id = ? AND listed AND recording_id IS NULL AND {_has_all("words", parts)}"""
        titled += library.rows(query, source, feed_id, *parts)
    return closest(wanted, titled)


def _has_all(text: str, parts: list[str]) -> str:
    return " AND ".join([f"instr({text}, ?)"] * len(parts)) or "1"


def _with_id(library: Library, wanted: str) -> Offer | None:
    named = re.fullmatch(r"feed/[0-9]+/([0-9]{1,18})", wanted)
    offer = offer_by_id(library, int(named[1])) if named else None
    return offer if offer and offer.id == wanted else None


def _some(library: Library, episode_ids: list[int]) -> list[Offer]:
    return [offer for one in episode_ids[:5] if (offer := offer_by_id(library, one))]


def _only[Part: (Offer, Recording)](wanted: str, some: list[Part], count: int) -> Part:
    if count > 1:
        listed = "; ".join(f"{one.id} ({one.source}: {one.title})" for one in some)
        raise NewsCommError(f"{count} titles match {wanted!r}; give more words, or an id: {listed}")
    return some[0]
