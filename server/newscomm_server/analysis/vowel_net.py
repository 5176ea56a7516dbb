"""The 1996 method (Schmandt and Roy): pauses from energy, and a small net trained on each speaker's vowels.

It is kept as published, faults included, because it is the baseline for the fast method.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

import librosa
import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from newscomm_server.analysis.networks import Spread
from newscomm_server.audio.frames import Indices, Spans, gaps, runs
from newscomm_server.audio.tape import Floats, Tape
from newscomm_shared.structure import Span, Turn

Flags = NDArray[np.bool_]

# From the paper.
_RATE, _FRAME_S, _HOP_S, _BANDS = 8000, 0.064, 0.032, 19
_SILENT_SHARE = 0.2
_SENTENCE_PAUSE_S = 0.2
_FIRST_S = _SHORTEST_TURN_S = 5.0
_NEGATIVE_SHARE = 0.25

# Left open by the paper.
_HIDDEN, _STEPS, _BATCH, _LEARNING_RATE = 24, 150, 256, 0.02
_MOST_ROUNDS, _MOST_SPEAKERS = 20, 500  # These keep the work in proportion to the length.

_FRAME, _HOP = round(_FRAME_S * _RATE), round(_HOP_S * _RATE)
_BLOCK = 1000  # Frames. Even, so that every second window is a frame of the pause finder.


def find_pauses_and_turns(
    tape: Tape, loudness_db: Floats, step: Callable[[float], Spread]
) -> tuple[Sequence[Span], Sequence[Turn]]:
    """`step(share)` gives the means to run a step that is that share of the whole work."""
    count = int(tape.duration_s / _FRAME_S) * 2
    if not count:
        return (), ()
    with threadpool_limits(1):  # Only `step` may spread work over cores.
        blocks = [range(count)[first : first + _BLOCK] for first in range(0, count, _BLOCK)]
        features = np.concatenate(list(step(0.1)(partial(_features, tape), blocks)))
        energy, bands = features[:, 0], features[:, 1:]
        speech = speech_flags(energy[::2]).repeat(2)
        phrases = runs(speech)
        vowels = np.flatnonzero(speech & librosa.util.localmax(energy))
        sentences = _sentences(phrases)
        speakers = _index_speakers(bands[vowels], vowels, sentences, step(0.9))
    pauses = [Span(_seconds(start), _seconds(stop)) for start, stop in gaps(phrases)]
    return pauses, list(_turns(sentences, speakers))


def speech_flags(energy: Floats) -> Flags:
    """Call the weakest fifth of the frames silence, then flip each run that is one frame long."""
    speech = energy > np.quantile(energy, _SILENT_SHARE)
    for value in (False, True):  # One kind at a time, or a flicker would only be turned over.
        spans = runs(speech == value)
        speech[spans[spans[:, 1] - spans[:, 0] == 1, 0]] = not value
    return np.asarray(speech)


def _features(tape: Tape, frames: range) -> Floats:
    """Return a row a window: its energy, then its mel bands in decibels."""
    scale = tape.rate // _RATE
    # A hop to spare at each end, where the resampler rings.
    samples = tape.read((frames.start - 1) * _HOP * scale, ((frames.stop * _HOP) + _FRAME) * scale)
    samples = librosa.resample(samples, orig_sr=tape.rate, target_sr=_RATE)[_HOP:-_HOP]
    energy = librosa.feature.rms(y=samples, frame_length=_FRAME, hop_length=_HOP, center=False) ** 2
    bands = librosa.feature.melspectrogram(
        y=samples, sr=_RATE, n_fft=_FRAME, hop_length=_HOP, window="hamming", center=False, n_mels=_BANDS
    )
    return np.vstack([energy, librosa.power_to_db(bands, top_db=None)]).T


def _sentences(phrases: Spans) -> Spans:
    between = gaps(phrases)
    long = between[(between[:, 1] - between[:, 0]) * _HOP_S >= _SENTENCE_PAUSE_S]
    return np.concatenate([phrases[:1, 0], long.ravel(), phrases[-1:, 1]]).reshape(-1, 2)


def _index_speakers(bands: Floats, vowels: Indices, sentences: Spans, spread: Spread) -> Indices:
    """Return each sentence's speaker. One speaker at a time is found and removed."""
    speakers = np.full(len(sentences), _MOST_SPEAKERS - 1)  # The last takes whatever is left.
    if not len(vowels):
        return np.zeros(len(sentences), np.intp)
    bands = (bands - bands.mean(axis=0)) / (bands.std(axis=0) + 1e-6)
    owners = np.searchsorted(sentences[:, 0], vowels, side="right") - 1
    # With its pause, so that these add up to the time that passes.
    lengths = np.diff(sentences[:, 0], append=sentences[-1, 1])
    into_sentence = vowels - sentences[owners, 0]
    left = np.ones(len(sentences), bool)
    random = np.random.default_rng(1996)

    def remove(speaker: int) -> None:
        if not left.any():
            return
        kept = left[owners]
        owners_left = (np.cumsum(left) - 1)[owners[kept]]
        starts = np.cumsum(lengths[left]) - lengths[left]
        at_first = (starts[owners_left] + into_sentence[kept]) * _HOP_S < _FIRST_S
        found = _find_speaker(bands[kept], owners_left, at_first, lengths[left] * _HOP_S, random)
        taken = np.flatnonzero(left)[found]
        speakers[taken], left[taken] = speaker, False

    # Each speaker needs the one before, so the pool only counts them off, for progress and interruption.
    for speaker in spread(int, range(_MOST_SPEAKERS - 1)):
        remove(speaker)
    return speakers


