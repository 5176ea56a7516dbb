"""How the player adopts a shelf: at power on, and when a sync changes it or a recording's small files."""

from dataclasses import replace

from newscomm_device.player.arriving import STAY_S, choosing, placing, recapping
from newscomm_device.player.keys import has_news_to_tell, telling_of_news
from newscomm_device.player.meanings import vocabulary_of
from newscomm_device.player.messages import Cue, Loaded
from newscomm_device.player.onward import finishing, moving_on
from newscomm_device.player.pauses import skips_for
from newscomm_device.player.programmes import GLANCE_S, grouped, is_stale
from newscomm_device.player.shelf import Shelf
from newscomm_device.player.state import State, must_reload
from newscomm_shared import annotations
from newscomm_shared.jumps import FINE
from newscomm_shared.toc import Entry

READ_ONCE = ("structure", annotations.ROLE)  # The roles of the files that the player keeps in memory.


def resume(state: State, shelf: Shelf, last_id: str) -> State:
    state, openings = _opened(_with_shelf(state, shelf))
    last = next((entry for entry in state.entries if entry.id == last_id), None)
    if last and (opening := openings.get(last.programme)):
        state, last_id = replace(state, history=replace(state.history, left_s=None)), opening.id
    return _telling_of_held(_resume(state, last_id))


def follow_shelf(before: State, shelf: Shelf) -> State:
    after = _go_on_with(before, shelf)
    if before.held_back or not after.held_back or after.mode == "paused":
        return after
    return _telling_of_held(after.from_the_sentence().cut(say=after.saying))


def revise(state: State, loaded: Loaded) -> State:
    """The take goes on, and new skips wait for the next. Only a bleep that has moved cannot wait."""
    state = replace(state, outdated=False)
    assert state.current
    if loaded.damaged or loaded.bleeps is None:  # What is in memory still fits this sound.
        return state.reporting_damage()
    ahead = [[one for one in each if one.end_s > state.position_s] for each in (state.bleeps, loaded.bleeps)]
    return replace(
        state,
        structure=loaded.structure,
        skips=skips_for(state.current, loaded.structure),
        bleeps=loaded.bleeps,
        take=state.take + (state.mode == "playing" and ahead[0] != ahead[1]),
    )


def _with_shelf(state: State, shelf: Shelf) -> State:
    entries = tuple(filter(shelf.allows, shelf.entries))
    return replace(
        state,
        entries=entries,
        programmes=grouped(entries, shelf.programmes),
        linked=tuple(filter(shelf.allows, shelf.linked)),
        followed=shelf.followed,
        today=shelf.day,
        held_back=len(shelf.entries) - len(entries),
        prompts=shelf.prompts,
        vocabulary=vocabulary_of(shelf),
        history=state.history.reconciled_with(shelf, in_use=[state.current.id] if state.current else []),
        damaged=frozenset(),  # Sync may have mended them.
    )


def _opened(state: State) -> tuple[State, dict[str, Entry]]:
    """Place each programme where the admin has newly started it. The change of usage marks that as done."""
    openings = {}
    for entry in (entry for entry in state.entries if entry.opens):
        if (listening := state.history.of(entry.id)).amended or not listening.counter:
            state, openings[entry.programme] = placing(state, entry), entry
    return state, openings


def _telling_of_held(state: State) -> State:
    if not state.held_back:
        return state
    state = replace(state, notice=f"{state.held_back} held back")
    return state if "holding" in state.saying else state.first_saying("holding")


def _resume(state: State, last_id: str) -> State:
    for entry in state.entries:
        listening = state.history.of(entry.id)
        unfinished = listening.position_s < entry.duration_s and listening.verdict != "dropped"
        if entry.id == last_id and unfinished and not is_stale(state, entry):
            left_s = state.history.left_s
            passing = left_s is not None or listening.position_s < GLANCE_S
            state = choosing(state, entry).by_way(passing=passing, left_s=left_s)
            say = () if listening.position_s else state.saying
            return telling_of_news(replace(state, saying=say, lead_in_s=FINE.range_s))
    return replace(moving_on(state), lead_in_s=FINE.range_s)


def _go_on_with(before: State, shelf: Shelf) -> State:
    state, playing, known = _with_shelf(before, shelf), before.current, {entry.id for entry in before.entries}
    state, openings = _opened(state)
    arrivals = sum(entry.id not in known for entry in state.entries)
    # A recording that leaves the shelf plays on, because sync spares its files.
    spared = playing if playing and before.mode != "waiting" and shelf.allows(playing) else None
    current = next((entry for entry in state.entries if playing and entry.id == playing.id), spared)
    state = replace(state, current=current, notice=f"{arrivals} new" if arrivals else "")
    if current and playing and any(current.files.get(role) != playing.files.get(role) for role in READ_ONCE):
        state = replace(state, outdated=True)
    if not current and state.mode != "waiting":  # The bleep list has changed under it.
        return moving_on(state)
    if state.mode == "waiting":
        started = moving_on(replace(state, current=None))
        return started if started.current else state
    assert current and playing
    if (opening := openings.get(current.programme)) and opening.id != current.id:
        return choosing(state, opening, state.mode)
    if state.at_end:
        return finishing(state)
    if must_reload(playing, current) or (state.speed, state.position_s) != (before.speed, before.position_s):
        state = state.cut()
    # At home, the date often comes a few seconds after the sound has started.
    is_early = state.mode == "playing" and state.into_take_s < STAY_S
    if is_early and (recapped := recapping(state, from_s=state.take_start_s)) is not state:
        state = replace(recapped.from_the_sentence().cut(say=state.saying), cue=Cue.BACK)
    if has_news_to_tell(state):
        return telling_of_news(state.from_the_sentence().cut(say=state.saying))
    return state
