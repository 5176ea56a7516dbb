"""What each key does. Every press makes a sound, and cuts short whatever the box is saying."""

from dataclasses import replace

from newscomm_device.player import more, skim
from newscomm_device.player.arriving import recapping
from newscomm_device.player.choosing import (
    next_part,
    next_programme,
    play_again,
    previous_part,
    previous_programme,
)
from newscomm_device.player.history import LOUDEST
from newscomm_device.player.messages import HOLDS, Cue, Key
from newscomm_device.player.onward import finishing, moving_on
from newscomm_device.player.programmes import followed_tellings, unheard_tellings, waiting_news
from newscomm_device.player.state import NEAR_S, State
from newscomm_device.player.undo import as_it_is_now, back_to, remembering, undoable, undoing_last, undos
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


def press(state: State, key: Key) -> State:
    after = _act(replace(state, headline=""), key)
    if after.take == state.take and state.saying:
        after = after.cut()
    after = replace(after, cue=after.cue or Cue.TICK)
    # To stop the sound is often the first thing done about a mistake, and must not stand in its way.
    return after if key is Key.PLAY and after.current == state.current else remembering(state, after, key)


def hold(state: State, key: Key) -> State:
    """The tap has already acted, so it is taken back first."""
    if (
        key not in HOLDS
        or not (tap := state.last)
        or tap.key is not key
        or not as_it_is_now(state, tap.entry)
    ):
        return state
    before = replace(back_to(state, tap, fields=("heard",)), way=tap.way, last=None)
    if key in (Key.COARSE_FORWARD, Key.COARSE_BACK):
        return skim.begin(before, 1 if key is Key.COARSE_FORWARD else -1)
    return press(before, Key.NEXT_PART if key is Key.NEXT else Key.PREVIOUS_PART)


def _act(state: State, key: Key) -> State:
    match key:
        case Key.NEXT:
            return (None if waiting_news(state) else more.following_up(state)) or next_programme(state)
        case Key.SKIM:
            return skim.begin(state)
        case Key.PREVIOUS:
            return previous_programme(state)
        case Key.VOLUME_UP | Key.VOLUME_DOWN:
            return turn_volume(state, 1 if key is Key.VOLUME_UP else -1)
        case Key.PLAY if state.mode == "waiting":
            return play_again(state)
        case Key.PLAY:
            return state.cut("paused") if state.mode == "playing" else playing_on(state)
    if state.current is None:
        return state.refusing("nothing-new")
    match key:
        case Key.NEXT_PART:
            return next_part(state, state.current.chapters)
        case Key.PREVIOUS_PART:
            return previous_part(state, state.current.chapters)
        case Key.MORE:
            return more.begin(state)
        case Key.RESTART:
            return _restart(state)
        case Key.FINE_BACK | Key.COARSE_BACK:
            return replace(_back(state, FINE if key is Key.FINE_BACK else COARSE), cue=Cue.BACK)
        case Key.FINE_FORWARD | Key.COARSE_FORWARD:
            return _forward(state, FINE if key is Key.FINE_FORWARD else COARSE)
        case Key.KEEP:
            # Not a toggle: a driver who is unsure presses again.
            verdict = "none" if state.listening.verdict == "dropped" else state.listening.verdict
            return state.updating(kept=True, verdict=verdict).cut().confirming("kept", "Kept")
        case Key.DROP:
            return _drop(state)
        case Key.MARK:
            return _mark(state)
        case Key.SPEED:
            return at_speed(state, next((speed for speed in SPEEDS if speed > state.speed), SPEEDS[0]))
    raise AssertionError("the dialog handles this key")


def playing_on(state: State) -> State:
    """End a pause, which may have lasted days."""
    after = state.cut("playing")
    if (recapped := recapping(after)) is not after:
        after = recapped.from_the_sentence().cut()
    return telling_of_news(after)


def telling_of_news(state: State) -> State:
    """Speak of any bulletin that the listener does not know about, before a take that has just been cut."""
    if not has_news_to_tell(state):
        return state
    told = replace(state, announced=_news(state), cue=Cue.ARRIVAL)
    return told if "bulletin" in told.saying else told.first_saying("bulletin")


