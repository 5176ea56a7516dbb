"""What each spoken command does. Where a key does the same, it is that key."""

from collections.abc import Iterable
from dataclasses import replace

from newscomm_device.player.keys import at_speed, go_to, press, refuse
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.state import NOTES, TITLE, State
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.prompts import SPEEDS
from newscomm_shared.toc import Entry

KEYS = {
    Intent.NEXT_STORY: Key.COARSE_FORWARD,
    Intent.PREVIOUS_STORY: Key.COARSE_BACK,
    Intent.KEEP: Key.KEEP,
    Intent.DELETE: Key.DROP,
}
SNAP_S = 5.0  # A spoken time moves back this far at most, to the start of a sentence.


def carry_out(state: State, meaning: Meaning) -> State:
    intent, value = meaning.intent, meaning.value
    match intent:
        case Intent.HELP:
            return state.first_saying("example")
        case Intent.PLAY_NOTES:
            return state.first_saying(NOTES if state.notes else "no-notes")
        case Intent.PLAY_NEWS:
            return _play_best(state, (entry for entry in state.entries if entry.is_news))
        case Intent.PLAY_SOURCE:
            return _play_best(state, (entry for entry in state.entries if entry.source == value))
        case Intent.PLAY_EPISODE:
            numbered = [entry for entry in state.entries if entry.episode == value]
            ours = [entry for entry in numbered if state.current and entry.source == state.current.source]
            return _play_best(state, ours or numbered)
        case Intent.FIND:
            return _find(state, str(value))
        case _ if intent in KEYS:
            return press(state, KEYS[intent])
        case _ if state.current is None:
            return refuse(state, "nothing-new")
        case Intent.WHAT_IS_THIS:
            return state.first_saying(TITLE)
        case Intent.FASTER:
            return at_speed(state, next((one for one in SPEEDS if one > state.speed), SPEEDS[-1]))
        case Intent.SLOWER:
            return at_speed(state, next((one for one in SPEEDS[::-1] if one < state.speed), SPEEDS[0]))
    seconds = float(value or 0)
    target_s = (
        seconds
        if intent is Intent.GO_TO
        else state.position_s + (seconds if intent is Intent.FORWARD else -seconds)
    )
    if target_s >= state.duration_s:
        return refuse(state, "too-far", "Not that long")
    return go_to(state, sentence_start_s(state.structure, max(target_s, 0), SNAP_S))


def _play_best(state: State, entries: Iterable[Entry]) -> State:
    """Prefer what has been begun, then what is unheard."""

    def order(entry: Entry) -> tuple[bool, bool, bool]:
        listening = state.history.of(entry.id)
        return listening.verdict == "dropped", listening.verdict == "heard", not listening.position_s

    if best := min(entries, key=order, default=None):
        return replace(state.choosing(best), cue=Cue.DONE)
    return refuse(state, "not-here", "Not on the box")


def _find(state: State, word: str) -> State:
    """Go to the next mention: later in this recording, then in the others, then earlier in this one."""
    here = state.current.topics.get(word, ()) if state.current else ()
    if later := [time_s for time_s in here if time_s > state.position_s]:
        return go_to(state, later[0])
    for entry in state.others():
        if times_s := entry.topics.get(word):
            return replace(state.choosing(entry).at(times_s[0]), take_start_s=times_s[0], cue=Cue.DONE)
    return go_to(state, here[0]) if here else refuse(state, "not-here", "Not on the box")
