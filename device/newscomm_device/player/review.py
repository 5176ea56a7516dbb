"""Go through the listener's own notes with the keys, as in VoiceNotes."""

from dataclasses import replace

from newscomm_device.player.keys import turn_volume
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.state import NOTE, Review, State
from newscomm_shared.prompts import list_prompt

QUICK = 1.75  # The speed of a note that is about to be deleted.
LATE_S = 2.0
FORWARD = (Key.FINE_FORWARD, Key.COARSE_FORWARD)
BACK = (Key.FINE_BACK, Key.COARSE_BACK)


def begin(state: State, list_name: str | None) -> State:
    paths = tuple(note.path for note in state.notes if list_name in (None, note.list_name))
    if not paths:
        return state.first_saying("empty-list" if list_name else "no-notes")
    after = _play(state, Review(was=state.mode, paths=paths))
    return after.first_saying(list_prompt(list_name)) if list_name else after


def press(state: State, key: Key) -> State:
    review = state.review
    assert review
    on = min(review.index, len(review.paths) - 1)  # A late press is meant for the last.
    if key in (Key.VOLUME_UP, Key.VOLUME_DOWN):
        after = turn_volume(state, 1 if key is Key.VOLUME_UP else -1)
        return replace(after, cue=after.cue or Cue.TICK)
    if review.deleting:
        if key is Key.DROP:
            return _deleting(state, review)
        return _play(state, replace(review, deleting=False)).confirming("kept", "Kept")
    if key is Key.DROP and state.now_s - state.deleted_s < LATE_S:
        return replace(state, cue=Cue.TICK)  # It was meant for the note that has just gone.
    if key is Key.DROP and on >= 0:
        after = _play(state, replace(review, index=on, deleting=True))
        return replace(after.first_saying("deleting", "Deleting"), cue=Cue.TICK)
    if key in FORWARD and review.index < len(review.paths):
        return replace(_play(state, replace(review, index=review.index + 1)), cue=Cue.FORWARD)
    if key in (*BACK, Key.RESTART) and on >= 0:
        index = 0 if key is Key.RESTART else max(review.index - 1, 0)
        return replace(_play(state, replace(review, index=index)), cue=Cue.BACK)
    return replace(over(state), cue=Cue.DONE)


def note_ended(state: State) -> State:
    review = state.review
    assert review
    if review.deleting:
        return _deleting(state, review)
    if review.index == len(review.paths):
        return over(state)
    return replace(_play(state, replace(review, index=review.index + 1)), cue=Cue.TICK)


def again(state: State) -> State:
    """Play the present note from its start, after an interruption that also calls off its deletion."""
    assert state.review
    return _play(state, replace(state.review, deleting=False))


def over(state: State) -> State:
    return replace(state.cut(state.review.was), review=None) if state.review else state


def _deleting(state: State, review: Review) -> State:
    path = review.paths[review.index]
    rest = replace(review, paths=tuple(one for one in review.paths if one != path), deleting=False)
    return _play(replace(state, deleted_note=path, deleted_s=state.now_s, last=None), rest).confirming(
        "deleted", "Deleted"
    )


def _play(state: State, review: Review) -> State:
    state = replace(state, review=review)
    if review.index < len(review.paths):
        return state.cut("paused", say=(NOTE,))
    return state.cut("paused", say=("end-of-notes",)) if "end-of-notes" in state.prompts else over(state)
