"""Take a press back: by back or drop soon after, by holding the key, or by voice."""

from dataclasses import replace

from newscomm_device.player.arriving import placing
from newscomm_device.player.messages import Key
from newscomm_device.player.state import State, Undo
from newscomm_shared.toc import Entry

BACK_S = 3.0  # Of the recording's own sound, since the listener must hear where a jump has landed.
DROP_S = 5.0  # From the press, so that a backlog can be cleared at the pace of its names.
SPOKEN_S = 60.0
MOST_UNDOS = 50


def moment(state: State, key: Key | None = None) -> Undo | None:
    if not state.current:
        return None
    return Undo(key, state.now_s, state.current, state.history, state.mode, state.way)


def remembering(before: State, after: State, key: Key | None = None) -> State:
    """Make this what a hold, or a spoken "undo", takes back."""
    moved = (before.current, before.position_s, before.mode) != (after.current, after.position_s, after.mode)
    moved |= before.visit is not after.visit
    last = moment(before, key)
    return replace(after, last=last and last._replace(moved=moved), deleted_note="")


def undoable(before: State, after: State, key: Key | None = None) -> State:
    """Let drop take back a drop, and back anything else."""
    undo = moment(before, key)
    assert undo
    return replace(after, undo=(*undos(before, key), undo)[-MOST_UNDOS:])


def undos(state: State, key: Key | None = None) -> tuple[Undo, ...]:
    if not state.undo or (last := state.undo[-1]).key is not key:
        return ()
    in_time = state.now_s - last.at_s < DROP_S if key is Key.DROP else state.into_take_s < BACK_S
    return state.undo if in_time and as_it_is_now(state, last.entry) else ()


def as_it_is_now(state: State, entry: Entry) -> Entry | None:
    """A place holds as long as the audio does, whatever small files have come since."""
    held = (one for one in (state.current, *state.entries, *state.linked) if one and one.id == entry.id)
    return next((one for one in held if one.files["audio"] == entry.files["audio"]), None)


def undoing_last(state: State, stack: tuple[Undo, ...]) -> State:
    return replace(back_to(state, stack[-1]), undo=stack[:-1])


def back_to(state: State, undo: Undo, *, fields: tuple[str, ...] = ()) -> State:
    """Restore the recording that the press left, and the one that it led to, with any more `fields`."""
    entry = as_it_is_now(state, undo.entry)
    assert entry
    history = state.history
    for one in (state.current, entry):
        if one:
            was = vars(undo.history.of(one.id))
            names = ("position_s", "verdict", "kept", "placed", "day", *fields)
            history = history.updating(one.id, **{name: was[name] for name in names})
    way = undo.way._replace(chosen=undo.way.chosen or entry != state.current)
    back = replace(state, current=entry, history=history, way=way)
    # The press may have made a later part the place.
    return (back if way.passing else placing(back, entry)).cut(undo.mode)
