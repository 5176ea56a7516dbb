"""Who speaks when: cut the speech into pieces, then group them by voice and name them, by turns."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import signal

from newscomm_server.analysis.grouping import Groups, Pairs, apartness, groups_of, merge, ward
from newscomm_server.analysis.segmenter import Votes
from newscomm_server.audio.frames import Indices, Spans
from newscomm_server.audio.tape import Floats

POSSIBLE, LIKELY = 0.2, 0.3  # Of the segmenter's change score.
SNAP = 35  # A change this many frames from a pause belongs to the pause.
NUDGE = 15  # A cut moves this far to reach a lull.
SHORTEST_HALF, LONGEST_PIECE = 65, 200
UNIT_FRAMES, USUAL_NOISE = 160, 0.2  # A piece of weight 1, and the usual variance of its print.

SAME_VOICE = 0.25
ROUNDS = ((ward, 3.5), *[(apartness, SAME_VOICE)] * 3)
LEAST_VOICE = 0.9  # The weight that it takes to be a voice of one's own.
TRUST, SMALL_GROUP_GRACE = 11, 1.6
SWITCH_COST, SWITCH_REWARD, MID_PHRASE_COST = 2.5, 0.7, 1.5

# About a quarter of an hour is grouped at once, so that time and memory grow with length, not its square.
_CHUNK, _MARGIN = 600, 30


def cut_pieces(phrases: Spans, change: Floats, activity: Floats) -> Spans:
    """Cut phrases where the voice may change, and long ones at their lulls, so that each has one speaker."""

    def lull(first: int, last: int) -> int:
        return first + int(activity[first:last].argmin())

    def halved(start: int, stop: int) -> Iterator[tuple[int, int]]:
        pending = [(start, stop)]
        while pending:
            start, stop = pending.pop()
            if stop - start <= LONGEST_PIECE:
                yield start, stop
            else:
                cut = lull(start + SHORTEST_HALF, min(stop - SHORTEST_HALF, start + 10 * LONGEST_PIECE))
                pending += [(cut, stop), (start, cut)]

    peaks = signal.find_peaks(change, height=POSSIBLE, prominence=POSSIBLE / 2, distance=50, wlen=3000)[0]
    pieces: list[tuple[int, int]] = []
    for start, stop in phrases:
        inside = peaks[np.searchsorted(peaks, start + SNAP) : np.searchsorted(peaks, stop - SNAP)]
        for first, last in pairwise([start, *(lull(peak - NUDGE, peak + NUDGE) for peak in inside), stop]):
            pieces += halved(first, last)
    return np.array(pieces, np.intp).reshape(-1, 2)


def label_pieces(pieces: Spans, embeddings: Floats, change: Floats, votes: Votes) -> Indices:
    """Return each piece's speaker, numbered from 0 in order of appearance."""
    labels = np.zeros(len(pieces), np.intp)
    if len(pieces) < 2:
        return labels
    weights = ((pieces[:, 1] - pieces[:, 0]) / UNIT_FRAMES).astype(np.float32)
    scores = _scores_before(pieces, change)
    embeddings = embeddings / np.float32(_noise(embeddings, weights, scores) ** 0.5)
    costs = np.interp(scores, [0, POSSIBLE, LIKELY, 1], [SWITCH_COST, SWITCH_COST / 2, 0, -SWITCH_REWARD])
    costs[1:] += MID_PHRASE_COST * (pieces[1:, 0] == pieces[:-1, 1]) * (1 - scores[1:])
    phrases = np.cumsum(np.append(False, pieces[1:, 0] > pieces[:-1, 1]) | (scores > POSSIBLE))

    known = _KnownVoices()
    for start, stop in pairwise(np.linspace(0, len(pieces), len(pieces) // _CHUNK + 2).astype(int)):
        wide = slice(max(start - _MARGIN, 0), stop + _MARGIN)
        inside = (votes.first >= wide.start) & (votes.second < wide.stop)
        local = Votes(votes.first[inside] - wide.start, votes.second[inside] - wide.start, votes.same[inside])
        voices = _find_voices(phrases[wide], embeddings[wide], weights[wide], costs[wide], local)
        labels[start:stop] = known.name(voices)[start - wide.start : stop - wide.start]
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[labels]


def _scores_before(pieces: Spans, change: Floats) -> Floats:
    """Return the change score at the start of each piece."""
    reach = np.minimum(np.diff(pieces).ravel() // 3, SNAP)
    firsts, lasts = pieces[:-1, 1] - reach[:-1], pieces[1:, 0] + reach[1:]
    return np.array([0, *(change[a : b + 1].max() for a, b in zip(firsts, lasts, strict=True))], np.float32)


def _noise(embeddings: Floats, weights: Floats, scores: Floats) -> float:
    """Return how much one voice's embeddings scatter here, from neighbours that seem one voice."""
    variances = (np.diff(embeddings, axis=0) ** 2).sum(axis=1) / (1 / weights[1:] + 1 / weights[:-1])
    measured = np.median(np.append(variances[scores[1:] < POSSIBLE], [USUAL_NOISE] * 3))
    return max(float(measured), USUAL_NOISE / 2)  # A synthetic or looped voice hardly scatters at all.


def _find_voices(
    labels: Indices, embeddings: Floats, weights: Floats, costs: np.ndarray, votes: Votes
) -> Groups:
    for cost, limit in ROUNDS:
        groups = groups_of(
            merge(groups_of(labels, embeddings, weights), votes, cost, limit), embeddings, weights
        )
        labels = _likeliest(_fit(groups, embeddings, weights), costs)
    return groups_of(labels, embeddings, weights)


def _fit(groups: Groups, embeddings: Floats, weights: Floats) -> np.ndarray:
    """Return how well each piece fits each voice. Its own group is judged without it."""
    distance = (
        (embeddings**2).sum(axis=1)[:, None] + (groups.means**2).sum(axis=1) - 2 * embeddings @ groups.means.T
    )
    others = np.tile(groups.weights, (len(embeddings), 1))
    own = np.arange(len(embeddings)), groups.labels
    others[own] -= weights
    left_out = distance[own] * (1 + weights / others[own].clip(0.1)) ** 2
    distance[own] = np.where(others[own] > 0.1, left_out, 1.5 / weights + 3)
    fit = TRUST * weights[:, None] * (SMALL_GROUP_GRACE / others.clip(0.5) - distance)
    return np.asarray(fit[:, groups.weights >= min(LEAST_VOICE, float(groups.weights.max()))])


def _likeliest(fit: np.ndarray, costs: np.ndarray) -> Indices:
    """Viterbi: return the labels that fit best, less a cost (or reward) for each switch."""
    totals, switch = np.zeros(fit.shape[1]), 1 - np.eye(fit.shape[1])
    came_from = np.zeros(fit.shape, np.intp)
    for index, cost in enumerate(costs):
        arriving = totals - cost * switch
        came_from[index] = arriving.argmax(axis=1)
        totals = arriving.max(axis=1) + fit[index]
    labels = [int(totals.argmax())]
    for origins in came_from[:0:-1]:
        labels.append(origins[labels[-1]])
    return np.array(labels[::-1], np.intp)


class _KnownVoices:
    """Gives the voices of each chunk the names that they had in earlier ones."""

    def __init__(self) -> None:
        self._sums, self._weights = np.zeros((0, 256)), np.zeros(0)

    def name(self, groups: Groups) -> Indices:
        means, weights = self._sums / self._weights[:, None], self._weights
        names = []
        for mean, weight in zip(groups.means, groups.weights, strict=True):
            apart = apartness(Pairs(((means - mean) ** 2).sum(axis=1), weight, weights))
            if apart.min(initial=np.inf) > SAME_VOICE:
                names.append(len(self._weights))
                self._sums, self._weights = np.vstack([self._sums, mean * 0]), np.append(self._weights, 0)
            else:
                names.append(int(apart.argmin()))
        np.add.at(self._sums, names, groups.means * groups.weights[:, None])
        np.add.at(self._weights, names, groups.weights)
        return np.array(names)[groups.labels]
