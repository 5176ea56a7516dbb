"""The stretches of a recording that a skim plays."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from newscomm_shared.jumps import COARSE, landings_s, sentence_start_s
from newscomm_shared.structure import Span, Structure

GAP_S = 0.6  # After each, so that a press as it ends still enters it.
SHORTEST_S, LONG_S = 3.0, 9.0
SHARE = 0.19  # Of a recording. Past this, long openings are cut at a breath.
WORD_S = 0.5  # A word's time may be out by this much.
TRAIL_S = 0.15  # Lets the last word ring out.


def samples_of(structure: Structure) -> tuple[Span, ...]:
    """Return the stories' openings and the stressed passages, in order."""
    if structure.stories:
        openings = [_opening(structure, story.start_s, story.opening_end_s) for story in structure.stories]
    else:  # The words are yet to come, so the jumps stand for the stories.
        if structure.stressed:  # In long talk most jumps are guesses, but not a chapter or a mention.
            starts_s = [0.0, *(time_s for time_s, salience in structure.points if salience >= 1)]
        else:
            starts_s = [0.0, *landings_s(structure, COARSE)]
        openings = [sentence_at(structure, start_s) for start_s in set(starts_s)]
    if sum(end_s - start_s + GAP_S for start_s, end_s in openings) > SHARE * structure.duration_s:
        openings = [
            one if one.end_s - one.start_s <= LONG_S else sentence_at(structure, one.start_s)
            for one in openings
        ]
    samples: list[Span] = []
    for sample in sorted((*openings, *structure.stressed)):
        if sample.end_s > sample.start_s >= (samples[-1].end_s - WORD_S if samples else 0):
            samples.append(sample)
    return tuple(samples)


def taste_of(structure: Structure, position_s: float) -> Span:
    """Return one sample that stands for a recording: from its place, or else its opening."""
    if position_s or not structure.stories:
        return sentence_at(structure, sentence_start_s(structure, position_s))
    return _opening(structure, structure.stories[0].start_s, structure.stories[0].opening_end_s)


def sentence_at(structure: Structure, start_s: float) -> Span:
    """It ends at the clearest break within a sample's length."""
    points, time_s = structure.points, attrgetter("time_s")
    limit_s = min(start_s + LONG_S, structure.duration_s)
    breaks = points[
        bisect_left(points, start_s + SHORTEST_S, key=time_s) : bisect_right(points, limit_s, key=time_s)
    ]
    best = max(reversed(breaks), key=attrgetter("salience"), default=None)
    return Span(start_s, best.time_s if best else limit_s)


def quiet_near_s(structure: Structure, time_s: float) -> float:
    """Return where the sound stops, given where a last word is said to."""
    pauses = structure.pauses
    near = pauses[bisect_left(pauses, (time_s - WORD_S,)) : bisect_left(pauses, (time_s + WORD_S,))]
    return max(near, key=lambda pause: pause.end_s - pause.start_s).start_s if near else time_s


def _opening(structure: Structure, start_s: float, end_s: float) -> Span:
    if end_s <= start_s:  # A chapter of music.
        return sentence_at(structure, start_s)
    return Span(start_s, min(quiet_near_s(structure, end_s) + TRAIL_S, structure.duration_s))
