"""The recordings that could go to a box, each with what its listener has done with it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from newscomm_server.library.course import Course, all_set_aside, courses
from newscomm_server.library.database import Library
from newscomm_server.library.history import SLACK_S
from newscomm_server.library.recordings import RECORDINGS, Recording
from newscomm_server.library.rhythm import aired, plays_newest_first
from newscomm_server.library.sources import SOURCES, Source, all_sources
from newscomm_shared.toc import SUMMARY

CREDITS_SHARE, CREDITS_S, BOOK_CREDITS_S = 0.05, 120, 10  # A chapter's last minute is still the story.
COMES_BACK = ("room", "returning")  # Removed for a reason that ends when a box needs the recording.


class Use(NamedTuple):
    counter: int = 0
    position_s: float = 0.0
    verdict: str = "none"
    kept: bool = False
    changed: float = 0.0

    @property
    def held(self) -> bool:
        return self.kept and self.verdict != "dropped"


UNUSED = Use()


@dataclass(slots=True)
class Candidate:
    id: str
    recording: Recording
    whole: Use  # Its verdict is "heard" also if the listener left in the closing credits.
    summary: Use
    sent: bool
    waits: str | None = None  # Why it goes to the box only if it is kept or sent.
    opens: bool = False  # The admin has had its series go on from here.

    @property
    def entry_ids(self) -> set[str]:
        return {self.id, self.id + SUMMARY}

    @property
    def is_untouched(self) -> bool:
        return not any(
            use.position_s or use.kept or use.verdict != "none" for use in (self.whole, self.summary)
        )

    @property
    def finished(self) -> Use | None:
        """The use that ended the listener's interest, if any. To let a summary pass is to pass."""
        if self.whole.verdict != "none":
            return self.whole
        still_wanted = self.sent or self.summary.held or self.whole.position_s or self.whole.held
        return self.summary if self.summary.verdict != "none" and not still_wanted else None


def in_the_credits(position_s: float, recording: Recording) -> bool:
    """A place well past the end is in longer audio, which the box has and a restored library lacks."""
    longest_s = BOOK_CREDITS_S if recording.kind == "book" else CREDITS_S
    return (
        -SLACK_S <= recording.duration_s - position_s <= min(CREDITS_SHARE * recording.duration_s, longest_s)
    )


def in_order(library: Library, source_id: int | None = None) -> dict[int, list[Recording]]:
    """Return each source's recordings: a series in its order, and news of any kind newest first."""
    if source_id is None:
        return library.remember("recordings", lambda: _read_in_order(library, ""))
    return _read_in_order(library, f"AND source_id = {source_id:d}")


def _read_in_order(library: Library, one_source: str) -> dict[int, list[Recording]]:
    by_source = defaultdict(list)
    for recording in library.records(
        Recording,
        f"""{RECORDINGS} WHERE coalesce(absence IN (?, ?), 1) {one_source}
        ORDER BY source_id, iif(kind = 'news', -published, place), arrival DESC""",
        *COMES_BACK,
    ):
        by_source[recording.source_id].append(recording)
    for source in all_sources(library):
        if source.id in by_source and plays_newest_first(library, source):
            series = by_source[source.id]
            series.sort(key=lambda one: aired(source, one.title, one.published))
            series.reverse()
    return dict(by_source)


def candidates(library: Library, box: str, source_id: int | None = None) -> dict[int, list[Candidate]]:
    """Return them by source, as `in_order` does."""
    query = "SELECT recording_id, counter, position_s, verdict, kept, changed FROM listenings WHERE box = ?"
    if source_id is not None:
        ids = f"SELECT id FROM recordings WHERE source_id = {source_id:d}"
        query += f" AND recording_id IN ({ids} UNION ALL SELECT id || '{SUMMARY}' FROM ({ids}))"
    uses = {entry_id: Use(*use) for entry_id, *use in library.run(query, box)}
    sent = set(library.column("SELECT recording_id FROM sends WHERE box = ?", box))
    steered, aside, as_usual = courses(library, source_id), all_set_aside(library), Course(None, {})

    def candidate(recording: Recording) -> Candidate:
        whole, summary = uses.get(recording.id, UNUSED), uses.get(recording.id + SUMMARY, UNUSED)
        if whole.position_s and whole.verdict == "none" and in_the_credits(whole.position_s, recording):
            whole = whole._replace(verdict="heard")
        opening, out_of_turn = steered.get(recording.source_id, as_usual)
        is_begun = whole.position_s or summary.position_s
        waits = out_of_turn.get(recording.id) or (None if is_begun else aside.get(recording.id))
        opens = recording.id == opening
        return Candidate(recording.id, recording, whole, summary, recording.id in sent, waits, opens)

    return {source: list(map(candidate, series)) for source, series in in_order(library, source_id).items()}


def programmes(library: Library, box: str) -> list[Source]:
    """Return the sources in the order that a box goes through them, which only the admin can change."""
    return library.records(
        Source,
        f"""{SOURCES} LEFT JOIN favourites f ON f.box = ? AND f.source_id = s.id
        ORDER BY kind != 'news', f.rank NULLS LAST, kind = 'book', name COLLATE NOCASE, id""",
        box,
    )


def ranked_sources(library: Library, box: str) -> list[Source]:
    """Return the favourites in their order, then the rest by how much of them the listener finishes."""
    return library.records(
        Source,
        f"""WITH judged AS (
            SELECT source_id, count(*) AS count,
                sum(iif(verdict = 'heard', 1, min(position_s / duration_s, 1))) AS finished
            FROM listenings JOIN recordings ON id = recording_id
            WHERE box = :box AND verdict != 'none' GROUP BY source_id
        )
        {SOURCES} LEFT JOIN favourites f ON f.box = :box AND f.source_id = s.id
        LEFT JOIN judged j ON j.source_id = s.id
        -- An untried source starts at a half, and one recording does not decide everything.
        ORDER BY f.rank NULLS LAST, coalesce((finished + 1.0) / (count + 2), 0.5) DESC,
            kind = 'book', name COLLATE NOCASE, id""",
        box=box,
    )
