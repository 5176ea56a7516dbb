"""Where the phrases are. Whatever lies between two of them is a pause."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage, signal

from newscomm_server import models
from newscomm_server.analysis import networks
from newscomm_server.audio.frames import HOP, Spans, runs
from newscomm_server.audio.tape import Floats, Tape

SHORTEST_PAUSE = 15  # Frames. Shorter gaps are stop consonants.
_SHORTEST_PHRASE = 12
_BLIP, _LONE = 25, 300  # A phrase this short, and this far from any other, is a stray sound.
_QUIET_DB = 30  # This far under the nearby speech, a frame is silent whatever the networks say.
_HINT = 0.1  # Without even this from Silero, what the segmenter hears is music.
_LATEST = 20  # Silero notices a soft first sound up to this many frames late.

_BLOCK, _WARM_UP = 1000 * HOP, 10 * HOP
_SILERO_HOP, _SILERO_CONTEXT = 512, 64
_SILERO_BLOCK, _SILERO_WARM_UP = 1000, 30  # In its own frames.
_HANN = signal.get_window("hann", 256).astype(np.float32)


def voice_band_db(tape: Tape) -> Floats:
    """Return each frame's level without rumble, which can be louder than the voice and fill every pause."""
    sections = signal.butter(2, 200, "highpass", fs=tape.rate, output="sos").astype(np.float32)
    powers = []
    for first in range(0, tape.length, _BLOCK):
        samples = tape.read(first - _WARM_UP, min(first + _BLOCK, tape.length // HOP * HOP))
        samples[::2] += 1e-9  # Keeps the filter out of slow denormal numbers in digital silence.
        powers.append((signal.sosfilt(sections, samples)[_WARM_UP:].reshape(-1, HOP) ** 2).mean(axis=1))
    return np.asarray(10 * np.log10(np.concatenate([[], *powers]) + 1e-10), np.float32)


def speech_chance(tape: Tape, spread: networks.Spread) -> Floats:
    """Return Silero's belief that each frame is speech."""

    def listen(first: int) -> Floats:
        start = (first - _SILERO_WARM_UP) * _SILERO_HOP - _SILERO_CONTEXT
        samples = tape.read(start, min((first + _SILERO_BLOCK) * _SILERO_HOP, tape.length + _SILERO_HOP))
        return silero(sliding_window_view(samples, _SILERO_CONTEXT + _SILERO_HOP)[::_SILERO_HOP])[
            _SILERO_WARM_UP:
        ]

    chance = np.concatenate(list(spread(listen, range(0, tape.length // _SILERO_HOP + 1, _SILERO_BLOCK))))
    return np.asarray(chance[np.arange(tape.length // HOP) * HOP // _SILERO_HOP], np.float32)


def silero(frames: Floats) -> Floats:
    """Run Silero on frames of 576 samples. Its first layer is a Fourier transform, which is done here."""
    steps = sliding_window_view(np.pad(frames, ((0, 0), (0, 64)), "reflect"), len(_HANN), axis=1)[:, ::128]
    spectra = np.abs(fft.rfft(steps * _HANN)).reshape(len(frames), -1)
    return networks.run(models.speech_detector, spectra=spectra).ravel()


def find_phrases(speech: Floats, talk: Floats, loudness_db: Floats) -> Spans:
    """Return stretches of speech, from Silero's and the segmenter's beliefs and each frame's loudness."""
    smooth_db = ndimage.uniform_filter1d(loudness_db, 3)
    audible = smooth_db > ndimage.maximum_filter1d(smooth_db, 200) - _QUIET_DB
    # Silero is sharp about pauses but misses distant voices; the segmenter is the other way round.
    missed = (talk > 0.5) & (ndimage.maximum_filter1d(speech, 80) < 0.35)
    voiced = ((speech > 0.35) | missed) & audible
    for start, stop in runs(~voiced):
        if stop - start < SHORTEST_PAUSE and start > 0 and stop < len(voiced):
            voiced[start:stop] = True
    phrases: list[list[int]] = []
    for start, stop in runs(voiced):
        if (
            stop - start < _SHORTEST_PHRASE
            or talk[start:stop].max() < 0.5
            or speech[start:stop].max() < _HINT
        ):
            continue
        previous_stop = phrases[-1][1] if phrases else 0
        start = _onset(smooth_db, previous_stop, start)
        if phrases and start - previous_stop < SHORTEST_PAUSE:
            phrases[-1][1] = stop
        else:
            phrases.append([start, stop])
    return _without_blips(np.array(phrases, np.intp).reshape(-1, 2), speech)


def _without_blips(phrases: Spans, speech: Floats) -> Spans:
    """Drop a lone instant of seeming speech in music or silence, which would look like a story's start."""
    around = np.diff(phrases.ravel(), prepend=-np.inf, append=np.inf)[::2]
    lone = np.minimum(around[:-1], around[1:]) > _LONE
    return np.compress(
        ~lone | np.array([speech[a:b].sum() > _BLIP for a, b in phrases], bool), phrases, axis=0
    )


def _onset(loudness_db: Floats, earliest: int, start: int) -> int:
    """Move a phrase's start back to where the sound rises out of the pause."""
    first = max(earliest, start - _LATEST)
    lead_in = loudness_db[first : start + 1]
    quiet_db = max(lead_in.min() + 6, loudness_db[start : start + 50].max() - _QUIET_DB - 5)
    return first + int(np.flatnonzero(lead_in <= quiet_db)[-1])
