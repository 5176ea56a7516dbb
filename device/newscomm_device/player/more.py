"""Hear another telling of a story, as in Hyperspeech: when asked for more, or because it is followed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from newscomm_device.player.arriving import STAY_S, names_of
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.programmes import followed_tellings, unheard_tellings
from newscomm_device.player.state import NEAR_S, State, Undo, Visit
from newscomm_device.player.visits import changing, returning, visiting
from newscomm_shared.jumps import FINE, REACTION_S, jump_forward, sentence_start_s
from newscomm_shared.links import LinkedStory, Telling
from newscomm_shared.structure import Span, story_at
from newscomm_shared.toc import PART, PROGRAMME, is_summary

# Marks to follow and to stop are only ever added. In one story the later stands, so each goes past the other.
STEP_S = 0.01


def begin(state: State) -> State:
    """Asked again during one telling, it goes to the next best."""
    if state.visit and not state.visit.skim and not state.visit.followed:
        tellings = state.visit.others
    else:
        time_s = _meant_s(state)
        links: Sequence[LinkedStory] = state.visit.links if state.visit else state.links
        tellings = next((story.more for story in links if story.start_s <= time_s < story.end_s), ())
    return _telling(state, tellings) or state.refusing("no-more", "No more on this")


def following_up(state: State) -> State | None:
    """Play the next telling of a story that is followed, if there is one."""
    after = _telling(state, followed_tellings(state))
    return after and changing(after, followed=True).first_saying("followed")


def follow(state: State) -> State:
    entry = state.shown
    if not entry or entry.book or is_summary(entry.id):
        return state.refusing("cannot-follow")
    structure = state.visit.loaded.structure if state.visit and state.visit.loaded else state.structure
    time_s, stories = _meant_s(state), structure.stories
    ended_s = state.history.of(entry.id).unfollowed_s
    later_s = (one + STEP_S for one in ended_s if story_at(stories, one) == story_at(stories, time_s))
    return _adding(state, "followed_s", max([time_s, *later_s])).cut().confirming("following", "Following")


def _unfollowing(state: State, visit: Visit) -> State:
    asked_s = (one for one in state.history.of(visit.entry.id).followed_s if one < visit.span.end_s - STEP_S)
    return _adding(state, "unfollowed_s", max([visit.span.start_s, *asked_s]) + STEP_S)


def _adding(state: State, field: str, time_s: float) -> State:
    """Add a time to one of the lists in the usage of the recording that is being heard. "Undo" removes it."""
    entry = state.shown
    assert entry
    times_s = tuple(sorted({*getattr(state.history.of(entry.id), field), round(time_s, 3)}))
    return _labelling(state, **{field: times_s})


def _labelling(state: State, **changes: object) -> State:
    entry = state.shown
    assert entry
    last = Undo(None, state.now_s, entry, state.history, state.mode, state.way, moved=False)
    return replace(state, history=state.history.updating(entry.id, **changes), last=last)


def _meant_s(state: State) -> float:
    """Return a time inside the story that the listener means, which may just have ended."""
    if state.visit:
        return (state.visit.span.start_s + state.visit.span.end_s) / 2
    from_s = 0.0 if state.came_back else state.position_s - REACTION_S * state.speed
    return min(max(from_s, state.take_start_s + NEAR_S / 2), state.duration_s - NEAR_S / 2)


def _telling(state: State, tellings: Iterable[Telling]) -> State | None:
    tellings = tuple(tellings)
    for telling, entry in unheard_tellings(state, tellings):
        # One that was broken off goes on from there.
        heard = state.history.of(entry.id).heard
        begun_s = (one.end_s for one in heard if one.start_s <= telling.start_s + NEAR_S < one.end_s - STAY_S)
        span = Span(telling.start_s, telling.end_s)
        visit = Visit(entry=entry, span=span, position_s=next(begun_s, span.start_s), others=tellings)
        out_of_turn = tuple(sorted({*state.history.of(entry.id).visited, span}))
        history = state.history.updating(entry.id, visited=out_of_turn)
        state = replace(state, history=history, visited=state.visited | {telling})
        return replace(visiting(state, visit, *names_of(entry, PROGRAMME, PART)), cue=Cue.DONE)
    return None


def opened(state: State) -> State:
    visit = state.visit
    assert visit and visit.loaded
    start_s = max(sentence_start_s(visit.loaded.structure, visit.position_s), visit.span.start_s)
    return visiting(state, replace(visit, position_s=start_s), *state.saying)


def saying_again(state: State) -> State:
    visit = state.visit
    assert visit and visit.loaded
    from_s = sentence_start_s(visit.loaded.structure, max(visit.position_s - 2 * REACTION_S, 0.0))
    position_s = visit.span.start_s if visit.skim else max(from_s, visit.span.start_s)
    return replace(changing(state, position_s=position_s, ended_s=None).cut("playing"), cue=Cue.BACK)


def ended(state: State) -> State:
    assert state.visit
    return (following_up(state) if state.visit.followed else None) or returning(state)


def press(state: State, key: Key) -> State:
    visit = state.visit
    assert visit and visit.loaded
    match key:
        case Key.PLAY:
            return state.cut("paused" if state.mode == "playing" else "playing")
        case Key.RESTART:
            return replace(changing(state, position_s=visit.span.start_s).cut(), cue=Cue.BACK)
        case Key.FINE_FORWARD:
            landing_s = jump_forward(visit.loaded.structure, visit.position_s, FINE)
            if landing_s >= visit.span.end_s - NEAR_S:
                return ended(state)
            return replace(changing(state, position_s=landing_s).cut(), cue=Cue.FORWARD)
        case Key.COARSE_FORWARD | Key.NEXT:
            return ended(state)
        case Key.KEEP:
            return _labelling(state, kept=True).cut().confirming("kept", "Kept")
        case Key.MARK:
            start_s = sentence_start_s(visit.loaded.structure, max(visit.position_s - REACTION_S, 0.0))
            return _adding(state, "bookmarks_s", start_s).cut().confirming("marked", "Marked")
        case Key.DROP if visit.followed:
            return returning(_unfollowing(state, visit)).confirming("unfollowed", "Not following")
    return returning(state)
