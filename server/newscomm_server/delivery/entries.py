"""Describe each recording of a plan to its box, and ask for the speech and annotations that it lacks."""

from collections.abc import Iterator
from datetime import datetime

from newscomm_server.delivery.announce import announcement
from newscomm_server.delivery.chapters import MOST_SPOKEN, chapters_in
from newscomm_server.delivery.cleaning import cleaned_name
from newscomm_server.delivery.names import PART_S, PROGRAMME_S, PartNames, programme_names
from newscomm_server.delivery.plan import Pick, Plan
from newscomm_server.delivery.shortening import TAIL
from newscomm_server.library.database import Library
from newscomm_server.library.rhythm import aired, rhythm_of
from newscomm_server.library.speech import Urgency, spoken
from newscomm_server.titles import episode_number
from newscomm_shared import annotations
from newscomm_shared.structure import Chapter
from newscomm_shared.toc import NEWS, PART, PROGRAMME, TITLE, Entry, MediaFile, chapter_role


def entries_of(library: Library, plan: Plan) -> Iterator[Entry]:
    lists, picks = plan.word_lists, [pick for pick in plan.picks.values() if pick.files]
    programmes = programme_names(plan.programmes, lists.masked)
    parts = {
        source: PartNames(source, rhythm_of(library, source), newest_first=source.id in plan.newest_first)
        for source in {pick.source for pick in picks}
    }
    for pick in picks:
        source, recording = pick.source, pick.recording
        name, title = lists.masked(source.name), lists.masked(recording.title)
        is_book = source.kind == "book"
        structure = library.home.media / pick.files["structure"].name
        chapters = chapters_in(structure, name, lists) if is_book and not pick.summary else ()
        annotated = lists.annotations(library, recording.id, pick.files["audio"], plan.turns[recording.id])
        extras = _names(library, plan, pick, programmes[source.id], parts[source])
        extras |= _chapter_names(library, chapters) | {annotations.ROLE: annotated}
        yield Entry(
            id=pick.entry_id,
            source=name,
            source_id=source.token,
            published=round(recording.published),
            # An older bulletin that was asked for must not be passed over as stale.
            kind=NEWS if pick.latest else "series",
            book=is_book,
            newest_first=source.id in plan.newest_first,
            opens=pick.candidate.opens,
            chapters=chapters,
            title=f"Summary: {title}" if pick.summary else title,
            duration_s=pick.duration_s,
            files=pick.files | {role: file for role, file in extras.items() if file},
            speed=source.speed,
            shorten_pauses=source.shorten_pauses,
            episode=episode_number(recording.title),
            topics=lists.topics(library, annotated),
            skip_repeats=source.skips_repeats,
            checked=lists.bleep_list if annotated else "",
        )


def _names(
    library: Library, plan: Plan, pick: Pick, programme: str, parts: PartNames
) -> dict[str, MediaFile | None]:
    """Titles are masked again once they are clean, since cleaning may lay a word bare."""
    if not library.home.settings.voice:
        return {}
    source, recording, masked = pick.source, pick.recording, plan.word_lists.masked
    when = datetime.fromtimestamp(aired(source, recording.title, recording.published))
    place = plan.places[recording.id]
    part = masked(parts.short(recording.title, place, when)) + f"{TAIL}summary" * pick.summary
    name, tail = cleaned_name(source.name), programme.partition(TAIL)[2]
    name += "" if name.endswith(tail) else f" {tail}"
    full = masked(parts.full(recording.title, place))
    title = announcement(masked(name), full, source.kind, when, summary=pick.summary)
    soon, later = (Urgency.NEWS, Urgency.NEWS) if pick.latest else (Urgency.NAME, Urgency.TITLE)
    return {
        PROGRAMME: spoken(library, programme, PROGRAMME_S, soon),
        PART: spoken(library, part, PART_S, soon) if part else None,
        TITLE: spoken(library, title, urgency=later),
    }


def _chapter_names(library: Library, chapters: tuple[Chapter, ...]) -> dict[str, MediaFile | None]:
    return {
        chapter_role(index): spoken(library, chapter.title, PART_S, Urgency.CHAPTER)
        for index, chapter in enumerate(chapters[:MOST_SPOKEN])
    }
