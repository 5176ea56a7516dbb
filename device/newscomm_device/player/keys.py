"""What each key does. Every press makes a sound, and cuts short whatever the box is saying."""

from dataclasses import replace
from typing import Literal

from newscomm_device.player.history import LOUDEST
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.state import State, Undo
from newscomm_shared.jumps import (
    COARSE,
    FINE,
    REACTION_S,
    Reach,
    back_from_s,
    jump_back,
    jump_forward,
    sentence_start_s,
)
from newscomm_shared.prompts import SPEEDS, speed_prompt
from newscomm_shared.structure import story_at
from newscomm_shared.toc import Entry

UNDO_S = {"back": 3.0, "drop": 5.0}
MOST_UNDOS = 50
NEAR_S = 1.0  # Two strong points this close would make a jump seem to stick, so they count as one place.


def press(state: State, key: Key) -> State:
    after = _act(replace(state, headline=""), key)
    if after.take == state.take and state.saying:
        after = after.cut()
    return replace(after, cue=after.cue or Cue.TICK)


def _act(state: State, key: Key) -> State:
    match key:
        case Key.NEXT:
            return _next(state)
        case Key.PREVIOUS:
            return _previous(state)
        case Key.VOLUME_UP | Key.VOLUME_DOWN:
            return _turn_volume(state, 1 if key is Key.VOLUME_UP else -1)
        case Key.PLAY if state.mode == "waiting":
            return _start_again(state)
        case _ if state.current is None:
            return refuse(state, "nothing-new")
        case Key.PLAY:
            return state.cut("paused" if state.mode == "playing" else "playing")
        case Key.RESTART:
            return _restart(state)
        case Key.FINE_BACK | Key.COARSE_BACK:
            return replace(_back(state, FINE if key is Key.FINE_BACK else COARSE), cue=Cue.BACK)
        case Key.FINE_FORWARD | Key.COARSE_FORWARD:
            return _forward(state, FINE if key is Key.FINE_FORWARD else COARSE)
        case Key.KEEP:
            # Not a toggle: a driver who is unsure presses again.
            verdict = "none" if state.listening.verdict == "dropped" else state.listening.verdict
            return _confirm(state.updating(kept=True, verdict=verdict).cut(), "kept", "Kept")
        case Key.DROP:
            return _drop(state)
        case Key.MARK:
            return _mark(state)
        case Key.SPEED:
            return at_speed(state, next((speed for speed in SPEEDS if speed > state.speed), SPEEDS[0]))
        case Key.TALK:
            raise AssertionError("the dialog handles this key")


def at_speed(state: State, speed: float) -> State:
    assert state.current
    changed = replace(state, history=state.history.at_speed(state.current, speed))
    return changed.cut().first_saying(speed_prompt(speed), f"Speed {speed:g}x")


def go_to(state: State, position_s: float) -> State:
    """Land on a place that was asked for. Back undoes it."""
    cue = Cue.FORWARD if position_s > state.position_s else Cue.BACK
    return undoable(state, replace(_land(state, position_s), cue=cue), "back")


def _confirm(state: State, prompt: str, notice: str) -> State:
    return replace(state.first_saying(prompt, notice), cue=Cue.DONE)


def refuse(state: State, prompt: str, notice: str = "") -> State:
    return replace(state.cut().first_saying(prompt, notice), cue=Cue.REFUSED)


def _next(state: State) -> State:
    for entry in state.others():
        if state.history.of(entry.id).verdict != "dropped":
            return state.choosing(entry)
    return refuse(state, "nothing-else", "Nothing else")


def _previous(state: State) -> State:
    """Unlike next, this reaches a dropped recording, so that a change of mind can be mended."""
    entry = next(state.others(backwards=True), None)
    return state.choosing(entry) if entry else refuse(state, "nothing-else", "Nothing else")


def _start_again(state: State) -> State:
    """With nothing new, play means hearing something once more."""
    for entry in (state.current, *state.others()):
        if entry and entry.id not in state.damaged and state.history.of(entry.id).verdict != "dropped":
            return state.choosing(entry)
    return refuse(state, "nothing-new")


