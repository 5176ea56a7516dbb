"""Where phrases begin, what comes before each, and exactly where to land on one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from newscomm_server.audio.frames import FRAMES_PER_S, seconds
from newscomm_server.audio.tape import Floats
from newscomm_shared.structure import Span, Turn

LEAD_S = 0.1  # A landing comes this long before the first syllable, or half the pause if that is less.
EARLIEST_S = 0.4  # No landing is further ahead of its phrase.
VERY_START_S = 3.0  # Anything earlier is the start of the recording.
_MUSIC_DB = 9  # A sting comes this close to the level of speech. A bed under speech does not.


class Onset(NamedTuple):
    """The first sound of a phrase, the length of the pause before it, and how much of that is loud."""

    time_s: float
    pause_s: float
    music_s: float = 0

    @property
    def silence_s(self) -> float:
        return self.pause_s - self.music_s

    @property
    def follows_music(self) -> bool:
        """A shorter sound is a cough, a missed word, or the bed between two sentences."""
        return self.pause_s >= 1.45 and self.music_s >= 0.9


def find_onsets(pauses: Sequence[Span], turns: Sequence[Turn], loudness_db: Floats) -> list[Onset]:
    """Return the end of every pause and the start of every turn, in order. The turns do not overlap."""
    if not turns:
        return []
    power = 10 ** (loudness_db / 10)
    speech = np.concatenate([power[_frames(turn.start_s, turn.end_s)] for turn in turns]).mean()
    lead_in = [Span(0, turns[0].start_s)] if turns[0].start_s > VERY_START_S else []
    onsets = {turn.start_s: Onset(turn.start_s, 0) for turn in turns[1:]}
    for start_s, end_s in (*lead_in, *pauses):
        # Smoothing bridges the gaps between notes.
        loud = ndimage.uniform_filter1d(power[_frames(start_s, end_s)], 15) > speech / 10 ** (_MUSIC_DB / 10)
        onsets[end_s] = Onset(end_s, end_s - start_s, seconds(loud.sum()))
    return sorted(onsets.values())


def landing_s(onset: Onset, loudness_db: Floats) -> float:
    if not onset.pause_s:  # One voice or sentence ran into the next.
        return quietest_s(loudness_db, onset.time_s - 0.3, onset.time_s + 0.1)
    usual_s = onset.time_s - min(LEAD_S, onset.pause_s / 2)
    # If the sound has begun by then, the first syllable was heard late.
    quiet_s = quietest_s(loudness_db, onset.time_s - min(onset.pause_s, EARLIEST_S), usual_s + 0.01)
    usual_db, quiet_db = (loudness_db[_frames(s - 0.02, s + 0.02)].mean() for s in (usual_s, quiet_s))
    voice_db = loudness_db[_frames(onset.time_s, onset.time_s + 0.5)].max()
    return quiet_s if usual_db > max(quiet_db + 4, voice_db - 22) else usual_s


def quietest_s(loudness_db: Floats, start_s: float, end_s: float) -> float:
    """Where speech has no pause, its deepest dip is the likeliest gap between words."""
    frames = _frames(start_s, end_s)
    return seconds(frames.start + int(np.argmin(ndimage.uniform_filter1d(loudness_db[frames], 7))))


def _frames(start_s: float, end_s: float) -> slice:
    return slice(max(round(start_s * FRAMES_PER_S), 0), round(end_s * FRAMES_PER_S))
