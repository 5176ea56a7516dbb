"""Where the box goes by itself when a recording is over."""

from dataclasses import replace

from newscomm_device.player.arriving import choosing, passing_through, placing
from newscomm_device.player.messages import Cue
from newscomm_device.player.programmes import (
    following,
    going_on_from,
    is_unfinished,
    is_unheard,
    last_heard,
    others,
    parts_around,
    place_in,
    waiting_news,
)
from newscomm_device.player.state import State
from newscomm_shared.toc import Entry


def moving_on(state: State, *, news_first: bool = True) -> State:
    """A waiting bulletin plays between two parts. After the news comes what it interrupted."""
    current, news = state.current, waiting_news(state)
    if current and not current.is_news:
        part = following(state, current)
        places = (place_in(state, programme) for programme in others(state))
        entry = part or next((place for place in places if place and place not in news), None)
        state = placing(state, entry) if entry and not entry.is_news else state
        news = [] if part and not news_first else news
    else:
        entry = _after_the_news(state)
    if entry := next(iter(news), entry):
        return choosing(state.by_way(ring=()), entry, state.going, chosen=False)
    return state.cut("waiting", say=("nothing-new", "holding") if state.held_back else ("nothing-new",))


def _after_the_news(state: State) -> Entry | None:
    """With nothing to return to, go to the top of the shelf, where the server puts what is of interest."""
    rest = [entry for entry in state.entries if not entry.is_news or is_unfinished(state, entry)]
    if interrupted := going_on_from(state, last_heard(state, rest)):
        return interrupted
    first = next((entry for entry in rest if is_unheard(state, entry)), None)
    if first and last_heard(state, state.programmes[first.programme]):
        return place_in(state, first.programme)
    return first


def skipping_damage(state: State) -> State:
    assert state.current
    state = replace(state.reporting_damage(), damaged=state.damaged | {state.current.id})
    return moving_on(state).first_saying("damaged", "Damaged: skipped")


def finishing(state: State) -> State:
    assert state.current
    heard_s = sum(end_s - start_s for start_s, end_s in state.listening.heard)
    if state.current.book and state.way.left_s is not None and heard_s < state.duration_s / 2:
        return _leafing_on(state.at(state.way.left_s), state.current)
    verdict = "dropped" if state.listening.verdict == "dropped" else "heard"
    return moving_on(state.updating(position_s=state.duration_s, verdict=verdict))


def _leafing_on(state: State, part: Entry) -> State:
    """To jump through a book is not to hear it: each part keeps its place, and the end leads back."""
    if later := [one for one in parts_around(state, part)[1] if is_unheard(state, one)]:
        return passing_through(state, later[0], state.going)
    place = place_in(state, part.programme) if part.programme in state.programmes else None
    back = choosing(state, place or part, state.going)
    back = back.from_the_sentence() if back.current == part else back  # Another's structure is yet to load.
    return replace(back.cut(say=("end-of-book",)), notice="Back to place", cue=Cue.REFUSED)
