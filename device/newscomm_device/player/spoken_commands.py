"""What each spoken command does. Where a key does the same, it is that key."""

from collections.abc import Sequence
from dataclasses import replace

from newscomm_device.player import during_visits, more, review, skim
from newscomm_device.player.arriving import choosing, placing
from newscomm_device.player.choosing import next_part, previous_part
from newscomm_device.player.keys import at_speed, dropping, go_to, playing_on, press, turn_volume
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.programmes import (
    last_heard,
    others,
    parts_around,
    place_in,
    waiting_news,
    way_into,
)
from newscomm_device.player.state import State
from newscomm_device.player.undo import SPOKEN_S, as_it_is_now, back_to, remembering
from newscomm_device.player.visits import returning
from newscomm_shared.jumps import REACTION_S, sentence_start_s
from newscomm_shared.prompts import SPEEDS, left_prompt
from newscomm_shared.times import clock
from newscomm_shared.toc import TITLE, Entry

KEYS = {
    Intent.NEXT: Key.NEXT,
    Intent.PREVIOUS: Key.PREVIOUS,
    Intent.NEXT_STORY: Key.COARSE_FORWARD,
    Intent.PREVIOUS_STORY: Key.COARSE_BACK,
    Intent.KEEP: Key.KEEP,
    Intent.MARK: Key.MARK,
    Intent.MORE: Key.MORE,
}
ON_A_VISIT = KEYS | {Intent.BACK: Key.COARSE_BACK, Intent.DELETE: Key.DROP}
ANYWHERE = (Intent.LOUDER, Intent.QUIETER, Intent.PAUSE, Intent.HELP, Intent.FOLLOW, Intent.WHAT_IS_THIS)
AMONG_NOTES = {
    **dict.fromkeys((Intent.NEXT, Intent.NEXT_STORY), Key.FINE_FORWARD),
    **dict.fromkeys((Intent.PREVIOUS, Intent.PREVIOUS_STORY), Key.FINE_BACK),
    Intent.DELETE: Key.DROP,
}
CHANGING_NOTHING = (
    *(Intent.HELP, Intent.WHAT_IS_THIS, Intent.TIME_LEFT, Intent.PLAY_NOTES),
    *(Intent.PAUSE, Intent.RESUME, Intent.UNDO),
)
SNAP_S = 5.0  # A spoken time moves back this far at most, to the start of a sentence.
VOLUME_STEPS = 2  # Speaking is slower than pressing again.


def carry_out(state: State, meaning: Meaning) -> State:
    if state.review:
        if meaning.intent in AMONG_NOTES:
            return review.press(state, AMONG_NOTES[meaning.intent])
        if meaning.intent not in (
            Intent.LOUDER,
            Intent.QUIETER,
            Intent.SAY_AGAIN,
            Intent.RESUME,
            Intent.KEEP,
        ):
            state = review.over(state)
        elif meaning.intent not in (Intent.LOUDER, Intent.QUIETER):
            return state  # The note starts again after any talk.
    if state.visit:
        if meaning.intent is Intent.RESUME:
            return during_visits.press(state, Key.PLAY) if state.visit.skim else state.cut("playing")
        if meaning.intent is Intent.SAY_AGAIN:
            return more.saying_again(state)
        if meaning.intent is Intent.UNDO:
            return _undo(state) if state.last and not state.last.moved else returning(state)
        if meaning.intent in ON_A_VISIT:
            return during_visits.press(state, ON_A_VISIT[meaning.intent])
        if meaning.intent in ANYWHERE:
            return _act(state, meaning)
        state = returning(state)
    after = _act(state, meaning)
    if meaning.intent in CHANGING_NOTHING or after.cue is Cue.REFUSED:
        return after
    return remembering(state, after)


def _act(state: State, meaning: Meaning) -> State:
    intent, value = meaning.intent, meaning.value
    match intent:
        case Intent.HELP:
            return state.first_saying("example")
        case Intent.PLAY_NOTES:
            return review.begin(state, None if value is None else str(value))
        case Intent.PLAY_NEWS:
            news = waiting_news(state)[:1] or [entry for entry in state.entries if entry.is_news]
            return _play_programme(state, news)
        case Intent.PLAY_BOOK:
            return _play_programme(state, [entry for entry in state.entries if entry.book])
        case Intent.PLAY_SOURCE:
            return _play_programme(state, [entry for entry in state.entries if entry.source == value])
        case Intent.PLAY_EPISODE:
            numbered = [entry for entry in state.entries if entry.episode == value]
            ours = [one for one in numbered if state.current and one.programme == state.current.programme]
            return _play(state, last_heard(state, ours or numbered) or next(iter(ours or numbered), None))
        case Intent.FIND:
            return _find(state, str(value))
        case Intent.LOUDER | Intent.QUIETER:
            after = turn_volume(state, VOLUME_STEPS if intent is Intent.LOUDER else -VOLUME_STEPS)
            return replace(after, cue=after.cue or Cue.TICK)
        case Intent.HEADLINES:
            return skim.front_page(state)
        case Intent.FOLLOW:
            return more.follow(state)
        case Intent.WHAT_IS_THIS if state.shown:
            return state.first_saying(TITLE)
        case Intent.UNDO:
            return _undo(state)
        case Intent.PAUSE:
            return replace(state.cut("waiting" if state.mode == "waiting" else "paused"), cue=Cue.DONE)
        case Intent.RESUME:
            return press(state, Key.PLAY) if state.mode == "waiting" else playing_on(state)
        case _ if intent in KEYS:
            return press(state, KEYS[intent])
    return _within(state, state.current, meaning) if state.current else state.refusing("nothing-new")


