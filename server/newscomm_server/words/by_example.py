"""Find a word or a sound from examples of it: a sliding window, and a k-nearest-neighbour vote.

The window moves 10 ms at a time and stretches to fit, from half to twice an example's length. Where it fits
best, its nearest neighbours among the examples and the file's other sounds vote, weighted by distance.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from newscomm_server.audio.decode import AudioError
from newscomm_server.audio.frames import HOP, RATE, Indices, seconds, unit
from newscomm_server.audio.tape import Floats, Tape
from newscomm_server.words.transcript import Occurrence

LONGEST_EXAMPLE_S = 10
_SHORTEST = 8  # Frames, as are the next two.
_BLOCK, _NEARBY = 6000, 61
_SPAN = 400  # Samples in a frame's spectrum.
_NEIGHBOURS, _SHARPNESS = 3, 4
# Distances below are shares of a yardstick; see `_yardstick`.
_SURE, _EVEN, _OTHER = 0.7, 0.9, 1.1


class _Fit(NamedTuple):
    distance: float
    start: int
    stop: int


def example(tape: Tape) -> Floats:
    """Return the frames of a clip, without the quiet at its ends."""
    if tape.duration_s > LONGEST_EXAMPLE_S:
        raise AudioError(f"an example may last {LONGEST_EXAMPLE_S} s at most; cut out just the word")
    power = _bands(tape, 0, max(tape.length // HOP, 1))
    level = power.sum(axis=1)
    peak = float(level.max())
    noise = min(3 * float(np.quantile(level, 0.1)), peak / 100)
    loud = np.flatnonzero(level > max(peak / 10_000, noise, 1e-6))
    if len(loud) < _SHORTEST:
        raise AudioError("too short or too quiet to be an example")
    return _features(power)[loud[0] : loud[-1] + 1]


def scan(tape: Tape, examples: Sequence[Floats], name: str, threshold: float = 0.5) -> list[Occurrence]:
    """Return the windows for which more than `threshold` of the vote goes to the examples."""
    length, overlap = tape.length // HOP, 2 * max(map(len, examples)) + _NEARBY
    variety = _variety(examples)
    fits = []
    for first in range(0, length, _BLOCK):
        # A short last block borrows from the one before, to have enough other sounds.
        start = max(min(first, length - _BLOCK) - overlap, 0)
        power = _bands(tape, start, min(first + _BLOCK + overlap, length) + _SHORTEST)
        for fit, vote in _voted(power, examples, variety):
            if vote > threshold:
                fits.append(_Fit(fit.distance, start + fit.start, min(start + fit.stop, length)))
    return sorted(Occurrence(seconds(start), seconds(stop), name, "") for _, start, stop in _apart(fits))


def _voted(power: Floats, examples: Sequence[Floats], variety: float | None) -> Iterator[tuple[_Fit, float]]:
    frames, level = _features(power), power.sum(axis=1)
    slid = [_slide(one, frames) for one in examples]
    # A word may end a little sooner by one example than by another.
    distances = np.sort([ndimage.minimum_filter1d(one, 9) for one, _ in slid], axis=0)[:_NEIGHBOURS]
    distance = (distances[0] + distances.mean(axis=0)) / 2
    sounding = np.isfinite(distance) & (level > max(float(level.max()) / 1000, 1e-6))
    if not sounding.any():
        return
    yardstick = _yardstick(float(np.median(distance[sounding])), variety)
    closest = np.min([one for one, _ in slid], axis=0)
    starts = np.array([one for _, one in slid])[
        np.argmin([one for one, _ in slid], axis=0), range(len(frames))
    ]
    ends = np.flatnonzero((closest == ndimage.minimum_filter1d(closest, 11)) & np.isfinite(distance))
    fits = _apart(
        [
            _Fit(distance[end] / yardstick, starts[end], int(end) + 1)
            for end in ends
            if sounding[starts[end] : end + 1].any()
        ]
    )
    known = [fit for fit in fits if not _SURE <= fit.distance < _OTHER]
    for fit in (fit for fit in fits if fit.distance < _OTHER):
        # Whatever else the file holds, some other sound might lie as near as _EVEN.
        neighbours = [(fit.distance, True), (_EVEN, False)]
        if fit.distance >= _SURE and known:
            to_ends = ndimage.minimum_filter1d(_slide(frames[fit.start : fit.stop], frames)[0], 9) / yardstick
            neighbours += [(to_ends[one.stop - 1], one.distance < _SURE) for one in known]
        apart, is_like = np.array(sorted(neighbours)[:_NEIGHBOURS]).T
        yield fit, float(np.average(is_like, weights=np.maximum(apart, 1e-3) ** -_SHARPNESS))


def _yardstick(usual: float, variety: float | None) -> float:
    """Return a distance between that of a usual window from the examples and theirs from each other."""
    return float(
        np.sqrt(usual * np.clip(usual * 0.3 if variety is None else variety, usual * 0.15, usual * 0.6))
    )


def _variety(examples: Sequence[Floats]) -> float | None:
    distances = [
        _slide(one, np.pad(other, ((len(one) // 3,) * 2, (0, 0)), "edge"))[0].min()
        for one, other in permutations(examples[:10], 2)
    ]
    return float(np.median(distances)) if distances else None


def _apart(fits: Sequence[_Fit]) -> list[_Fit]:
    """Of windows that overlap by more than a quarter, keep the closest."""
    kept: list[_Fit] = []
    taken: set[int] = set()
    for fit in sorted(fits):
        frames = range(fit.start, fit.stop)
        if frames and len(taken.intersection(frames)) <= len(frames) / 4:
            kept.append(fit)
            taken.update(frames)
    return kept


def _slide(example: Floats, frames: Floats) -> tuple[Floats, Indices]:
    """For each frame, return the distance of the best window that ends with it, and that window's start."""
    # Two cells of padding stand for the frames before the first.
    costs = np.pad(1 - example @ frames.T, ((0, 0), (2, 0)), constant_values=np.inf)
    total, starts = costs[0], np.arange(-2, len(frames))
    earlier, earlier_starts = np.zeros_like(total), starts + 1
    for row in range(1, len(example)):
        best, origin = total[1:-1], starts[1:-1]
        slower, faster = (total[:-2], starts[:-2]), (earlier[1:-1] + costs[row - 1, 2:], earlier_starts[1:-1])
        for other, other_origin in (slower, faster):
            best, origin = np.minimum(best, other), np.where(other < best, other_origin, origin)
        earlier, earlier_starts = total, starts
        total, starts = costs[row].copy(), starts.copy()
        total[2:] += best
        starts[2:] = origin
    return total[2:] / len(example), starts[2:]