def _find_speaker(
    bands: Floats,
    owners: Indices,
    at_first: Flags,
    lengths_s: NDArray[np.float64],
    random: np.random.Generator,
) -> Flags:
    """Return which sentences are the first speaker's. `owners` gives each vowel's sentence."""

    def majority(tags: Flags) -> Flags:
        return np.bincount(owners, 2 * tags - 1, len(lengths_s)) > 0

    found = majority(at_first)
    found[0] = True  # Something must go, or the search would never end.
    positive = at_first | found[owners]
    net = _Net(random)
    for _ in range(_MOST_ROUNDS):
        rest = np.flatnonzero(~positive)
        if not (len(rest) and positive.any()):
            break
        negative = random.choice(rest, int(np.ceil(len(rest) * _NEGATIVE_SHARE)), replace=False)
        net.train(bands[positive], bands[negative])
        found |= invert_short_runs(majority(net.tag(bands)), lengths_s)
        if not (found[owners] & ~positive).any():
            break
        positive |= found[owners]
    return found


def invert_short_runs(tags: Flags, lengths_s: NDArray[np.float64]) -> Flags:
    """Turn over each run of sentences that is shorter than the shortest turn."""
    tags, times_s = tags.copy(), np.concatenate([[0], np.cumsum(lengths_s)])
    for value in (True, False):  # Stray positives first: a wrong one would be trained on.
        for first, stop in runs(tags == value):
            if times_s[stop] - times_s[first] < _SHORTEST_TURN_S:
                tags[first:stop] = not value
    return tags


class _Net:
    """One hidden layer, trained by back-propagation to tell one speaker's vowels from the rest."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._net = MLPClassifier(
            (_HIDDEN,),
            "logistic",
            alpha=0,
            batch_size=_BATCH,
            learning_rate_init=_LEARNING_RATE,
            shuffle=False,
            random_state=random.integers(2**32),
        )

    def train(self, positive: Floats, negative: Floats) -> None:
        # Half of each batch is of each kind, or 5 s of positives would be lost in a long recording.
        pairs = _STEPS * _BATCH // 2
        bands = np.stack([self._random.choice(kind, pairs) for kind in (positive, negative)], axis=1)
        self._net.partial_fit(bands.reshape(-1, _BANDS), np.tile([True, False], pairs), classes=[False, True])

    def tag(self, bands: Floats) -> Flags:
        return np.asarray(self._net.predict(bands))


def _turns(sentences: Spans, speakers: Indices) -> Iterator[Turn]:
    for speaker, group in groupby(range(len(sentences)), key=speakers.__getitem__):
        own = sentences[list(group)]
        yield Turn(_seconds(own[0, 0]), _seconds(own[-1, 1]), f"S{speaker + 1}")


def _seconds(frame: int) -> float:
    return round(int(frame) * _HOP_S, 3)
