"""How the player takes up a shelf: at power on, and when a sync changes it."""

from dataclasses import replace

from newscomm_device.player.messages import Cue
from newscomm_device.player.state import State
from newscomm_device.shelf import Shelf


def resume(state: State, shelf: Shelf, last_id: str) -> State:
    state = replace(
        state, entries=shelf.entries, prompts=shelf.prompts, history=state.history.taking_up(shelf)
    )
    for entry in shelf.entries:
        listening = state.history.of(entry.id)
        unfinished = listening.position_s < entry.duration_s and listening.verdict != "dropped"
        if entry.id == last_id and unfinished and not state.is_stale(entry):
            state = _queue_news(state.choosing(entry), known=set())
            return replace(state, saying=()) if listening.position_s else state
    return state.moving_on()


def restock(before: State, shelf: Shelf) -> State:
    playing, known = before.current, {entry.id for entry in before.entries}
    arrivals = sum(entry.id not in known for entry in shelf.entries)
    # A recording that leaves the shelf plays on, because sync spares its files.
    spared = None if before.mode == "waiting" else playing
    current = next((entry for entry in shelf.entries if playing and entry.id == playing.id), spared)
    state = replace(
        before,
        entries=shelf.entries,
        prompts=shelf.prompts,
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
    if (current.structure_key, state.speed, state.position_s) != (
        playing.structure_key,
        before.speed,
        before.position_s,
    ):
        state = state.cut()
    queued = _queue_news(state, known)
    if queued.up_next == state.up_next or state.mode == "paused":
        return queued
    return replace(queued.from_the_sentence().cut(say=("bulletin", *state.saying)), cue=Cue.ARRIVAL)


def _queue_news(state: State, known: set[str]) -> State:
    """Put bulletins that the listener has not met next. After them comes what would have come anyway."""
    news = [
        entry.id
        for entry in state.unheard()
        if entry.kind == "updatable" and entry.id not in known and not state.history.of(entry.id).position_s
    ]
    if not news:
        return state
    anyway = [entry.id for entry in state.unheard() if entry.id not in news][: len(state.up_next) or 1]
    return replace(state, up_next=tuple(dict.fromkeys(news + anyway)))
