"""The queue as a driver holds it in mind: programmes in a ring, each with a place."""

from collections.abc import Iterable, Iterator, Sequence

from newscomm_device.player.state import State
from newscomm_shared.links import Telling
from newscomm_shared.toc import Entry

GLANCE_S = 5.0  # Less of a part than this is heard in passing, and moves no place.


def grouped(entries: Sequence[Entry], order: Sequence[str]) -> dict[str, tuple[Entry, ...]]:
    """News comes first. Where the server gives no order, the names give one that a sync cannot shuffle."""
    parts: dict[str, list[Entry]] = {}
    for entry in entries:
        parts.setdefault(entry.programme, []).append(entry)
    ranks = {programme: rank for rank, programme in enumerate(order)}

    def rank(programme: str) -> tuple[bool, int, str, str]:
        is_news = any(part.is_news for part in parts[programme])
        return not is_news, ranks.get(programme, len(ranks)), parts[programme][0].source.casefold(), programme

    return {programme: tuple(parts[programme]) for programme in sorted(parts, key=rank)}


def ring(state: State) -> list[str]:
    return [one for one in dict.fromkeys((*state.way.ring, *state.programmes)) if one in state.programmes]


def others(state: State) -> list[str]:
    """Go once round the ring from the current programme, which is left out."""
    order, here = ring(state), state.current and state.current.programme
    return order[order.index(here) + 1 :] + order[: order.index(here)] if here in order else order


def parts_around(state: State, entry: Entry) -> tuple[tuple[Entry, ...], tuple[Entry, ...]]:
    """Return its programme's earlier parts, and its later ones. If it has left the shelf, all are later."""
    parts = state.programmes.get(entry.programme, ())
    here = next((index for index, part in enumerate(parts) if part.id == entry.id), None)
    return ((), parts) if here is None else (parts[:here], parts[here + 1 :])


def is_stale(state: State, entry: Entry) -> bool:
    """Sync spares a replaced bulletin while it plays, and shelves it behind the newer one."""
    if not entry.is_news or state.history.of(entry.id).kept:
        return False
    return any(part.is_news and not state.history.of(part.id).kept for part in parts_around(state, entry)[0])


def is_unheard(state: State, entry: Entry) -> bool:
    return state.history.of(entry.id).verdict == "none" and _may_play(state, entry)


def is_unfinished(state: State, entry: Entry) -> bool:
    """It may also be one that is being heard a second time."""
    listening = state.history.of(entry.id)
    again = listening.verdict == "heard" and GLANCE_S <= listening.position_s < entry.duration_s
    return (again or listening.verdict == "none") and _may_play(state, entry)


def _may_play(state: State, entry: Entry) -> bool:
    return entry.id not in state.damaged and not is_stale(state, entry)


def waiting_news(state: State) -> list[Entry]:
    """Return the bulletins that have yet to have their turn."""
    return [
        part
        for parts in state.programmes.values()
        for part in parts
        if part.is_news and part.id not in state.way.met and _is_fresh(state, part)
    ]


def unheard_tellings(state: State, tellings: Iterable[Telling]) -> Iterator[tuple[Telling, Entry]]:
    """Yield those that are on the box and have not been offered on this drive, each with its recording."""
    for telling in tellings:
        entry = next((one for one in (*state.entries, *state.linked) if one.id == telling.recording), None)
        if entry and telling not in state.visited and not telling.is_heard(state.history.of(entry.id)):
            yield telling, entry


def followed_tellings(state: State) -> Iterator[Telling]:
    """Of each story that is still followed, yield the tellings that are later than any that was heard."""
    for chain in state.followed:
        uses = [(one, state.history.of(one.recording)) for one in chain]
        if not any(one.start_s <= time_s < one.end_s for one, use in uses for time_s in use.unfollowed_s):
            yield from chain[max((n for n, (one, use) in enumerate(uses) if one.is_heard(use)), default=0) :]


def _is_fresh(state: State, entry: Entry) -> bool:
    return state.history.of(entry.id).position_s < GLANCE_S and is_unheard(state, entry)


def last_heard(state: State, entries: Iterable[Entry]) -> Entry | None:
    """Usage from before places were recorded has only its counter to go by."""

    def recency(entry: Entry) -> tuple[int, int]:
        one = state.history.of(entry.id)
        return one.placed, one.counter if one.position_s >= GLANCE_S or one.verdict != "none" else 0

    latest = max(entries, key=recency, default=None)
    return latest if latest and any(recency(latest)) else None


def following(state: State, entry: Entry) -> Entry | None:
    """Return the unheard part that comes after this one. What was passed over comes last."""
    earlier, later = parts_around(state, entry)
    order = (*earlier, *later) if entry.newest_first or entry.is_news else (*later, *earlier)
    return next((part for part in order if is_unheard(state, part)), None)


def going_on_from(state: State, entry: Entry | None) -> Entry | None:
    if entry is None or is_unfinished(state, entry):
        return entry
    return following(state, entry)


def place_in(state: State, programme: str) -> Entry | None:
    """Return the part where a programme was left, unless it has nothing more to hear."""
    parts = state.programmes[programme]
    if (parts[0].is_news or parts[0].newest_first) and _is_fresh(state, parts[0]):
        return parts[0]
    if last := last_heard(state, parts):
        return going_on_from(state, last)
    return next((part for part in parts if is_unheard(state, part)), None)


def way_into(state: State, programme: str, *, even_dropped: bool = False) -> Entry | None:
    """Return its place, or else what there is to hear once more."""
    whole = [part for part in state.programmes[programme] if part.id not in state.damaged]
    wanted = [part for part in whole if state.history.of(part.id).verdict != "dropped"]
    dropped = last_heard(state, whole) if even_dropped else None
    return place_in(state, programme) or next(iter(wanted), dropped)
