"""What each key does."""

from dataclasses import replace

from newscomm_device.player.messages import Key
from newscomm_device.player.state import State
from newscomm_shared.jumps import COARSE, FINE, Reach, jump_back, jump_forward

# Sound moves on while the thumb lifts. This soon after a landing, back means the point before it.
BACK_GRACE_S = 1.5


def press(state: State, key: Key) -> State:
    match key:
        case Key.NEXT:
            return _next(state)
        case Key.PREVIOUS:
            return _previous(state)
        case Key.PLAY if state.current is None:
            return _next(state)
        case _ if state.current is None:
            return state
        case Key.PLAY:
            return state.cut("paused") if state.mode == "playing" else state.choosing(state.current)
        case Key.RESTART:
            return _land(state, 0.0)
        case Key.FINE_BACK | Key.COARSE_BACK:
            return _back(state, FINE if key is Key.FINE_BACK else COARSE)
        case Key.FINE_FORWARD | Key.COARSE_FORWARD:
            return _forward(state, FINE if key is Key.FINE_FORWARD else COARSE)
        case Key.KEEP:
            # Not a toggle: a driver who is unsure presses again.
            verdict = "none" if state.listening.verdict == "dropped" else state.listening.verdict
            return replace(state.noting(kept=True, verdict=verdict), notice="Kept")
        case Key.DROP:
            return replace(state.noting(kept=False, verdict="dropped").moving_on(), notice="Dropped")


def _next(state: State) -> State:
    for entry in state.others():
        if state.history.of(entry.id).verdict != "dropped":
            return state.choosing(entry)
    return replace(state, notice="Nothing else")


def _previous(state: State) -> State:
    """Unlike next, this reaches a dropped recording, so that a slip of the thumb can be mended."""
    entry = next(state.others(backwards=True), None)
    return state.choosing(entry) if entry else replace(state, notice="Nothing else")


def _back(state: State, reach: Reach) -> State:
    just_landed = state.mode == "playing" and state.position_s - state.take_start_s < BACK_GRACE_S
    from_s = state.take_start_s if just_landed else state.position_s
    return _land(state, jump_back(state.structure, from_s, reach))


def _forward(state: State, reach: Reach) -> State:
    if state.mode == "waiting":
        return state
    landing_s = jump_forward(state.structure, state.position_s, reach)
    if landing_s >= min(state.structure.duration_s, state.duration_s):
        return state.finishing()
    return _land(state, landing_s)


def _land(state: State, position_s: float) -> State:
    if state.at_end and state.listening.verdict == "heard":
        state = state.noting(verdict="none")  # Coming back from the end: not done with it after all.
    return state.noting(position_s=position_s).cut("paused" if state.mode == "paused" else "playing")
