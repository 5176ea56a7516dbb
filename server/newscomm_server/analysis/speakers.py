"""Who speaks when: cut the speech into pieces, group them by voice, then choose the likeliest sequence."""

from itertools import pairwise

import numpy as np
from scipy import signal

from newscomm_server.analysis.frames import FRAMES_PER_S, Indices, Spans, unit
from newscomm_server.audio.tape import Floats

POSSIBLE, SURE = 0.1, 0.85  # Of the segmenter's change score.
SNAP = 35  # A change this many frames from a pause belongs to the pause.
LONGEST_PIECE = 500  # Frames.
PASSAGE_S = 4.0  # Pieces join a passage until it is this long, or the voice may have changed.
LEAST_PASSAGE_S = 0.8  # A shorter one cannot found a voice.
SAME_VOICE = 0.71  # Cosine of the prints of two passages.
APART = 0.05  # How much more alike they must be if the segmenter is sure that they differ.
SWITCH_COST, SWITCH_REWARD = 0.15, 0.05  # In seconds times cosine.
_CHUNK = 400  # Passages grouped at once, so that time and memory grow with length and not its square.


def cut_pieces(phrases: Spans, change: Floats) -> Spans:
    """Cut phrases wherever the voice may change, so that each piece has one speaker."""
    peaks = signal.find_peaks(change, height=POSSIBLE, prominence=POSSIBLE / 2, distance=50)[0]
    pieces: list[tuple[int, int]] = []
    for start, stop in phrases:
        inside = peaks[np.searchsorted(peaks, start + SNAP) : np.searchsorted(peaks, stop - SNAP)]
        for first, last in pairwise([start, *inside, stop]):
            pieces += pairwise(np.linspace(first, last, (last - first) // LONGEST_PIECE + 2).astype(int))
    return np.array(pieces, np.intp).reshape(-1, 2)


def label_pieces(pieces: Spans, prints: Floats, change: Floats) -> Indices:
    """Return each piece's speaker, numbered from 0 in order of appearance."""
    if len(pieces) < 2:
        return np.zeros(len(pieces), np.intp)
    lengths_s = (np.diff(pieces).ravel() / FRAMES_PER_S).astype(np.float32)
    scores = _scores_before(pieces, change)
    weighted = prints * lengths_s[:, None]
    voices = _find_voices(weighted, lengths_s, scores)
    costs = np.interp(scores, [0, POSSIBLE, SURE, 1], [SWITCH_COST, SWITCH_COST / 2, 0, -SWITCH_REWARD])
    labels = _likeliest(prints * np.minimum(lengths_s, 3)[:, None], voices, costs.astype(np.float32))
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[labels]


def _scores_before(pieces: Spans, change: Floats) -> Floats:
    """Return the change score at the start of each piece."""
    reach = np.minimum(np.diff(pieces).ravel() // 3, SNAP)
    firsts, lasts = pieces[:-1, 1] - reach[:-1], pieces[1:, 0] + reach[1:]
    return np.array([0, *(change[a : b + 1].max() for a, b in zip(firsts, lasts, strict=True))], np.float32)


def _find_voices(weighted: Floats, lengths_s: Floats, scores: Floats) -> Floats:
    """Return a print for each voice. Single pieces are too short to tell by, so passages are grouped."""
    starts, length_s = [0], 0.0
    for index, score in enumerate(scores):
        if index and (score > POSSIBLE or length_s > PASSAGE_S):
            starts.append(index)
            length_s = 0
        length_s += lengths_s[index]
    weights = np.add.reduceat(lengths_s, starts)
    kept = np.flatnonzero(weights >= min(LEAST_PASSAGE_S, weights.max()))
    prints, weights = unit(np.add.reduceat(weighted, starts))[kept], weights[kept]
    differs = np.append(False, (np.diff(kept) == 1) & (scores[starts][kept[1:]] > SURE))
    chunks = [slice(first, first + _CHUNK) for first in range(0, len(kept), _CHUNK)]
    found = [_merge(prints[chunk], weights[chunk], differs[chunk]) for chunk in chunks]
    means, weights = (np.concatenate(part) for part in zip(*found, strict=True))
    if len(chunks) > 1:
        means, _ = _merge(means, weights, np.zeros(len(means), bool))
    return unit(means)


def _merge(means: Floats, weights: Floats, differs: np.ndarray) -> tuple[Floats, Floats]:
    """Group by weighted average linkage, and return each group's mean and weight.

    `differs` marks each item that the segmenter is sure is not the voice of the one before. Groups
    that meet at such places must be more alike to merge, in proportion to how often they do.
    """
    means, weights = means.copy(), weights.copy()
    alike = np.einsum("ad,bd->ab", means, means)
    np.fill_diagonal(alike, -np.inf)
    clashes = np.diag(differs[1:].astype(np.float32), 1)
    clashes += clashes.T
    sizes = np.ones(len(means), np.float32)
    merit = alike - APART * clashes
    while True:
        a, b = divmod(int(merit.argmax()), len(merit))
        if merit[a, b] < SAME_VOICE:
            return means[weights > 0], weights[weights > 0]
        share = weights[a] / (weights[a] + weights[b])
        means[a] = share * means[a] + (1 - share) * means[b]
        alike[a] = alike[:, a] = share * alike[a] + (1 - share) * alike[b]
        clashes[a] = clashes[:, a] = clashes[a] + clashes[b]
        weights[a], weights[b], sizes[a] = weights[a] + weights[b], 0, sizes[a] + sizes[b]
        alike[b] = alike[:, b] = merit[b] = merit[:, b] = -np.inf
        merit[a] = merit[:, a] = alike[a] - APART * (clashes[a] / np.minimum(sizes, sizes[a])).clip(0, 1)


def _likeliest(evidence: Floats, voices: Floats, costs: Floats) -> Indices:
    """Viterbi: return the labels that best fit the voices, less a cost (or reward) for each switch."""
    if len(voices) == 1:
        return np.zeros(len(evidence), np.intp)
    totals = np.zeros(len(voices))
    switched = np.zeros((len(evidence), len(voices)), bool)
    leaders = np.zeros((len(evidence), 2), np.intp)
    for index, cost in enumerate(costs):
        second, best = leaders[index] = np.argpartition(totals, -2)[-2:]
        arriving = np.full_like(totals, totals[best] - cost)
        arriving[best] = totals[second] - cost
        switched[index] = arriving > totals
        totals = np.maximum(arriving, totals) + np.einsum("vd,d->v", voices, evidence[index])
    labels, label = np.zeros(len(evidence), np.intp), int(totals.argmax())
    for index in reversed(range(len(evidence))):
        labels[index] = label
        if switched[index, label]:
            second, best = leaders[index]
            label = second if label == best else best
    return labels
