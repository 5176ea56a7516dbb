"""Enter a recording: what the box says, where it starts, and when that becomes its programme's place."""

from dataclasses import replace

from newscomm_device.player.programmes import GLANCE_S
from newscomm_device.player.state import Mode, State
from newscomm_shared.jumps import FINE
from newscomm_shared.toc import PART, PROGRAMME, TITLE, Entry

STAY_S = 30.0  # After this long without a press, the listener has settled.
# After so many days away from a book, it goes back this far.
RECAPS_S = {14: 60.0, 3: 25.0}


def choosing(state: State, entry: Entry, mode: Mode = "playing", *, chosen: bool = True) -> State:
    """Go to a recording's place, or to its start if it was heard to the end."""
    if state.current and state.current.chapters and state.way.passing and state.way.left_s is not None:
        state = state.at(state.way.left_s)  # Its chapters were only stepped through.
    after = replace(state, current=entry)
    after = after.at(0.0) if after.at_end else after
    met = state.way.met | {entry.id} if entry.is_news else state.way.met
    after = after.by_way(chosen=chosen, passing=False, left_s=None, met=met)
    return recapping(after.cut(mode, say=_names(state, after)))


def passing_through(state: State, entry: Entry, mode: Mode = "playing") -> State:
    """Go to a recording that the listener may only be stepping past."""
    return choosing(state, entry, mode).by_way(passing=True)


def placing(state: State, entry: Entry) -> State:
    """Make this the part that its programme goes on from, and the one that the news returns to."""
    return replace(state, history=state.history.updating(entry.id, placed=state.history.counter + 1))


def names_of(entry: Entry, *roles: str) -> tuple[str, ...]:
    """Short names may be yet to come, and an older server sends none."""
    if PROGRAMME not in entry.files:
        return (TITLE,)
    return tuple(role for role in roles if role in entry.files) or (PROGRAMME,)


def _names(before: State, after: State) -> tuple[str, ...]:
    """Say only what the listener does not know."""
    entry = after.current
    assert entry
    if before.current and before.current.programme == entry.programme and before.mode != "waiting":
        return names_of(entry, PART)
    return names_of(entry, PROGRAMME) if after.position_s >= GLANCE_S else names_of(entry, PROGRAMME, PART)


def recapping(state: State, *, from_s: float | None = None) -> State:
    """After days away, start a take of a book a little further back."""
    away = state.today - (state.listening.day or state.today)
    back_s = next((seconds for days, seconds in RECAPS_S.items() if away >= days), 0.0)
    if not (back_s and state.current and state.current.book and state.position_s):
        return state
    position_s = max((state.position_s if from_s is None else from_s) - back_s, 0.0)
    further_back = state.updating(position_s=position_s, day=state.today)
    return further_back.cut(say=state.saying, lead_in_s=FINE.range_s)


def listening_on(state: State, position_s: float) -> tuple[State, dict[str, int]]:
    """Return what follows from having heard this far: the state, and changes to the recording's usage."""
    assert state.current
    way, changes = state.way, {}
    if way.passing and position_s - state.take_start_s >= GLANCE_S * state.speed:
        way = way._replace(passing=False)
    if not way.passing:
        changes["placed"] = state.history.counter + 1
    # Until then a sync may yet bring the date, and with it the recap.
    if (settled := position_s - state.take_start_s >= STAY_S * state.speed) or not state.listening.day:
        changes["day"] = state.today
    if settled:
        way = way._replace(left_s=None, ring=way.ring if state.current.is_news else ())
    return (state if way == state.way else replace(state, way=way)), changes