def _restart(state: State) -> State:
    after = replace(_land(state, 0.0), cue=Cue.BACK, chosen=True)
    if state.take_start_s == 0 and _undos(state, "back"):  # Pressed twice: the place to return to stands.
        return replace(after, undo=state.undo)
    return undoable(state, after, "back")


def _back(state: State, reach: Reach) -> State:
    if undos := _undos(state, "back"):
        after = replace(_undo_last(state, undos), came_back=True)
        return _naming_the_story(after) if after.current == state.current else after
    from_s = back_from_s(state.position_s, state.take_start_s, state.speed, again=state.came_back)
    return replace(_land(state, jump_back(state.structure, from_s, reach)), came_back=True)


def _forward(state: State, reach: Reach) -> State:
    if state.mode == "waiting":
        return replace(refuse(state, "nothing-new"), undo=state.undo)
    landing_s = jump_forward(state.structure, state.position_s, reach)
    leaves = landing_s >= min(state.structure.duration_s, state.duration_s)
    after = state.finishing() if leaves else _land(state, landing_s)
    return undoable(state, replace(after, cue=Cue.FORWARD), "back")


def _land(state: State, position_s: float) -> State:
    if state.at_end and state.listening.verdict == "heard":
        state = state.updating(verdict="none")  # Coming back from the end: not done with it after all.
    return _naming_the_story(state.at(position_s).cut("paused" if state.mode == "paused" else "playing"))


def _naming_the_story(state: State) -> State:
    story = story_at(state.structure.stories, state.position_s + NEAR_S)
    return (
        replace(state, headline=story.headline)
        if story and story.start_s >= state.position_s - NEAR_S
        else state
    )


def _drop(state: State) -> State:
    if undos := _undos(state, "drop"):
        return _confirm(_undo_last(state, undos), "restored", "Not dropped")
    after = state.updating(kept=False, verdict="dropped").moving_on()
    return undoable(state, _confirm(after, "dropped", "Dropped"), "drop")


def _mark(state: State) -> State:
    start_s = sentence_start_s(state.structure, max(state.position_s - REACTION_S, state.take_start_s))
    bookmarks_s = tuple(sorted({*state.listening.bookmarks_s, round(start_s, 3)}))
    return _confirm(state.updating(bookmarks_s=bookmarks_s).cut(), "marked", "Marked")


def _turn_volume(state: State, steps: int) -> State:
    volume = state.history.volume + steps
    if not 1 <= volume <= LOUDEST:  # It never reaches silence, which would seem like a fault.
        return replace(state, cue=Cue.REFUSED)
    return replace(state, history=replace(state.history, volume=volume), notice=f"Volume {volume}")


def _undos(state: State, by: Literal["back", "drop"]) -> tuple[Undo, ...]:
    in_time = state.undo and state.undo[-1].by == by and state.into_take_s < UNDO_S[by]
    return state.undo if in_time and _as_it_is_now(state, state.undo[-1].entry) else ()


def _as_it_is_now(state: State, entry: Entry) -> Entry | None:
    """A place holds as long as the audio does, whatever small files have come since."""
    held = (one for one in (state.current, *state.entries) if one and one.id == entry.id)
    return next((one for one in held if one.files["audio"] == entry.files["audio"]), None)


def undoable(before: State, after: State, by: Literal["back", "drop"]) -> State:
    assert before.current
    undo = Undo(by, before.current, before.listening, before.mode)
    return replace(after, undo=(*_undos(before, by), undo)[-MOST_UNDOS:])


def _undo_last(state: State, undos: tuple[Undo, ...]) -> State:
    _, then, was, mode = undos[-1]
    entry = _as_it_is_now(state, then)
    back = replace(state, current=entry).updating(
        position_s=was.position_s, verdict=was.verdict, kept=was.kept
    )
    return replace(back.cut(mode), undo=undos[:-1], chosen=state.chosen or entry != state.current)
