"""What each event does while a skim or another telling plays."""

from dataclasses import replace

from newscomm_device.player import more, skim
from newscomm_device.player.keys import hold as hold_at_home
from newscomm_device.player.keys import turn_volume
from newscomm_device.player.messages import Cue, Heard, Key, Peeked
from newscomm_device.player.state import State
from newscomm_device.player.visits import changing, returning
from newscomm_shared.structure import Span, join_spans


def peeked(state: State, event: Peeked) -> State:
    assert state.visit
    if event.loaded.bleeps is None:
        return _failing(state)
    state = changing(state, loaded=event.loaded, links=event.links)
    return skim.opened(state) if state.visit and state.visit.skim else more.opened(state)


def hear(state: State, heard: Heard) -> State:
    visit = state.visit
    assert visit
    if heard.take != state.take or heard.status == "prompting":
        return state
    state = replace(state, saying=())
    if state.mode != "playing":
        return state
    if heard.status == "failed":
        return _failing(state)
    if (position_s := min(heard.position_s, visit.span.end_s)) > visit.position_s:
        state = changing(state, position_s=position_s)
        if not visit.skim:  # A skim marks nothing. A telling is heard, but moves no place.
            span = Span(round(visit.position_s, 2), round(position_s, 2))
            spans = join_spans((*state.history.of(visit.entry.id).heard, span))
            state = replace(state, history=state.history.updating(visit.entry.id, heard=spans))
    if heard.status != "ended":
        return state
    return skim.sample_ended(state) if visit.skim else more.ended(state)


def press(state: State, key: Key) -> State:
    assert state.visit
    is_skim = bool(state.visit.skim)
    state = replace(state, last=None)
    if key in (Key.VOLUME_UP, Key.VOLUME_DOWN):
        after = turn_volume(state, 1 if key is Key.VOLUME_UP else -1)
    elif key is Key.MORE:
        after = more.begin(state)
    elif key is Key.SKIM and not is_skim:
        after = skim.begin(returning(state))
    else:
        after = skim.press(state, key) if is_skim else more.press(state, key)
    return replace(after, cue=after.cue or Cue.TICK)


def hold(state: State, key: Key) -> State:
    assert state.visit
    if state.visit.skim and key in (Key.COARSE_FORWARD, Key.COARSE_BACK):
        return skim.turning(state, 1 if key is Key.COARSE_FORWARD else -1)
    home = replace(state, visit=None, visited=frozenset())  # Its tap may have led here.
    return state if (after := hold_at_home(home, key)) is home else after


def _failing(state: State) -> State:
    """Sync is asked to check it, as it is for any recording that will not play."""
    assert state.visit
    history = replace(state.history, damaged=tuple(sorted({*state.history.damaged, state.visit.entry.id})))
    state = replace(state, history=history)
    after = skim.leaving(state) if state.visit and state.visit.skim else more.ended(state)
    return after.first_saying("damaged", "Damaged: skipped")