@cache
def _mel_filters() -> Floats:
    """The telephone's band, which every recording has."""
    edges_hz = np.geomspace(800, 4500, 28) - 700
    bins_hz = fft.rfftfreq(_SPAN, 1 / RATE)
    return np.array(
        [np.interp(bins_hz, three, [0, 1, 0]) for three in sliding_window_view(edges_hz, 3)], np.float32
    ).T


def _bands(tape: Tape, first: int, stop: int) -> Floats:
    start = first * HOP - (_SPAN - HOP) // 2
    samples = tape.read(start, start + (stop - first - 1) * HOP + _SPAN + 1)
    frames = sliding_window_view(samples[1:] - 0.97 * samples[:-1], _SPAN)[::HOP]
    return np.asarray(np.abs(fft.rfft(frames * np.hanning(_SPAN))) ** 2 @ _mel_filters(), np.float32)


def _features(power: Floats) -> Floats:
    """Return MFCCs and their slopes, as unit vectors. A floor 27 dB down hides the noise."""
    nearby = ndimage.maximum_filter1d(power.mean(axis=1), _NEARBY)[:, None] + 1e-8
    cepstra = fft.dct(np.log(power / nearby + 0.002), norm="ortho")[:, :16] * np.sqrt([0.09, *range(1, 16)])
    slopes = ndimage.correlate1d(cepstra, [-0.6, -0.3, 0, 0.3, 0.6], axis=0, mode="nearest")
    # The constant keeps featureless frames, whose direction is chance, close to each other.
    return unit(np.hstack([cepstra, slopes, np.full((len(power), 1), 25)]))
