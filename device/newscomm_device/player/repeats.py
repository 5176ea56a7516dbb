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
from newscomm_shared.links import Telling
from newscomm_shared.repeats import SEAM_S, SHORTEST_S
from newscomm_shared.structure import Point, Span, Structure, join_spans, story_at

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
    entry, position_s = state.current, state.position_s
    if not (entry and entry.skip_repeats and (story := story_at(state.structure.stories, position_s))):
        return
    if position_s > story.opening_end_s + NEAR_S + LATE_S:
        return
    # It may also have been heard out of turn, in this very recording.
    ends_s = [
        span.end_s
        for span in state.listening.visited
        if abs(span.start_s - story.start_s) < NEAR_S and Telling(entry.id, *span).is_heard(state.listening)
    ]
    for one in state.links:
        if one.start_s <= position_s < one.end_s and (
            one.told or any(other.is_heard(state.history.of(other.recording)) for other in one.told_by)
        ):
            ends_s.append(one.end_s)
    start_s, (asked_id, asked_s) = quiet_near_s(state.structure, story.opening_end_s), state.asked_for
    for end_s in ends_s[:1]:
        if end_s - start_s > SHORTEST_S - NEAR_S and not (
            asked_id == entry.id and story.start_s <= asked_s < end_s
        ):
            yield Span(start_s, state.duration_s if end_s > state.duration_s - NEAR_S else end_s)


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
