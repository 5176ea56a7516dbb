"""How much each phrase sounds like the start of a story, judged by voices, pauses and music alone."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log, log1p
from pathlib import Path

import numpy as np
from scipy import ndimage

from newscomm_server.analysis.learned import load_nets, shifted
from newscomm_server.analysis.onsets import Onset
from newscomm_shared.structure import Turn

WEIGHTS = Path(__file__).with_name("story_sounds.npz")
_NEARBY = 61  # Phrases, whose pauses say what is usual for this speaker.
_SHIFT_S = 600  # Presenters are judged within this much either way: one file may hold several programmes.
_SLOT_S = 30
_LENGTHS_S = 240, 600  # One voice that goes on for long is seldom reading a bulletin.


def story_odds(onsets: Sequence[Onset], turns: Sequence[Turn]) -> np.ndarray:
    """Return log odds. The turns do not overlap."""
    return load_nets(WEIGHTS)["sound"].odds(evidence(onsets, turns)) if onsets and turns else np.zeros(0)


def evidence(onsets: Sequence[Onset], turns: Sequence[Turn]) -> np.ndarray:
    times_s, pauses_s, music_s = np.array(onsets, float).T
    pause, music = np.log(pauses_s + 0.15).clip(max=2), np.log1p(music_s).clip(max=2)
    usual = [ndimage.percentile_filter(pause, rank, _NEARBY) for rank in (50, 70, 85, 95)]
    rivals = [np.max([shifted(pause, by) for by in range(-n, n + 1) if by], axis=0) for n in (2, 8)]
    sound = [pause, *(pause - other for other in (*usual, *rivals))]
    sound += [music, music - ndimage.median_filter(music, 7), music > 0.6]
    sound += [np.full(len(onsets), log(np.clip(turns[-1].end_s, *_LENGTHS_S)))]

    turns = _joined(turns)
    starts_s, ends_s = np.array([turn[:2] for turn in turns]).T
    own = (np.searchsorted(starts_s, times_s + 0.01) - 1).clip(0)
    is_change = (own > 0) & (np.abs(times_s - starts_s[own]) < 0.01)
    into_s, left_s = (times_s - starts_s[own]).clip(0, 90), (ends_s[own] - times_s).clip(0, 90)
    voices = np.array(list(_voices(turns)))[own]
    return np.column_stack(
        [*sound, is_change, np.log1p(into_s), np.log1p(left_s), voices, voices * is_change[:, None]]
    )


def _joined(turns: Sequence[Turn]) -> list[Turn]:
    """Make one turn of all that a voice says before another speaks."""
    groups = [list(group) for _, group in groupby(turns, lambda turn: turn.speaker)]
    return [group[0]._replace(end_s=group[-1].end_s) for group in groups]


def _voices(turns: Sequence[Turn]) -> Iterator[list[float]]:
    """Describe each turn's voice and its neighbours."""
    presence = list(_presence(turns))
    last_heard_s: dict[str, float] = {}
    for index, (start_s, end_s, speaker) in enumerate(turns):
        before, later = max(index - 1, 0), turns[index + 1 : index + 4]
        voices_later = [turn.speaker for turn in later]
        yield [
            *presence[index],
            presence[before][1],
            presence[min(index + 1, len(turns) - 1)][1],
            speaker == turns[0].speaker,
            speaker not in last_heard_s,
            log1p(min(start_s - last_heard_s.get(speaker, start_s), 120)),
            log1p(min(turns[before].end_s - turns[before].start_s, 120)) * (index > 0),
            log1p(min(end_s - start_s, 120)),
            index > 1 and turns[index - 2].speaker == speaker,  # It returns after one clip, not a report.
            turns[before].speaker in voices_later[:1],  # The last speaker goes on: a question, or a clip.
            turns[before].speaker in voices_later[1:],
            bool(later) and later[0].speaker not in last_heard_s,
            not later,
        ]
        last_heard_s[speaker] = end_s


def _presence(turns: Sequence[Turn]) -> Iterator[tuple[float, float, float]]:
    """Yield the share of half-minutes that each turn's voice is heard in, the same against the most present
    voice, and how many voices there are."""
    heard = deque(
        dict.fromkeys(
            (slot * _SLOT_S, speaker)
            for start_s, end_s, speaker in turns
            for slot in range(int(start_s // _SLOT_S), int(end_s // _SLOT_S) + 1)
        )
    )
    nearby: deque[tuple[int, str]] = deque()
    for turn in turns:
        while heard and heard[0][0] < turn.start_s + _SHIFT_S:
            nearby.append(heard.popleft())
        while nearby[0][0] < turn.start_s - _SHIFT_S:
            nearby.popleft()
        slots = Counter(speaker for _, speaker in nearby)
        share = slots[turn.speaker] / len({time_s for time_s, _ in nearby})
        yield share, slots[turn.speaker] / max(slots.values()), log(min(len(slots), 8))
