"""Pass over what the listener has already heard in another recording: the same sound, or the same news."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from newscomm_device.player.messages import Cue, Recalled
from newscomm_device.player.onward import finishing
from newscomm_device.player.samples import quiet_near_s
from newscomm_device.player.state import NEAR_S, State
from newscomm_device.player.undo import moment, undoable
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.repeats import SEAM_S, SHORTEST_S
from newscomm_shared.structure import Point, Span, Structure, join_spans

EDGE_SALIENCE = 0.9
LATE_S = 0.5  # Further into a passage than this, the listener is left to hear it.
MOST_SKIPPED = 50


def recall(state: State, recalled: Recalled) -> State:
    """Nothing here cuts the take, so it may come at any time."""
    structure = _with_edges(state.structure, _seamless(recalled.passages))
    heard = []
    for start_s, end_s in _seamless(recalled.heard):
        # A passage that was only partly heard goes on from the start of a sentence.
        at_the_end = end_s > state.duration_s - NEAR_S
        landing_s = state.duration_s if at_the_end else sentence_start_s(structure, end_s + SEAM_S)
        if landing_s - start_s > SHORTEST_S - NEAR_S:
            heard.append(Span(start_s, landing_s if at_the_end else min(landing_s, end_s)))
    return replace(state, structure=structure, heard_before=tuple(heard), links=recalled.links)


def pass_over(before: State, after: State) -> State:
    """Skip a passage that playing has just run into. Each is skipped once, so going back plays it."""
    if after.take != before.take or after.position_s <= before.position_s or not after.current:
        return after
    for span in (*_skippable(after), *_told(after)):
        reached = before.position_s <= span.start_s + LATE_S and span.start_s <= after.position_s < span.end_s
        sought = after.came_back and after.take_start_s > span.start_s - NEAR_S
        if reached and not sought and (passage := (after.current.id, span.start_s)) not in after.skipped:
            after = replace(after, skipped=(*after.skipped, passage)[-MOST_SKIPPED:])
            landed = after.at(span.end_s)
            landed = finishing(landed) if landed.at_end else landed.cut()
            return replace(
                undoable(after, landed), cue=Cue.SKIPPED, notice="Heard before", last=moment(after)
            )
    return after


def _skippable(state: State) -> Iterable[Span]:
    """At least half of a chosen recording plays. Its shortest repeats, such as the theme tune, still go."""
    room_s = state.duration_s / 2 if state.way.chosen or state.listening.kept else state.duration_s
    for span in sorted(state.heard_before, key=lambda span: span.end_s - span.start_s):
        if (room_s := room_s - (span.end_s - span.start_s)) >= 0:
            yield span


def _told(state: State) -> Iterable[Span]:
    """Yield what follows the opening of the story being heard, if it would tell the listener nothing."""
    entry, (asked_id, asked_s) = state.current, state.asked_for
    story = next((one for one in state.links if one.start_s <= state.position_s < one.end_s), None)
    if (
        not (entry and story and entry.skip_repeats)
        or state.position_s > story.opening_end_s + NEAR_S + LATE_S
    ):
        return
    if asked_id == entry.id and story.start_s <= asked_s < story.end_s:
        return
    # It may have been heard out of turn, in this very recording.
    own = (one for one in state.visited if one.recording == entry.id and one.start_s == story.start_s)
    if story.told or any(one.is_heard(state.history.of(one.recording)) for one in (*story.told_by, *own)):
        start_s = quiet_near_s(state.structure, story.opening_end_s)
        if story.end_s - start_s > SHORTEST_S - NEAR_S:
            yield Span(start_s, state.duration_s if story.end_s > state.duration_s - NEAR_S else story.end_s)


def _seamless(spans: Iterable[Span]) -> list[Span]:
    joined = join_spans(Span(start_s, end_s + SEAM_S) for start_s, end_s in spans)
    return [Span(start_s, round(end_s - SEAM_S, 3)) for start_s, end_s in joined]


def _with_edges(structure: Structure, passages: list[Span]) -> Structure:
    points = list(structure.points)
    for edge_s in (edge_s for passage in passages for edge_s in passage):
        if NEAR_S < edge_s < structure.duration_s - NEAR_S:
            first, stop = bisect_left(points, (edge_s - NEAR_S,)), bisect_left(points, (edge_s + NEAR_S,))
            salience = max([EDGE_SALIENCE, *(point.salience for point in points[first:stop])])
            points[first:stop] = [Point(edge_s, salience)]
    return replace(structure, points=tuple(points)) if passages else structure
