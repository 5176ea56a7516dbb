"""Lay out a box's outbox, so that it is whole at every instant and needs no daemon to be fetched."""

import json
from dataclasses import replace
from datetime import datetime

from newscomm_server.intake.titles import episode_number
from newscomm_server.library.database import Library
from newscomm_server.library.removal import bring_back
from newscomm_server.library.sources import skips_repeats
from newscomm_server.manager import history, notes
from newscomm_server.manager.announce import announcement, spoken
from newscomm_server.manager.plan import Pick, plan
from newscomm_server.manager.pronounce import pronunciations
from newscomm_server.manager.wording import Wording
from newscomm_server.repeats.passages import heard_elsewhere
from newscomm_shared.errors import FormatError
from newscomm_shared.files import flush, sole_use
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.toc import MEDIA, OUTBOX, TOC_FILE, Entry, Toc, files_in


def published_toc(library: Library, box: str) -> Toc | None:
    try:
        return Toc.load(library.home.boxes / box / OUTBOX / TOC_FILE)
    except (FileNotFoundError, FormatError):
        return None


def lay_out(library: Library, box: str) -> None:
    outbox = library.home.boxes / box / OUTBOX
    (outbox / MEDIA).mkdir(parents=True, exist_ok=True)
    with sole_use(outbox):
        toc = _toc(library, box)
        wanted = {file.name for file in toc.files}
        present = {path.name for path in (outbox / MEDIA).iterdir()}
        for name in wanted - present:
            (outbox / MEDIA / name).hardlink_to(library.home.media / name)
        if toc != published_toc(library, box):
            flush(outbox / MEDIA)
            query = "UPDATE boxes SET generation = generation + 1 WHERE name = ? RETURNING generation"
            replace(toc, generation=library.value(query, box)).save(outbox / TOC_FILE)
        for name in present - wanted:
            (outbox / MEDIA / name).unlink()


def _toc(library: Library, box: str) -> Toc:
    chosen = plan(library, box)
    picks = chosen.picks.values()
    with library.transaction():
        for pick in picks:
            if pick.standing.row["removed"] == "room":
                bring_back(library, pick.standing.id)
        entries = tuple(_entry(library, pick, chosen.wording) for pick in picks if pick.files)
        entries = _recalling(library, box, entries)
        laid_out = {
            "reasons": chosen.reasons(
                unchecked={e.id for e in entries if e.checked != chosen.wording.bleep_list}
            ),
            "planned": json.dumps([entry.id for entry in entries]),
            "planned_bytes": sum(file.size for file in files_in(entries)),
            "planned_s": sum(entry.duration_s for entry in entries),
        }
        library.update("boxes", "name", box, laid_out)
        return Toc(
            library=library.value("SELECT id FROM library"),
            generation=library.value("SELECT generation FROM boxes WHERE name = ?", box),
            entries=entries,
            notes=notes.held_for(library, box),
            pronunciations=pronunciations(library, {n for e in entries for n in (e.source, *e.topics)}),
            bleep_list=chosen.wording.bleep_list,
            prompts={name: file for name, text in PROMPTS.items() if (file := spoken(library, text))},
            usage=history.listenings(library, box, (entry.id for entry in entries)),
            counter=history.highest_counter(library, box),
        )


def _recalling(library: Library, box: str, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """A shared box skips nothing, because it cannot know who has heard what."""
    if library.value("SELECT shared FROM boxes WHERE name = ?", box):
        return tuple(replace(entry, skip_repeats=False) for entry in entries)
    heard = heard_elsewhere(library, box, [entry.id for entry in entries])
    return tuple(replace(one, heard_elsewhere=heard[one.id]) if one.skip_repeats else one for one in entries)


def _entry(library: Library, pick: Pick, wording: Wording) -> Entry:
    source, row = pick.source, pick.standing.row
    name, title = wording.masked(source["name"]), wording.masked(row["title"])
    words = announcement(
        name, title, source["kind"], datetime.fromtimestamp(row["published"]), summary=pick.summary
    )
    marks = wording.marks(library, row["id"], pick.files["audio"], news=pick.latest)
    extras = {"title": spoken(library, words), "marks": marks}
    return Entry(
        id=pick.entry_id,
        source=name,
        # An older bulletin that was asked for must not be passed over as stale.
        kind="updatable" if pick.latest else "series",
        title=f"Summary: {title}" if pick.summary else title,
        duration_s=pick.duration_s,
        files=pick.files | {role: file for role, file in extras.items() if file},
        speed=source["speed"],
        shorten_pauses=bool(source["shorten_pauses"]),
        episode=episode_number(row["title"]),
        topics=wording.topics(library, marks),
        skip_repeats=skips_repeats(source),
        checked=wording.bleep_list if marks else "",
    )
