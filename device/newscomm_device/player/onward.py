"""Where the box goes by itself when a recording is over."""

from dataclasses import replace

from newscomm_device.player.arriving import STAY_S, choosing, passing_through, placing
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
from newscomm_device.player.state import NEAR_S, State
from newscomm_shared.structure import Span
from newscomm_shared.toc import Entry

SITTING_S = 300.0  # Nobody listens this long only to find out where they are.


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
    if state.current.book and _was_leafed_through(state, state.current):
        return _leafing_on(state.at(_left_at_s(state)), state.current)
    verdict = "dropped" if state.listening.verdict == "dropped" else "heard"
    return moving_on(state.updating(position_s=state.duration_s, verdict=verdict))


def _was_leafed_through(state: State, part: Entry) -> bool:
    """It is mostly unheard. Listening to its end makes up for that; at a book's end, only a sitting."""
    heard = state.listening.heard
    if state.listening.verdict != "none" or sum(map(_length_s, heard)) >= part.duration_s / 2:
        return False
    if state.way.left_s is not None:
        return True
    return not parts_around(state, part)[1] and not (heard and _length_s(heard[-1]) >= SITTING_S)


def _left_at_s(state: State) -> float:
    """Return where real listening stopped, however many places have been sampled since."""
    spans = [span for span in state.listening.heard if span.end_s < state.duration_s - NEAR_S]
    best, left_s = max(spans, key=lambda span: _weight(span, span.end_s), default=None), state.way.left_s
    if left_s is not None and (not best or _length_s(best) < STAY_S or best.start_s <= left_s <= best.end_s):
        return left_s
    return best.end_s if best else 0.0


def _weight(span: Span, lateness: float) -> tuple[float, float]:
    """Of sittings the latest counts, else the longest listen. Mere samples are equal, so the first counts."""
    length_s = _length_s(span)
    return (SITTING_S, lateness) if length_s >= SITTING_S else (max(length_s, STAY_S), 0)


def _length_s(span: Span) -> float:
    return span.end_s - span.start_s


def _leafing_on(state: State, part: Entry) -> State:
    """To jump through a book is not to hear it: each part keeps its place, and the end leads back."""
    earlier, later = ([one for one in some if is_unheard(state, one)] for some in parts_around(state, part))
    if later:
        return passing_through(state, later[0], state.going)

    def weight(entry: Entry) -> tuple[float, float]:
        one = state.history.of(entry.id)
        return max((_weight(span, one.placed) for span in one.heard), default=(STAY_S, 0))

    begun = [one for one in earlier if state.history.of(one.id).placed]
    place = max((*begun, part) if begun or state.listening.placed else (*earlier, part), key=weight)
    back = placing(choosing(state, place, state.going), place)
    back = back.from_the_sentence() if place == part else back  # Another's structure is yet to load.
    return replace(back.cut(say=("end-of-book",)), notice="Back to place", cue=Cue.REFUSED)
