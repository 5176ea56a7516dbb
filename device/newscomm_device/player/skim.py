"""Play the opening of each story, as in SpeechSkimmer. After the news, go on through what else is waiting."""

from dataclasses import replace

from newscomm_device.player.arriving import choosing, names_of, placing
from newscomm_device.player.messages import Cue, Key
from newscomm_device.player.programmes import GLANCE_S, is_unheard, others, place_in
from newscomm_device.player.samples import GAP_S, samples_of, taste_of
from newscomm_device.player.state import NEAR_S, Skim, State, Visit
from newscomm_device.player.undo import undoable
from newscomm_device.player.visits import changing, returning, visiting
from newscomm_shared.structure import Span
from newscomm_shared.toc import PART, PROGRAMME, Entry


def begin(state: State, step: int = 1) -> State:
    """Skim the current recording from here, forwards or backwards."""
    entry = state.current
    if not entry or (state.mode == "waiting" and step > 0):
        return front_page(state)
    then = _waiting(state, after=entry) if entry.is_news and step > 0 else ()
    return _open(state, entry, Skim(step=step, from_s=state.position_s, then=then))


def front_page(state: State) -> State:
    """Skim the news from its top, even if it has been heard. With no news, skim what is playing."""
    news = [entry for entry in state.entries if entry.is_news and entry.id not in state.damaged]
    first = min(
        news, key=lambda one: (not is_unheard(state, one), one != state.current), default=state.current
    )
    if not first:
        return state.refusing("nothing-new")
    return _open(state, first, Skim(then=_waiting(state, after=first) if news else ()))


def _waiting(state: State, *, after: Entry) -> tuple[Entry, ...]:
    programmes = dict.fromkeys((*others(state), *state.programmes))
    places = [place for one in programmes if one != after.programme and (place := place_in(state, one))]
    return tuple(sorted(places, key=lambda place: not place.is_news))


def _open(state: State, entry: Entry, skim: Skim) -> State:
    """The sample is chosen once the structure has been read."""
    say: tuple[str, ...] = ()
    if not state.shown or state.shown.id != entry.id:
        is_begun = state.history.of(entry.id).position_s >= GLANCE_S and not entry.is_news
        say = names_of(entry, PROGRAMME, *[PART] * (not is_begun))
    return replace(visiting(state, Visit(entry=entry, skim=skim), *say), cue=Cue.SAMPLE)


def opened(state: State) -> State:
    visit = state.visit
    assert visit and visit.skim and visit.loaded
    skim, structure = visit.skim, visit.loaded.structure
    if skim.in_passing:
        position_s = state.history.of(visit.entry.id).position_s
        samples: tuple[Span, ...] = (taste_of(structure, position_s if position_s >= GLANCE_S else 0.0),)
    else:
        samples = samples_of(structure)
    if skim.step > 0:  # An opening that is still being heard is included.
        index = sum(one.end_s <= skim.from_s for one in samples)
    else:
        index = sum(one.start_s < skim.from_s - NEAR_S for one in samples) - 1
    return _sample(changing(state, skim=skim._replace(samples=samples)), index, *state.saying)


def _sample(state: State, index: int, *say: str) -> State:
    visit = state.visit
    assert visit and visit.skim
    if not 0 <= index < len(visit.skim.samples):
        return leaving(state) if index >= 0 else returning(state, "end-of-skim")
    span, skim = visit.skim.samples[index], visit.skim._replace(at=index)
    return visiting(state, replace(visit, span=span, position_s=span.start_s, skim=skim, ended_s=None), *say)


def leaving(state: State) -> State:
    """Go on to the next recording on the front page."""
    assert state.visit and state.visit.skim
    if not (then := state.visit.skim.then):
        return returning(state, "end-of-skim")
    return _open(state, then[0], Skim(then=then[1:], in_passing=not then[0].is_news))


def sample_ended(state: State) -> State:
    visit = state.visit
    assert visit and visit.skim
    if visit.ended_s is None:
        return changing(state, ended_s=state.now_s)
    if state.now_s - visit.ended_s < GAP_S - 0.1:  # The loop's turns are not exact.
        return state
    after = _sample(state, visit.skim.at + visit.skim.step)
    return replace(after, cue=after.cue or Cue.SAMPLE)


def press(state: State, key: Key) -> State:
    visit = state.visit
    assert visit and visit.skim
    match key:
        case Key.PLAY:
            return _entering(state, visit)
        case Key.FINE_FORWARD | Key.COARSE_FORWARD:
            return replace(_sample(state, visit.skim.at + 1), cue=Cue.FORWARD)
        case Key.FINE_BACK | Key.COARSE_BACK:
            return replace(_sample(state, max(visit.skim.at - 1, 0)), cue=Cue.BACK)
        case Key.NEXT:
            return leaving(state)
    return returning(state)


def turning(state: State, step: int) -> State:
    assert state.visit and state.visit.skim
    return replace(changing(state, skim=state.visit.skim._replace(step=step)), cue=Cue.TICK)


def _entering(state: State, visit: Visit) -> State:
    """The story was asked for, so it plays whole even if it has been told. Back undoes this."""
    home, entry, (start_s, end_s) = replace(state, visit=None, mode=visit.was), visit.entry, visit.span
    there = placing(choosing(home, entry), entry)
    there = there.by_way(left_s=there.position_s).at(start_s)
    if there.listening.verdict == "heard" and entry == home.current:
        there = there.updating(verdict="none")
    after = replace(
        there.cut("playing", lead_in_s=0.0), cue=Cue.DONE, asked_for=(entry.id, (start_s + end_s) / 2)
    )
    return undoable(home, after) if home.current else after
