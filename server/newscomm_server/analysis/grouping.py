"""Group pieces of speech by voice, from the bottom up.

An embedding is its voice's mean plus noise, whose variance falls with the piece's length. They come
scaled so that this variance is 1 for a piece of weight 1. Thresholds then hold on a telephone as in a studio.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from newscomm_server.analysis.segmenter import Votes
from newscomm_server.audio.frames import Indices
from newscomm_server.audio.tape import Floats

CHANCE = 1.5  # Times the noise of two means: what their distance may be by chance.
VOTE_APART, VOTE_TOGETHER = 0.6, 0.15  # The segmenter misses changes more often than it invents them.
# One voice differs from piece to piece. Two like voices that talk with each other must be told apart, but two
# that never meet are more likely one.
STRANGERS, MEETING = 0.5, 6.0
# Out of an hour of one voice, some passages stand apart by chance, though the segmenter hears no change.
OUTNUMBERED, SWAMPED, SWAMPING = 0.25, 1.0, 3.0  # Per unit of log weight ratio; extra past SWAMPING.


class Pairs(NamedTuple):
    """One group against each of the others."""

    distance: np.ndarray  # Squared, between their means.
    weight: float
    weights: np.ndarray
    votes: np.ndarray | float = 0.0  # The segmenter's votes for one voice, less those against.
    turnout: np.ndarray | float = 0.0  # All of its votes.

    @property
    def noise(self) -> np.ndarray:
        return np.asarray(1 / self.weight + 1 / self.weights)


def ward(pairs: Pairs) -> np.ndarray:
    """Joins what is alike within its noise. It leaves a voice in several groups, but seldom mixes two."""
    return np.asarray(pairs.distance / pairs.noise)


def apartness(pairs: Pairs) -> np.ndarray:
    """How far apart two voices truly are, however much of each has been heard."""
    vote = pairs.votes / (pairs.turnout + 1.2)
    imbalance = np.abs(np.log(pairs.weights / pairs.weight))
    together = VOTE_TOGETHER + OUTNUMBERED * imbalance + SWAMPED * np.maximum(imbalance - SWAMPING, 0)
    allowed = CHANCE * pairs.noise + np.where(vote > 0, together, VOTE_APART) * vote
    return np.asarray(pairs.distance - allowed - STRANGERS / (1 + (pairs.turnout / MEETING) ** 2))


class Groups(NamedTuple):
    labels: Indices
    means: Floats
    weights: Floats


def groups_of(labels: Indices, embeddings: Floats, weights: Floats) -> Groups:
    labels = np.unique(labels, return_inverse=True)[1]
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    totals = members.sum(axis=1)
    return Groups(labels, members @ embeddings / totals[:, None], totals)


def merge(groups: Groups, votes: Votes, cost: Callable[[Pairs], np.ndarray], limit: float) -> Indices:
    """Join the cheapest pair of groups until none costs less than `limit`, and return the new labels."""
    labels, means, weights = groups.labels.copy(), groups.means.copy(), groups.weights.copy()
    count = len(weights)
    tally = np.zeros((count, count, 2))
    np.add.at(tally, (labels[votes.first], labels[votes.second]), np.c_[votes.same, np.abs(votes.same)])
    tally += tally.swapaxes(0, 1)
    squares, alive = (means**2).sum(axis=1), np.ones(count, bool)

    def costs_from(a: int) -> np.ndarray:
        distance = squares[a] + squares - 2 * (means @ means[a])
        costs = cost(Pairs(distance, weights[a], weights, *tally[a].T))
        return np.where(alive & (np.arange(count) != a), costs, np.inf)

    costs = np.array([costs_from(a) for a in range(count)], np.float32)
    while True:
        a, b = divmod(int(costs.argmin()), count)
        if costs[a, b] > limit:
            return labels
        means[a] += (means[b] - means[a]) * weights[b] / (weights[a] + weights[b])
        squares[a], weights[a], alive[b] = means[a] @ means[a], weights[a] + weights[b], False
        tally[a] = tally[:, a] = tally[a] + tally[b]
        labels[labels == b] = a
        costs[b] = costs[:, b] = np.inf
        costs[a] = costs[:, a] = costs_from(a)
