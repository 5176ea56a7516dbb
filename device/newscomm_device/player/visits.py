"""Play a stretch of any recording while the listener's own waits at its place, and then return to it."""

from dataclasses import replace
from typing import Any

from newscomm_device.player.arriving import names_of
from newscomm_device.player.messages import Cue
from newscomm_device.player.programmes import GLANCE_S
from newscomm_device.player.state import State, Visit
from newscomm_shared.structure import story_at
from newscomm_shared.toc import PART, PROGRAMME


def visiting(state: State, visit: Visit, *say: str) -> State:
    """One visit may lead to another, and the last returns to how things were before the first."""
    visit = replace(visit, was=state.visit.was if state.visit else state.mode)
    begun = replace(state, visit=visit).cut("playing", say=say)
    story = visit.loaded and story_at(visit.loaded.structure.stories, visit.span.start_s)
    return replace(begun, headline=story.headline if story and story.start_s == visit.span.start_s else "")


def changing(state: State, **changes: Any) -> State:
    assert state.visit
    return replace(state, visit=replace(state.visit, **changes))


def returning(state: State, *first: str) -> State:
    """Name the programme, unless the visit never left it."""
    visit, home = state.visit, state.current
    assert visit
    say: tuple[str, ...] = ("nothing-new",) if visit.was == "waiting" else ()
    if home and not say and home.id != visit.entry.id:
        say = names_of(home, PROGRAMME, *[PART] * (state.position_s < GLANCE_S))
    after = replace(replace(state, visit=None, mode=visit.was).from_the_sentence().cut(say=say), cue=Cue.BACK)
    return after.first_saying(*first) if first else after
