"""One step of the player: a state and an event in, a state and its effects out."""

from collections.abc import Iterator
from dataclasses import replace

from newscomm_device.player.keys import press
from newscomm_device.player.messages import (
    Effect,
    Event,
    Heard,
    Hush,
    Key,
    Load,
    Loaded,
    Play,
    PoweredOn,
    Save,
    Shelved,
    Tell,
)
from newscomm_device.player.state import State
from newscomm_device.shelf import Shelf
from newscomm_shared.structure import Span
from newscomm_shared.usage import join_spans

SAVE_EVERY_S = 4.0
SHORTFALL_S = 2.0  # Audio that ends earlier than this is damaged, and must not count as heard.


def step(state: State, event: Event) -> tuple[State, list[Effect]]:
    after = _react(replace(state, notice="") if state.notice else state, event)
    return after, list(_effects(state, after, event))


def _react(state: State, event: Event) -> State:
    match event:
        case Heard():
            return _hear(state, event)
        case Key():
            return press(state, event)
        case Loaded(structure):
            return replace(state, structure=structure)
        case Shelved(shelf):
            return _restock(state, shelf)
        case PoweredOn(shelf, last_id):
            return _resume(state, shelf, last_id)


def _effects(before: State, after: State, event: Event) -> Iterator[Effect]:
    """Sound comes first, because the rest can be slow."""
    entry, cut = after.current, after.take != before.take
    if cut:
        yield Play(after.take, entry, after.position_s) if entry and after.mode == "playing" else Hush()
    if entry and (before.current is None or entry.files != before.current.files):
        yield Load(entry)
    if after.notice:
        yield Tell(after.notice)
    due = (
        not isinstance(event, Heard) or after.position_s // SAVE_EVERY_S != before.position_s // SAVE_EVERY_S
    )
    if cut or (due and after.history != before.history):
        yield Save()


def _hear(state: State, heard: Heard) -> State:
    if heard.take != state.take or state.mode != "playing" or state.current is None:
        return state
    recording, position_s = state.current.id, min(heard.position_s, state.duration_s)
    if position_s > state.position_s:
        spans = join_spans((*state.listening.heard, Span(state.position_s, position_s)))
        state = state.noting(position_s=position_s, heard=spans)
    if heard.status == "sounding":
        return state.finishing() if state.at_end else state
    if heard.status == "ended" and position_s > state.duration_s - SHORTFALL_S:
        return state.finishing()
    return replace(state, damaged=state.damaged | {recording}, notice="Damaged: skipped").moving_on()


def _resume(state: State, shelf: Shelf, last_id: str) -> State:
    state = replace(state, entries=shelf.entries, history=state.history.taking_up(shelf))
    for entry in shelf.entries:
        listening = state.history.of(entry.id)
        unfinished = listening.position_s < entry.duration_s and listening.verdict != "dropped"
        if entry.id == last_id and unfinished and not state.is_stale(entry):
            return state.choosing(entry)
    return state.moving_on()


def _restock(before: State, shelf: Shelf) -> State:
    playing, known = before.current, {entry.id for entry in before.entries}
    arrivals = sum(entry.id not in known for entry in shelf.entries)
    # A recording that leaves the shelf plays on, because sync spares its files.
    spared = None if before.mode == "waiting" else playing
    current = next((entry for entry in shelf.entries if playing and entry.id == playing.id), spared)
    state = replace(
        before,
        entries=shelf.entries,
        current=current,
        history=before.history.taking_up(shelf, in_use=[current.id] if current else []),
        damaged=frozenset(),  # Sync may have mended them.
        notice=f"{arrivals} new" if arrivals else "",
    )
    if state.mode == "waiting":
        # Start from the top of the shelf, where the news is.
        started = replace(state, current=None).moving_on()
        return started if started.current else state
    assert current and playing
    if state.at_end:
        return state.finishing()
    if current.files != playing.files or state.position_s != before.position_s:
        return state.cut(state.mode)
    return state
