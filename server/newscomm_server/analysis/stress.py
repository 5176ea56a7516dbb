"""Finds the passages that a speaker stressed: those richest in the top of their own pitch range.

After B. Arons, "Pitch-based emphasis detection for segmenting speech recordings", ICSLP 1994.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from newscomm_server.analysis.pitch import FRAME_S
from newscomm_server.audio.tape import Floats
from newscomm_shared.jumps import FINE
from newscomm_shared.structure import Span, Structure, Turn, holding_the_floor

SHARE = 0.1
_SHORTEST_S, _LONGEST_S, _LONGEST_IF_NEEDED_S = 5.0, 15.0, 20.0
_APART_S, _FAR_S = 10.0, 150.0  # The least room around a passage, and the most that counts.
_TRAIL_S, _INTERLUDE_S, _WORD_S = 0.15, 3.0, 0.7

_USUAL, _TOP = 80, 99  # Percentiles of a voice's pitch. From one to the other a frame counts more and more.
_LEAST_VOICED_S = 8.0  # Less than this does not show a voice's range.
_LEAP, _BEYOND = 4.0, 16.0  # Semitones: from one frame to the next, and above a voice's median.
_MINOR, _BREATH_S = 0.05, 1.5  # A voice's share of the talk, and the longest pause within a remark.
_MOSTLY_TALK = 0.8
_NOTE, _STEADY, _SONG, _SONG_S = 7, 0.6, 0.4, 6.0  # Frames within semitones; their share over seconds.


class _Sentence(NamedTuple):
    start_s: float
    end_s: float
    sureness: float  # That it starts where it seems to.


def stressed_passages(
    structure: Structure, semitones: Floats, stretches: Sequence[Span], starts_s: Sequence[float] = ()
) -> tuple[Span, ...]:
    """Return about a tenth of the talk in each stretch, in whole sentences, spread evenly.

    `semitones` is from `pitch.track`. `starts_s` are where the words show that sentences begin, if known.
    """
    stress, runs = _stress(structure, semitones), list(_runs(list(_sentences(structure, starts_s))))
    chosen: list[Span] = []
    for stretch in stretches:
        merits = {}
        first, stop = (bisect_left(runs, time_s, key=lambda run: run[0].start_s) for time_s in stretch)
        for run, sureness in runs[first:stop]:
            heard = stress[_frames(*run)]
            if len(heard) and np.isfinite(heard).mean() > _MOSTLY_TALK:
                # By its sum a long run would always win, and by its mean a short one.
                merits[run] = sureness * float(np.nansum(heard)) / len(heard) ** 0.5
        chosen += _spread(merits, stretch, SHARE * FRAME_S * np.isfinite(stress[_frames(*stretch)]).sum())
    return tuple(sorted(chosen))


def _stress(structure: Structure, semitones: Floats) -> Floats:
    """Return how far each frame reaches into the top of its speaker's range, or NaN outside the talk."""
    pitch = np.where(_is_tracked(semitones), semitones, np.nan)
    for pause in structure.pauses:
        pitch[_frames(*pause)] = np.nan  # Any pitch here is music's.
    floor, turns = holding_the_floor(structure.turns), defaultdict(list)
    for turn in set(structure.turns) - set(floor):
        pitch[_frames(turn.start_s, turn.end_s)] = np.nan  # Another voice breaks in.
    for start_s, end_s, speaker in _with_raised_voices(floor):
        turns[speaker].append(np.arange(*_frames(start_s, end_s).indices(len(pitch))))
    is_note = _is_held(pitch)
    is_speech = _nearby(is_note) <= _SONG * _nearby(np.isfinite(pitch)) + 0.01
    pitch[is_note] = np.nan
    stress = np.full_like(pitch, np.nan)
    for frames in map(np.concatenate, turns.values()):
        frames = frames[is_speech[frames]]
        own = pitch[frames]
        if np.isfinite(own).sum() * FRAME_S >= _LEAST_VOICED_S:
            own[own > np.nanmedian(own) + _BEYOND] = np.nan
            stress[frames] = np.nan_to_num(np.interp(own, np.nanpercentile(own, [_USUAL, _TOP]), [0, 1]))
    return stress


