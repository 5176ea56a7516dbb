"""Lay out a box's outbox, so that it is whole at every instant and needs no daemon to be fetched."""

import hashlib
import os
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

from newscomm_server.delivery import mending
from newscomm_server.delivery.announce import pronunciations
from newscomm_server.delivery.dismissal import fate_of
from newscomm_server.delivery.entries import entries_of
from newscomm_server.delivery.links import link, tellings
from newscomm_server.delivery.notes import with_lists
from newscomm_server.delivery.plan import plan
from newscomm_server.delivery.recovery import bring_back
from newscomm_server.library import boxes, history, media, notes
from newscomm_server.library.boxes import Box
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import is_intact, sealed_inode
from newscomm_server.library.mentions import follow_boxes
from newscomm_server.library.repeats import heard_elsewhere
from newscomm_server.library.speech import spoken
from newscomm_shared import links
from newscomm_shared.errors import FormatError
from newscomm_shared.files import flush, sole_use, write_safely
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.toc import MEDIA, OUTBOX, TOC_FILE, Entry, MediaFile, Toc


def today() -> int:
    """Return the days since 1970, counted from this machine's midnight."""
    return (date.fromtimestamp(time.time()) - date(1970, 1, 1)).days


def published_toc(library: Library, box: str) -> Toc | None:
    try:
        return Toc.load(library.home.boxes / box / OUTBOX / TOC_FILE)
    except FileNotFoundError, FormatError:
        return None


def lay_out(library: Library, name: str) -> None:
    home = library.home
    home.boxes.mkdir(exist_ok=True)
    with sole_use(home.boxes):
        if not (box := boxes.box_by_name(library, name)):
            return  # It has just been removed.
        outbox = home.make_exchange(name) / OUTBOX
        linked = {entry.name: entry.inode() for entry in os.scandir(outbox / MEDIA)}
        (toc, own), published = _toc(library, box), published_toc(library, name)
        unusable = _link(library, toc.files - own.keys(), outbox / MEDIA, linked)
        if _dismisses_last_copy(library, toc, published) or unusable:
            toc, own = _toc(library, box)  # This time, without what is now being mended.
            unusable = _link(library, toc.files - own.keys(), outbox / MEDIA, linked)
        for file, content in own.items():
            if not is_intact(outbox / MEDIA / file.name, file, thorough=True):
                write_safely(outbox / MEDIA / file.name, content)
        if toc != published:
            flush(outbox / MEDIA)
            after = published.generation if published and published.library == toc.library else 0
            replace(toc, generation=boxes.next_generation(library, name, after)).save(outbox / TOC_FILE)
        for unwanted in linked.keys() - {file.name for file in toc.files - unusable}:
            (outbox / MEDIA / unwanted).unlink(missing_ok=True)


def _link(library: Library, files: set[MediaFile], folder: Path, linked: dict[str, int]) -> set[MediaFile]:
    """Link each whole file into an outbox, whose inodes are in `linked`, and return the others."""
    store, unusable = str(library.home.media), set()
    for file in files:
        if (inode := sealed_inode(store, file)) and inode == linked.get(file.name):
            continue
        if not mending.is_usable(library, file):
            unusable.add(file)
        elif (inode := (library.home.media / file.name).stat().st_ino) != linked.get(file.name):
            (folder / file.name).unlink(missing_ok=True)  # A file that has been mended is a new one.
            (folder / file.name).hardlink_to(library.home.media / file.name)
            linked[file.name] = inode
    return unusable


def _dismisses_last_copy(library: Library, toc: Toc, published: Toc | None) -> bool:
    """A box may delete its copy only if ours is good. Each is hashed once, when it is first dismissed."""
    hashed = set(published.dismissed or ()) if published else set()
    verdicts = [
        mending.is_usable(library, audio, thorough=entry_id not in hashed)
        for entry_id in toc.dismissed or ()
        if (audio := media.files_of(library, entry_id).get("audio"))
    ]
    return not all(verdicts)


def _toc(library: Library, box: Box) -> tuple[Toc, dict[MediaFile, bytes]]:
    """Return also the files of links, which each plan makes afresh, and which only the outbox holds."""
    chosen = plan(library, box)
    picks, bleep_list = chosen.picks.values(), chosen.word_lists.bleep_list
    with library.transaction():
        for pick in picks:
            if pick.recording.removed:
                bring_back(library, pick.recording.id)
        follow_boxes(library)
        entries = tuple(entries_of(library, chosen))
        linking = link(library, box, chosen)
        entries, own = _with_links(_recalling(library, box, entries), linking.files)
        linked = tuple(
            replace(one, skip_repeats=False, topics={}) for one in entries_of(library, linking.linked)
        )
        unchecked = {entry.id for entry in entries if entry.checked != bleep_list}
        in_turn = [one for one in chosen.turns if chosen.picks[one].entry_id in unchecked]
        reasons = chosen.reasons(unchecked) | {
            f"linked {key}": one.why for key, one in linking.linked.picks.items()
        }
        boxes.save_outbox(library, box.name, entries, reasons, in_turn)
        ids = [entry.id for entry in entries]
        fates = {
            entry_id: fate_of(library, box.name, entry_id, entries, chosen.under_repair)
            for entry_id in sorted(set(box.holding) - set(ids))
        }
        staying = [entry_id for entry_id, fate in fates.items() if fate == "stays"]  # The box must see why.
        toc = Toc(
            library=library.id,
            generation=box.generation,
            entries=entries,
            linked=linked,
            followed=tuple(
                due for each in linking.followed if (due := tellings(chosen, linking.linked, each.due))
            ),
            programmes=tuple(source.token for source in chosen.programmes),
            day=today(),
            dismissed=tuple(entry_id for entry_id, fate in fates.items() if fate == "dismissed"),
            card=box.card or "",
            contested=box.contested,
            notes=notes.acknowledged(library, box.name),
            pronunciations=pronunciations(library, {n for e in entries for n in (e.source, *e.topics)}),
            bleep_list=bleep_list,
            prompts={name: file for name, text in PROMPTS.items() if (file := spoken(library, text))},
            usage=history.listenings(library, box.name, [*ids, *staying, *linking.linked.picks]),
            counter=history.highest_counter(library, box.name),
        )
        return with_lists(library, box.name, toc), own


def _with_links(
    entries: tuple[Entry, ...], made: dict[str, links.Links]
) -> tuple[tuple[Entry, ...], dict[MediaFile, bytes]]:
    roles, contents = {}, {}
    for entry_id, document in made.items():
        content = document.to_bytes()
        file = MediaFile(f"{hashlib.sha256(content).hexdigest()}.json", len(content))
        roles[entry_id], contents[file] = {links.ROLE: file}, content
    return tuple(replace(one, files=one.files | roles.get(one.id, {})) for one in entries), contents


def _recalling(library: Library, box: Box, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """A shared box skips nothing, because it cannot know who has heard what."""
    if box.shared:
        return tuple(replace(entry, skip_repeats=False) for entry in entries)
    heard = heard_elsewhere(library, box.name, [entry.id for entry in entries])
    return tuple(replace(one, heard_elsewhere=heard[one.id]) if one.skip_repeats else one for one in entries)
