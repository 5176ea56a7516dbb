"""Decide what stands on the shelf, given a TOC and the files that have arrived."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace

from newscomm_device.player.history import History
from newscomm_device.player.shelf import Shelf
from newscomm_shared.toc import Entry, Toc
from newscomm_shared.usage import Listening

BATCH_BYTES = 4_000_000  # Large enough that starting rsync is a small part of each call.


def is_whole(entry: Entry, held: Set[str]) -> bool:
    return all(file.name in held for file in entry.files.values())


def is_foreign(shelf: Shelf, toc: Toc) -> bool:
    return bool(shelf.entries) and toc.library != shelf.library


def may_remove(shelf: Shelf, toc: Toc) -> bool:
    return not shelf.entries or (toc.library == shelf.library and toc.generation >= shelf.generation)


def unacknowledged(history: History, toc: Toc) -> dict[str, Listening]:
    """Return the usage that the server had not seen when it wrote this TOC."""
    recordings = history.reconciled_with(toc).recordings  # This allows for a rewound card.
    return {entry_id: one for entry_id, one in recordings.items() if one.counter > toc.counter}


def claimed(shelf: Shelf, unseen: Mapping[str, Listening]) -> set[str]:
    """Return what the server would have left on the box, had it seen this usage."""
    return {
        entry.id
        for entry in shelf.entries
        if (one := unseen.get(entry.id))
        and one.verdict != "dropped"
        and (one.kept or (not entry.is_news and one.verdict == "none" and one.position_s > 0))
    }


def reshelve(shelf: Shelf, toc: Toc, held: Set[str], spared: Set[str | None]) -> Shelf:
    """An old revision or bulletin stays until its replacement is whole, and what is `spared` stays."""
    obey = may_remove(shelf, toc)
    old = {entry.id: entry for entry in shelf.entries if is_whole(entry, held)}
    entries: dict[str, Entry] = {}
    for entry in toc.entries:
        if is_whole(entry, held) and (obey or entry.id not in old):
            entries[entry.id] = entry
        elif entry.id in old:
            entries[entry.id] = old[entry.id]
        elif entry.is_news:
            entries |= {
                one.id: one for one in old.values() if one.source == entry.source and one.id not in entries
            }
    entries |= {
        one.id: one for one in old.values() if one.id not in entries and (one.id in spared or not obey)
    }
    ruler = toc if obey else shelf
    prompts = {
        name: file for each in (shelf, toc) for name, file in each.prompts.items() if file.name in held
    }
    return replace(Shelf(**vars(ruler)), entries=tuple(entries.values()), prompts=prompts)


def departed(before: Shelf, after: Shelf, unseen: Mapping[str, Listening]) -> tuple[Entry, ...]:
    """Return the recordings that have left the shelf, and whose usage the server has yet to allow for."""
    staying = {entry.id for entry in after.entries}
    return tuple(
        one for one in (*before.departed, *before.entries) if one.id in unseen and one.id not in staying
    )


def batches(toc: Toc, held: Set[str]) -> Iterator[list[Entry]]:
    """Group what is missing into rsync calls, news first. rsync sorts the files within a call."""
    batch: list[Entry] = []
    size = 0
    for entry in sorted(toc.entries, key=lambda entry: not entry.is_news):
        missing = sum(file.size for file in entry.files.values() if file.name not in held)
        if not missing:
            continue
        if batch and (batch[-1].is_news or size + missing > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += missing
    if batch:
        yield batch