def has_news_to_tell(state: State) -> bool:
    return state.mode == "playing" and not _news(state) <= state.announced


def _news(state: State) -> frozenset[str]:
    followed = (entry for _, entry in unheard_tellings(state, followed_tellings(state)))
    return frozenset(entry.id for entry in (*waiting_news(state), *followed))


def at_speed(state: State, speed: float) -> State:
    assert state.current
    changed = replace(state, history=state.history.at_speed(state.current, speed))
    return changed.cut().first_saying(speed_prompt(speed), f"Speed {speed:g}x")


def go_to(state: State, position_s: float) -> State:
    """Land on a place that was asked for. Back undoes it."""
    cue = Cue.FORWARD if position_s > state.position_s else Cue.BACK
    return undoable(state, replace(_land(_breaking_off(state), position_s), cue=cue))


def turn_volume(state: State, steps: int) -> State:
    volume = min(max(state.history.volume + steps, 1), LOUDEST)  # Silence would seem like a fault.
    if volume == state.history.volume:
        return replace(state, cue=Cue.REFUSED)
    return replace(state, history=replace(state.history, volume=volume), notice=f"Volume {volume}")


def _restart(state: State) -> State:
    after = replace(_land(_breaking_off(state), 0.0), cue=Cue.BACK).by_way(chosen=True)
    if state.take_start_s == 0 and undos(state):  # Pressed twice: the place to return to stands.
        return replace(after, undo=state.undo)
    return undoable(state, after)


def _back(state: State, reach: Reach) -> State:
    if stack := undos(state):
        after = replace(undoing_last(state, stack), came_back=True)
        return _naming_the_story(after) if after.current == state.current else after
    from_s = back_from_s(state.position_s, state.take_start_s, state.speed, again=state.came_back)
    return replace(_land(state, jump_back(state.structure, from_s, reach)), came_back=True)


def _forward(state: State, reach: Reach) -> State:
    if state.mode == "waiting":
        return replace(state.refusing("nothing-new"), undo=state.undo)
    landing_s = jump_forward(state.structure, state.position_s, reach)
    leaves = landing_s >= min(state.structure.duration_s, state.duration_s)
    after = finishing(_breaking_off(state)) if leaves else _land(_breaking_off(state), landing_s)
    return undoable(state, replace(after, cue=after.cue or Cue.FORWARD))


def _breaking_off(state: State) -> State:
    return state if state.way.left_s is not None or state.at_end else state.by_way(left_s=state.position_s)


def _land(state: State, position_s: float) -> State:
    if state.at_end and state.listening.verdict == "heard":
        state = state.updating(verdict="none")  # Coming back from the end: not done with it after all.
    return _naming_the_story(state.at(position_s).cut(state.going))


def _naming_the_story(state: State) -> State:
    story = story_at(state.structure.stories, state.position_s + NEAR_S)
    return (
        replace(state, headline=story.headline)
        if story and story.start_s >= state.position_s - NEAR_S
        else state
    )


def _drop(state: State) -> State:
    if stack := undos(state, Key.DROP):
        return undoing_last(state, stack).confirming("restored", "Not dropped")
    return dropping(state)


def dropping(state: State) -> State:
    """Stay in the programme while it has more, so that no bulletin comes between the drops of a backlog."""
    after = moving_on(state.updating(kept=False, verdict="dropped"), news_first=False)
    prompt = "book-dropped" if state.current and state.current.chapters else "dropped"
    return undoable(replace(state, undo=()), after.confirming(prompt, "Dropped"), Key.DROP)


def _mark(state: State) -> State:
    start_s = sentence_start_s(state.structure, max(state.position_s - REACTION_S, state.take_start_s))
    bookmarks_s = tuple(sorted({*state.listening.bookmarks_s, round(start_s, 3)}))
    return state.updating(bookmarks_s=bookmarks_s).cut().confirming("marked", "Marked")
