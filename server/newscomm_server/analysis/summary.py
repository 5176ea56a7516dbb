"""Chooses a summary's passages: the opening sentences of each story, and what the speaker stressed."""

from bisect import bisect_right
from collections.abc import Sequence

from newscomm_server.analysis.onsets import LEAD_S
from newscomm_server.analysis.salience import CHAPTER, STORY, SURE_STORY
from newscomm_shared.jumps import COARSE, FINE
from newscomm_shared.structure import Point, Span, Structure, holding_the_floor, join_spans, story_at

SHORTEST_WHOLE_S = 120  # A tenth of less than this says too little to be worth choosing.
SHARE, _USUAL_SHARE, _MOST_SHARE, _MOST_SURE_SHARE = 0.1, 0.12, 0.15, 0.2
_MOST_TOLD_SHARE = 0.4  # A bulletin's real openings are long, and each is worth hearing.
_SENTENCE_S = 3.0  # Anything shorter is a greeting or half a thought.
_OPENING_S = 6.0
_HESITATION = FINE.threshold / 2
_TRAIL_S = 0.15  # Lets the last word ring out.
_INTERLUDE_S = 3.0
_WORD_S = 0.4  # A word's time may be out by this much.


def choose_passages(structure: Structure) -> list[Span]:
    """Return the passages in order: none if the recording is short, or has too little speech."""
    starts = _starts(structure)
    if structure.duration_s < SHORTEST_WHOLE_S or not starts:
        return []
    if structure.stressed and len(passages := _openings_and_stressed(structure, starts)) >= 2:
        return passages
    ends = _ends_of(structure, starts)
    while True:
        for thrift in (0.25, 0.6, 1.5):
            passages = _shared_out(ends, SHARE * structure.duration_s, thrift)
            length_s = sum(end_s - start_s for start_s, end_s in passages)
            if length_s <= _USUAL_SHARE * structure.duration_s:
                break
        # Stories that are sure are worth a longer summary.
        most = _MOST_SURE_SHARE if all(start.salience >= SURE_STORY for start in ends) else _MOST_SHARE
        excess_s = length_s - (_MOST_TOLD_SHARE if structure.stories else most) * structure.duration_s
        if excess_s <= 0 or len(passages) <= 2:
            return passages if len(passages) >= 2 and length_s < structure.duration_s / 2 else []
        # With too many stories for a sentence each, the least sure go, and of those the most crowded.
        room_s = {start: found[-1].time_s - start.time_s for start, found in ends.items()}
        doubtful = sorted(list(ends)[1:], key=lambda start: (start.salience, room_s[start]))
        for start in doubtful[: 1 + int(excess_s / 30)]:
            del ends[start]


def _openings_and_stressed(structure: Structure, starts: Sequence[Point]) -> list[Span]:
    """The stressed passages stand in for waypoints and guesses. Return none if they have no room."""
    least = STORY if structure.stories else CHAPTER
    ends = _ends_of(structure, [start for start in starts if start.salience >= least])
    openings = _shared_out(ends, _OPENING_S * len(ends), thrift=0.6)
    stressed = [one for one in structure.stressed if len(join_spans([*openings, one])) > len(openings)]
    for count in range(len(stressed), 0, -1):
        kept = (stressed[int((n + 0.5) * len(stressed) / count)] for n in range(count))
        passages = sorted([*openings, *kept])
        if sum(end_s - start_s for start_s, end_s in passages) <= _MOST_SHARE * structure.duration_s:
            return passages
    return []


def _starts(structure: Structure) -> list[Point]:
    """Return the first story or the first words, and each strong point at which somebody speaks."""
    turns = holding_the_floor(structure.turns)
    if not turns:
        return []
    first_s = structure.stories[0].start_s if structure.stories else 0
    starts = [Point(max(turns[0].start_s - LEAD_S, first_s), 1)]
    least = STORY if len(structure.stories) > 2 else COARSE.threshold  # Below that are mere waypoints.
    for point in structure.points:
        if point.salience >= least and point.time_s > starts[0].time_s + _SENTENCE_S:
            index = bisect_right(turns, point.time_s + 0.5, key=lambda turn: turn.start_s)
            if point.time_s < turns[index - 1].end_s:
                starts.append(point)
    return starts


def _ends_of(structure: Structure, starts: Sequence[Point]) -> dict[Point, list[Point]]:
    limits_s = [*(start.time_s for start in starts[1:]), structure.duration_s]
    return {
        start: found
        for start, limit_s in zip(starts, limits_s, strict=True)
        if (found := _ends(structure, start.time_s, limit_s))
    }


def _ends(structure: Structure, start_s: float, limit_s: float) -> list[Point]:
    """Return where a passage could stop, graded by how surely a sentence ends there."""
    pauses, points = structure.pauses, structure.points
    first = bisect_right(pauses, start_s, key=lambda pause: pause.start_s)
    last = bisect_right(pauses, limit_s, key=lambda pause: pause.start_s)
    last_words_s = max(turn.end_s for turn in structure.turns[-50:])  # The last may be an interjection.
    ends = []
    for pause in pauses[first:last]:
        index = bisect_right(points, pause.start_s, key=lambda point: point.time_s)
        salience = points[index].salience if index < len(points) else 0
        if pause.start_s - start_s >= _SENTENCE_S:
            ends.append(Point(min(pause.start_s + _TRAIL_S, (pause.start_s + pause.end_s) / 2), salience))
            if pause.end_s - pause.start_s >= _INTERLUDE_S:
                break
    else:
        if start_s + _SENTENCE_S <= last_words_s <= limit_s:
            ends.append(Point(min(last_words_s + _TRAIL_S, limit_s), 1))
    ends = [end for end in ends if end.time_s <= limit_s]
    if (story := story_at(structure.stories, start_s)) and start_s < story.opening_end_s:
        # Its opening is played whole, even if no pause was heard after it.
        opened = Point(min(story.opening_end_s + _TRAIL_S, limit_s), 1)
        ends = [end for end in ends if end.time_s > opened.time_s - _WORD_S]
        ends = ends if ends and ends[0].time_s < opened.time_s + 2 * _WORD_S else [opened, *ends]
        ends[0] = ends[0]._replace(salience=1)
    return [end for end in ends if end.salience >= _HESITATION] or ends


def _shared_out(ends: dict[Point, list[Point]], budget_s: float, thrift: float) -> list[Span]:
    """Give each passage an equal part of what the earlier ones have left."""
    passages: list[Span] = []
    for start, choices in ends.items():
        part_s = max(budget_s / (len(ends) - len(passages)), _SENTENCE_S)
        passages.append(Span(start.time_s, _best_end_s(choices, start.time_s, part_s, thrift)))
        budget_s -= passages[-1].end_s - start.time_s
    return passages


def _best_end_s(choices: Sequence[Point], start_s: float, wanted_s: float, thrift: float) -> float:
    """A clear end of a sentence is worth some seconds more or less: fewer, the greater the thrift."""

    def merit(end: Point) -> float:
        sureness = min(end.salience, 0.5) + 0.2 * (end.salience >= FINE.threshold)
        return sureness - thrift * abs(end.time_s - start_s - wanted_s) / wanted_s

    return max(choices, key=merit).time_s
