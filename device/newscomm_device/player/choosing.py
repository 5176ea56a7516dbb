"""The keys that go between programmes, and between the parts of one."""

from collections.abc import Sequence

from newscomm_device.player.arriving import choosing, passing_through
from newscomm_device.player.programmes import (
    going_on_from,
    last_heard,
    others,
    parts_around,
    ring,
    waiting_news,
    way_into,
)
from newscomm_device.player.state import NEAR_S, State
from newscomm_device.player.undo import undoable
from newscomm_shared.jumps import AGAIN_S
from newscomm_shared.structure import Chapter, chapter_index
from newscomm_shared.toc import Entry, chapter_role


def next_programme(state: State) -> State:
    """A waiting bulletin is brought forward in the ring, so that no programme comes round twice."""
    if news := waiting_news(state):
        if state.current:
            state = _bringing(state, news, after=state.current.programme)
        return passing_through(state, news[0]).by_way(chosen=not _is_intruding(state))
    return _leaving_the_news(state) or _round(state, others(state))


def previous_programme(state: State) -> State:
    """Unlike next, this reaches what was dropped, so that a change of mind can be mended."""
    return _leaving_the_news(state) or _round(state, others(state)[::-1], even_dropped=True)


def _round(state: State, programmes: list[str], *, even_dropped: bool = False) -> State:
    for programme in programmes:
        if entry := way_into(state, programme, even_dropped=even_dropped):
            return passing_through(state, entry)
    if state.current and (state.current.chapters or any(parts_around(state, state.current))):
        return state.refusing("hold-for-parts", "Hold for a part")
    return state.refusing("nothing-else", "Nothing else")


def _is_intruding(state: State) -> bool:
    return bool(state.current and state.current.is_news and not state.way.chosen)


def _leaving_the_news(state: State) -> State | None:
    """From a bulletin that came by itself, either key leads back to what it interrupted."""
    series = (entry for entry in state.entries if not entry.is_news)
    if not (_is_intruding(state) and (entry := going_on_from(state, last_heard(state, series)))):
        return None
    order = ring(state)
    news = [one for one in state.entries if one.is_news and one.programme != entry.programme]
    rest = [one for one in order if one not in {part.programme for part in news}]
    return passing_through(_bringing(state, news, after=rest[rest.index(entry.programme) - 1]), entry)


def _bringing(state: State, news: list[Entry], *, after: str) -> State:
    moved = [one for one in dict.fromkeys(entry.programme for entry in news) if one != after]
    rest = [one for one in ring(state) if one not in moved]
    at = rest.index(after) + 1 if after in rest else 0
    return state.by_way(ring=(*rest[:at], *moved, *rest[at:]))


def play_again(state: State) -> State:
    """With nothing new, play means hearing something once more."""
    entry = state.current
    if entry and entry.id not in state.damaged and state.listening.verdict != "dropped":
        return choosing(state, entry)
    entry = next(filter(None, (way_into(state, programme) for programme in ring(state))), None)
    return choosing(state, entry) if entry else state.refusing("nothing-new")


def next_part(state: State, chapters: Sequence[Chapter]) -> State:
    assert state.current
    index = chapter_index(chapters, state.position_s + NEAR_S) + 1
    if index < len(chapters):
        return _to_chapter(state, chapters, index)
    later = [entry for entry in parts_around(state, state.current)[1] if entry.id not in state.damaged]
    if later:  # What was dropped is passed over, unless there is no other way to reach it.
        return passing_through(
            state, min(later, key=lambda one: state.history.of(one.id).verdict == "dropped")
        )
    return state.refusing("last-part", "No later part")


def previous_part(state: State, chapters: Sequence[Chapter]) -> State:
    """From well inside a chapter this goes to its start, as on a CD. It also reaches what was dropped."""
    assert state.current
    index = chapter_index(chapters, state.position_s + NEAR_S)
    is_stepping = state.way.left_s is not None and state.into_take_s < AGAIN_S
    if index >= 0 and (is_stepping or state.position_s - chapters[index].start_s < AGAIN_S):
        index -= 1
    if index >= 0:
        return _to_chapter(state, chapters, index)
    for entry in parts_around(state, state.current)[0][::-1]:
        if entry.id not in state.damaged:
            return passing_through(state, entry)
    return state.refusing("first-part", "No earlier part")


def _to_chapter(state: State, chapters: Sequence[Chapter], index: int) -> State:
    """The chapter that the listener has only just left is entered where it was left."""
    assert state.current
    left_s, start_s = state.way.left_s, chapters[index].start_s
    if left_s is not None and chapter_index(chapters, left_s + NEAR_S) == index:
        start_s = max(left_s, start_s)
    after = state.updating(verdict="none") if state.at_end and state.listening.verdict == "heard" else state
    after = after.by_way(passing=True, left_s=state.position_s if left_s is None else left_s).at(start_s)
    say = (chapter_role(index),) if chapters == state.current.chapters else ()
    return undoable(state, after.cut("playing", say=say, lead_in_s=0.0))