def _with_raised_voices(turns: Sequence[Turn]) -> Iterator[Turn]:
    """A voice that is raised is often taken for a new one, which has only a few words amid the other's."""
    talk_s: dict[str, float] = defaultdict(float)
    for start_s, end_s, speaker in turns:
        talk_s[speaker] += end_s - start_s
    least_s = _MINOR * sum(talk_s.values())
    for index, turn in enumerate(turns):
        if talk_s[turn.speaker] < least_s and turn.end_s - turn.start_s < _SHORTEST_S:
            beside = (
                (max(one.start_s - turn.end_s, turn.start_s - one.end_s), one.speaker)
                for one in turns[max(index - 1, 0) : index + 2]
                if talk_s[one.speaker] >= least_s
            )
            turn = turn._replace(speaker=min([(_BREATH_S, turn.speaker), *beside])[1])
        yield turn


def _is_tracked(semitones: Floats) -> np.ndarray:
    """A voice glides. A frame or two that leap away from the rest are octave errors, or creak."""
    glides = np.abs(np.diff(semitones, prepend=np.nan)) < _LEAP
    runs = np.cumsum(~glides)
    return np.asarray(np.bincount(runs)[runs] >= 3)


def _is_held(pitch: Floats) -> np.ndarray:
    """Singers and instruments hold their notes, as speakers seldom do."""
    windows = sliding_window_view(np.pad(pitch, _NOTE // 2, constant_values=np.nan), _NOTE)
    return np.asarray(ndimage.maximum_filter1d(np.ptp(windows, axis=1) < _STEADY, _NOTE))


def _nearby(flags: np.ndarray) -> Floats:
    return np.asarray(ndimage.uniform_filter1d(flags, round(_SONG_S / FRAME_S), output=np.float32))


def _frames(start_s: float, end_s: float) -> slice:
    return slice(round(start_s / FRAME_S), round(end_s / FRAME_S))


def _sentences(structure: Structure, starts_s: Sequence[float]) -> Iterator[_Sentence]:
    """Yield each from the place where a jump lands on it to just after its last sound."""
    pauses, points = structure.pauses, [one for one in structure.points if one.salience >= FINE.threshold]
    last_s = min(max((turn.end_s for turn in structure.turns), default=0) + _TRAIL_S, structure.duration_s)

    def pause_at(time_s: float) -> Span:
        index = bisect_right(pauses, time_s, key=lambda pause: pause.start_s)
        return pauses[index - 1] if index and time_s <= pauses[index - 1].end_s else Span(time_s, time_s)

    def sureness(time_s: float) -> float:
        start_s, end_s = pause_at(time_s)
        if not starts_s:
            return float(np.interp(end_s - start_s, [0, long_s], [0, 1]))
        return float(bisect_left(starts_s, start_s - _WORD_S / 2) < bisect_right(starts_s, end_s + _WORD_S))

    long_s = np.percentile([end_s - start_s for start_s, end_s in pauses] or [0], 70)
    times_s = [one.time_s for one in points if one.time_s < last_s and sureness(one.time_s)]
    for start_s, next_s in pairwise([*times_s, last_s]):
        end_s = min(pause_at(next_s).start_s + _TRAIL_S, next_s)
        yield _Sentence(start_s, round(end_s, 3), sureness(start_s))


def _runs(sentences: Sequence[_Sentence]) -> Iterator[tuple[Span, float]]:
    """Yield each run of sentences that has a good length, and how sure its two ends are."""
    for first, (start_s, _, sureness) in enumerate(sentences):
        longest_s = _LONGEST_IF_NEEDED_S
        for last in range(first, len(sentences)):
            end_s, following = sentences[last].end_s, sentences[last + 1 : last + 2]
            if end_s - start_s > longest_s:
                break
            if end_s - start_s >= _SHORTEST_S:
                longest_s = _LONGEST_S
                yield Span(start_s, end_s), sureness * (following[0].sureness if following else 1)
            if following and following[0].start_s - end_s > _INTERLUDE_S:
                break


def _spread(merits: Mapping[Span, float], stretch: Span, budget_s: float) -> Iterator[Span]:
    """Take the best again and again. A run counts for more, the further it is from any other or an end."""
    runs, merit = list(merits), np.array(list(merits.values())) ** 2
    starts_s, ends_s = np.reshape(runs, (-1, 2)).T
    room_s = np.minimum(starts_s - stretch.start_s, stretch.end_s - ends_s).clip(max=_FAR_S)
    while budget_s > _SHORTEST_S and (worth := merit * room_s * (room_s >= _APART_S)).any():
        yield (best := runs[worth.argmax()])
        budget_s -= best.end_s - best.start_s
        room_s = np.minimum(room_s, np.maximum(starts_s - best.end_s, best.start_s - ends_s))