def _within(state: State, entry: Entry, meaning: Meaning) -> State:
    """Carry out a command about the current recording."""
    intent = meaning.intent
    match intent:
        case Intent.TIME_LEFT:
            left_s = (state.duration_s - state.position_s) / state.speed
            return state.first_saying(left_prompt(left_s), f"{clock(left_s)} left")
        case Intent.SAY_AGAIN:
            # The listener took a moment to reach the key, and the next sentence may have begun.
            from_s = max(state.position_s - 2 * REACTION_S * state.speed, 0.0)
            return go_to(replace(state, mode="playing"), sentence_start_s(state.structure, from_s))
        case Intent.DELETE:
            return dropping(state)
        case Intent.NEXT_EPISODE | Intent.PREVIOUS_EPISODE | Intent.NEXT_CHAPTER | Intent.PREVIOUS_CHAPTER:
            by_chapter = entry.book or intent in (Intent.NEXT_CHAPTER, Intent.PREVIOUS_CHAPTER)
            move = next_part if intent in (Intent.NEXT_EPISODE, Intent.NEXT_CHAPTER) else previous_part
            after = move(state, (entry.chapters or state.structure.chapters) if by_chapter else ())
            return replace(after, cue=after.cue or Cue.TICK)
        case Intent.FASTER:
            return at_speed(state, next((one for one in SPEEDS if one > state.speed), SPEEDS[-1]))
        case Intent.SLOWER:
            return at_speed(state, next((one for one in SPEEDS[::-1] if one < state.speed), SPEEDS[0]))
        case Intent.NORMAL_SPEED:
            return at_speed(state, 1.0)
    seconds = float(meaning.value or 0)
    target_s = (
        seconds
        if intent is Intent.GO_TO
        else state.position_s + (seconds if intent is Intent.FORWARD else -seconds)
    )
    if target_s >= state.duration_s:
        return state.refusing("too-far", "Not that long")
    return go_to(state, sentence_start_s(state.structure, max(target_s, 0), SNAP_S))


def _undo(state: State) -> State:
    if state.deleted_note and state.now_s - state.deleted_s < SPOKEN_S:
        return replace(state, deleted_note="", restored_note=state.deleted_note).confirming(
            "undone", "Undone"
        )
    last = state.last
    if not last or state.now_s - last.at_s > SPOKEN_S or not as_it_is_now(state, last.entry):
        return state.refusing("nothing-to-undo")
    if last.moved:
        back = back_to(state, last)
    else:
        was = vars(last.history.of(last.entry.id))
        labels = {name: was[name] for name in ("kept", "bookmarks_s", "followed_s", "unfollowed_s")}
        back = replace(state, history=state.history.updating(last.entry.id, **labels))
    history = replace(back.history, volume=last.history.volume, speeds=last.history.speeds)
    return replace(back, history=history, last=None).confirming("undone", "Undone")


def _play_programme(state: State, entries: Sequence[Entry]) -> State:
    """Of the programmes that these belong to, prefer one with more to hear, and then the latest heard."""
    programmes = list(dict.fromkeys(entry.programme for entry in entries))
    places = [place for programme in programmes if (place := place_in(state, programme))]
    if len(places) > 1 and state.current and not state.current.book:  # Asked again, so not this one.
        places = [place for place in places if place.id != state.current.id]
    rest = filter(None, (way_into(state, programme, even_dropped=True) for programme in programmes))
    return _play(state, last_heard(state, places) or next(iter(places), None) or next(rest, None))


def _play(state: State, entry: Entry | None) -> State:
    if not entry:
        return state.refusing("not-here", "Not on the box")
    return replace(placing(choosing(state, entry), entry), cue=Cue.DONE)


def _find(state: State, word: str) -> State:
    """Go to the next mention: later in this recording, then in the others, then earlier in this one."""
    here = state.current.topics.get(word, ()) if state.current else ()
    if later := [time_s for time_s in here if time_s > state.position_s]:
        return go_to(state, later[0])
    earlier, after = parts_around(state, state.current) if state.current else ((), ())
    elsewhere = (entry for programme in others(state) for entry in state.programmes[programme])
    for entry in (*after, *elsewhere, *earlier):
        if (times_s := entry.topics.get(word)) and entry.id not in state.damaged:
            there = choosing(state, entry)
            there = there.by_way(left_s=there.position_s).at(times_s[0])
            return replace(there.cut(say=there.saying), cue=Cue.DONE)
    return go_to(state, here[0]) if here else state.refusing("not-here", "Not on the box")
