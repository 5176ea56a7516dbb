"""Decide what stands on the shelf, given a TOC and the files that have arrived."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from newscomm_device.player.history import UNTOUCHED, History
from newscomm_device.player.shelf import Shelf
from newscomm_shared import links
from newscomm_shared.toc import Entry, MediaFile, Toc, files_in, is_summary
from newscomm_shared.usage import Listening

BATCH_BYTES = 4_000_000  # Large enough that starting rsync is a small part of each call.
SLACK_S = 1.0  # Two encodings of one sound differ in length by less.


def is_whole(entry: Entry, held: Set[str]) -> bool:
    """Links change often, and a recording plays without them, so it never waits for them."""
    return all(file.name in held for role, file in entry.files.items() if role != links.ROLE)


def is_foreign(shelf: Shelf, toc: Toc) -> bool:
    return bool(shelf.entries) and toc.library != shelf.library


def may_remove(shelf: Shelf, toc: Toc) -> bool:
    return not shelf.entries or (toc.library == shelf.library and toc.generation >= shelf.generation)


def unacknowledged(history: History, toc: Toc) -> dict[str, Listening]:
    """Return the usage that the server had not seen when it wrote this TOC."""
    recordings = history.reconciled_with(toc).recordings  # This allows for a rewound card.
    return {entry_id: one for entry_id, one in recordings.items() if one.own_counter > toc.counter}


def claimed(shelf: Shelf, unseen: Mapping[str, Listening]) -> set[str]:
    """Return what the server might have left on the box, had it seen this usage."""
    return {
        entry.id
        for entry in shelf.entries
        if (one := unseen.get(entry.id))
        and one.verdict != "dropped"
        and (
            one.kept
            or one.bookmarks_s
            or (not entry.is_news and one.verdict == "none" and one.position_s > 0)
        )
    }


def last_copies(shelf: Shelf, toc: Toc, history: History) -> set[str]:
    """Return what the listener may still want of the entries that the server neither lists nor dismisses.

    A server that was restored from a backup has never heard of them, or has lost their audio.
    """
    if toc.dismissed is None:
        return set()

    def is_wanted(entry: Entry) -> bool:
        one = history.of(entry.id)
        if one.verdict != "dropped" and (one.kept or one.bookmarks_s):
            return True
        return one.verdict == "none" and not any(_replaces(other, entry, toc) for other in toc.entries)

    return {entry.id for entry in shelf.entries if entry.id not in toc.dismissed and is_wanted(entry)}


def _replaces(new: Entry, old: Entry, toc: Toc) -> bool:
    return new.is_news and old.is_news and _is_same_source(new, old, toc) and new.published >= old.published


def _is_same_source(one: Entry, other: Entry, toc: Toc) -> bool:
    """A name decides only if an id cannot: an older server sends none, and a restored one has new ones."""
    if one.source_id == other.source_id != "":
        return True
    if one.source != other.source:
        return False
    known = {*toc.programmes, *(entry.source_id for entry in toc.entries)} - {""}
    return not {one.source_id, other.source_id} <= known


def _filed_like(was: Entry, entry: Entry) -> Entry:
    """Old audio that stays still follows its source."""
    return replace(
        was,
        source=entry.source,
        source_id=entry.source_id,
        kind=entry.kind,
        book=entry.book,
        newest_first=entry.newest_first,
        speed=entry.speed,
    )


def as_meant_for(card: str, shelf: Shelf, toc: Toc) -> Toc:
    """Leave out of a TOC what follows from another box's listening.

    A new card goes on from its predecessor. One that finds that another has synced since it did, has a rival.
    """
    if shelf.library != toc.library or not shelf.generation:
        return replace(toc, contested=toc.contested or shelf.contested)
    has_rival = toc.card not in ("", card, shelf.card) and toc.generation >= shelf.generation
    contested = shelf.contested or toc.contested or has_rival
    if contested or toc.card not in ("", card):
        return replace(toc, contested=contested, dismissed=(), usage=shelf.usage, counter=shelf.counter)
    return toc


def minding_fragments(shelf: Shelf, toc: Toc, held: Set[str], unseen: Mapping[str, Listening]) -> Toc:
    """A recording's id stays when a stalled copy is completed, so one id can have audio of two lengths.

    A restored server may offer the fragment, which must not displace the whole. And the whole waits until the
    server has taken back the fragment's "heard", or to play on in it would pass for a second hearing.
    """
    old = {entry.id: entry for entry in shelf.entries if is_whole(entry, held)}
    entries = []
    for entry in toc.entries:
        was, one = old.get(entry.id), unseen.get(entry.id, UNTOUCHED)
        is_early = (
            one.verdict == "heard"
            and (was.duration_s if was else one.position_s) + SLACK_S < entry.duration_s
        )
        is_shorter = was is not None and entry.duration_s + SLACK_S < was.duration_s
        # A bleep list comes before either.
        if is_summary(entry.id) or not (is_early or is_shorter) or (was and not toc.allows(was)):
            entries.append(entry)
        elif was:
            entries.append(_filed_like(was, entry))
    return replace(toc, entries=tuple(entries))


def minding_summaries(shelf: Shelf, toc: Toc, held: Set[str], unseen: Mapping[str, Listening]) -> Toc:
    """A summary may be cut anew. The old one stays while it is begun, or the new one is unchecked."""
    old = {entry.id: entry for entry in shelf.entries if is_whole(entry, held) and toc.allows(entry)}

    def chosen(entry: Entry) -> Entry:
        was = old.get(entry.id)
        if not (was and is_summary(entry.id)) or was.files["audio"] == entry.files["audio"]:
            return entry
        one = unseen.get(entry.id) or toc.usage.get(entry.id, UNTOUCHED)
        if toc.allows(entry) and not (one.position_s and one.verdict == "none"):
            return entry
        return _filed_like(was, entry)

    return replace(toc, entries=tuple(map(chosen, toc.entries)))


def reshelve(shelf: Shelf, toc: Toc, held: Set[str], spared: Set[str | None]) -> Shelf:
    """An old revision or bulletin stays until its replacement is whole, and what is `spared` stays."""
    obey, bleep_list = may_remove(shelf, toc), _bleep_list(shelf, toc)
    old = {entry.id: entry for entry in shelf.entries if is_whole(entry, held)}
    listed = {entry.id for entry in toc.entries}
    unlisted = [one for one in old.values() if one.id not in listed and (one.id in spared or not obey)]
    places = {entry_id: place for place, entry_id in enumerate(old)}
    entries: dict[str, Entry] = {}
    for entry in toc.entries:
        entries |= {one.id: one for one in unlisted if _comes_before(one, entry, places, toc)}
        was = old.get(entry.id)
        if is_whole(entry, held) and (obey or not was or was.checked != bleep_list == entry.checked):
            entries[entry.id] = entry
        elif was:
            entries[entry.id] = was
        elif entry.is_news:
            entries |= {one.id: one for one in old.values() if _is_same_source(one, entry, toc)} | entries
    entries |= {one.id: one for one in unlisted}
    ruler = toc if obey else shelf
    prompts = {
        name: file for each in (shelf, toc) for name, file in each.prompts.items() if file.name in held
    }
    # A place in revised audio must wait for that audio, and an entry that stays keeps its own.
    audio = {entry.id: entry.files["audio"] for entry in toc.entries}
    behind = {one.id for one in entries.values() if one.files["audio"] != audio.get(one.id)}
    usage = {entry_id: one for entry_id, one in ruler.usage.items() if entry_id not in behind}
    usage |= {entry_id: one for entry_id, one in shelf.usage.items() if entry_id in behind}
    linked = _linked(shelf, ruler, held, spared, but_for=entries.keys())
    at_hand = entries.keys() | linked.keys()
    followed = (tuple(one for one in chain if one.recording in at_hand) for chain in ruler.followed)
    return replace(
        Shelf(**vars(ruler)),
        entries=tuple(_with_links_at_hand(one, old.get(one.id), held) for one in entries.values()),
        linked=tuple(linked.values()),
        followed=tuple(filter(None, followed)),
        prompts=prompts,
        bleep_list=bleep_list,
        usage=usage,
    )


def _with_links_at_hand(entry: Entry, was: Entry | None, held: Set[str]) -> Entry:
    """Until its new links arrive, the old ones serve."""
    if not (file := entry.files.get(links.ROLE)) or file.name in held:
        return entry
    files = {role: one for role, one in entry.files.items() if role != links.ROLE}
    earlier = was.files.get(links.ROLE) if was and was.files["audio"] == files["audio"] else None
    return replace(entry, files=files | ({links.ROLE: earlier} if earlier and earlier.name in held else {}))


def _linked(
    shelf: Shelf, toc: Toc, held: Set[str], spared: Set[str | None], but_for: Set[str]
) -> dict[str, Entry]:
    """An old revision serves until the new one is whole, and what is playing stays."""
    wanted = {*spared, *(one.id for one in toc.linked)} - but_for
    return {one.id: one for one in (*shelf.linked, *toc.linked) if one.id in wanted and is_whole(one, held)}


def only_for_links(shelf: Shelf, toc: Toc) -> set[MediaFile]:
    """Return the files that could go to make room."""
    return files_in(shelf.linked + toc.linked) - replace(shelf, linked=()).files - files_in(toc.entries)


def _bleep_list(shelf: Shelf, toc: Toc) -> str:
    """Any TOC may add a list, but only one that is obeyed may lift it."""
    if may_remove(shelf, toc) or (is_foreign(shelf, toc) and toc.bleep_list):
        return toc.bleep_list
    return shelf.bleep_list or toc.bleep_list


def _comes_before(ours: Entry, theirs: Entry, places: Mapping[str, int], toc: Toc) -> bool:
    """A part keeps its place in its series. A restored server's latest bulletin may be older than ours."""
    if ours.is_news:
        return _replaces(ours, theirs, toc) and not _replaces(theirs, ours, toc)
    if theirs.is_news or not _is_same_source(ours, theirs, toc):
        return False
    return places[ours.id] < places.get(theirs.id, -1)


def departed(before: Shelf, after: Shelf, unseen: Mapping[str, Listening]) -> tuple[Entry, ...]:
    """Return the recordings that have left the shelf, and whose usage the server has yet to allow for."""
    staying = {entry.id for entry in after.entries}
    return tuple(
        one for one in (*before.departed, *before.entries) if one.id in unseen and one.id not in staying
    )


def batches(toc: Toc, held: Set[str]) -> Iterator[list[Entry]]:
    """Group what is missing into rsync calls, news first. rsync sorts the files within a call."""
    lacking = (entry for entry in toc.entries if not is_whole(entry, held))
    yield from batched(sorted(lacking, key=lambda entry: not entry.is_news), held)


def batched(entries: Iterable[Entry], held: Set[str]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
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
