"""Tell whether a publisher's transcript has the times of this audio. An advert shifts all that follows it.

Sentences begin where pauses end. Each start is weighed as the log of how much likelier its place is if the
times are true than by chance, and the weights of neighbours add up.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span, Structure, join_spans

_STEP_S = 0.1
_LONG_PAUSE_S, _LEAD_S = 0.35, 2.0  # A cue may come up that long before its words.
_CLOSE_S, _NEAR_S = 0.3, 0.6
# How often a true start is away from any pause, near a long one, at a short one, and at a long one.
_TRUE_SHARES = (0.2, 0.08, 0.12, 0.6)
_CHANCE_OVER_S = 180
_LEAST_WEIGHT, _WORST_RUN, _BETTER_SHIFTED = 3.0, 3.0, 2.5
_SHIFTS_S = np.arange(2, 180, 0.2)
_ENDING = 200  # Sentences. An earlier shift leaves a long run that does not fit.
_OVERRUN_S, _UNTOLD_S, _MOST_UNTOLD_S, _MOST_UNTOLD_SHARE = 3.0, 10.0, 180.0, 0.25


def misfit(sentences: Sequence[Sentence], structure: Structure) -> str:
    """Return why the sentences cannot be trusted, or nothing if they fit in every part of the recording."""
    if not sentences or not structure.turns:
        return "there is no speech to compare"
    spare_s = structure.duration_s - max(one.end_s for one in sentences)
    if spare_s < -_OVERRUN_S or sentences[-1].start_s >= structure.duration_s:
        return "it is longer than the audio"
    weight_at = _weights(structure)
    steps = np.unique([int(one.start_s / _STEP_S) for one in sentences])
    weights = weight_at[steps]
    sums = np.cumsum([0, *weights])
    # The longer a true transcript is, the worse its unluckiest run.
    if sums[-1] < _LEAST_WEIGHT or (np.maximum.accumulate(sums) - sums).max() > _WORST_RUN + np.log(
        len(steps)
    ):
        return "its sentences do not start at the audio's pauses"
    if _gain_by_shifting(steps[-_ENDING:], weight_at, spare_s) > _BETTER_SHIFTED:
        return "its last part is shifted, as by an advert"
    if _leaves_much_out(sentences, structure):
        return "it leaves out much of the speech"
    return ""


def _weights(structure: Structure) -> np.ndarray:
    """Return the weight of a start at each step of the recording."""
    first_s = structure.turns[0].start_s
    pauses = [Span(first_s - _LEAD_S, first_s), *structure.pauses]
    leads = [Span(max(start_s, end_s - _LEAD_S), end_s) for start_s, end_s in pauses]
    long = [lead for lead in leads if lead.end_s - lead.start_s >= _LONG_PAUSE_S]
    kinds = np.zeros(int(structure.duration_s / _STEP_S) + 1, int)
    for kind, (spans, margin_s) in enumerate([(long, _NEAR_S), (leads, _CLOSE_S), (long, _CLOSE_S)], 1):
        kinds[_covered(spans, structure, margin_s)] = kind
    weights = np.zeros(len(kinds))
    for kind, share in enumerate(_TRUE_SHARES):
        chance = uniform_filter1d((kinds == kind).astype(float), round(_CHANCE_OVER_S / _STEP_S))
        weights[kinds == kind] = np.log(share / np.maximum(chance[kinds == kind], 0.08))
    return weights


def _covered(spans: Iterable[Span], structure: Structure, margin_s: float = 0) -> np.ndarray:
    covered = np.zeros(int(structure.duration_s / _STEP_S) + 1, bool)
    for start_s, end_s in join_spans(Span(one.start_s - margin_s, one.end_s + margin_s) for one in spans):
        covered[max(round(start_s / _STEP_S), 0) : max(round(end_s / _STEP_S), 0)] = True
    return covered


def _gain_by_shifting(steps: np.ndarray, weight_at: np.ndarray, spare_s: float) -> float:
    """Return the most that any ending gains by a move into the time that the transcript leaves spare."""
    shifts = np.round(_SHIFTS_S[spare_s + _OVERRUN_S > _SHIFTS_S] / _STEP_S).astype(int)
    gains = weight_at.take(steps[::-1] + shifts[:, None], mode="clip") - weight_at[steps[::-1]]
    return float(gains.cumsum(axis=1).max(initial=0))


def _leaves_much_out(sentences: Sequence[Sentence], structure: Structure) -> bool:
    speech = _covered((Span(*turn[:2]) for turn in structure.turns), structure)
    speech &= ~_covered(structure.pauses, structure)
    told = _covered((Span(*one[:2]) for one in sentences), structure, _UNTOLD_S / 2)
    untold_s, speech_s = (speech & ~told).sum() * _STEP_S, speech.sum() * _STEP_S
    return bool(untold_s > min(_MOST_UNTOLD_SHARE * speech_s, max(_MOST_UNTOLD_S, 0.05 * speech_s)))
