"""Find where speech starts and ends, over the noise of the road."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Block: TypeAlias = NDArray[np.int16]

RATE = 16_000  # Of the microphone's samples, which are mono and 16-bit.
FRAME = RATE // 50
PATIENCE_S = 5.0  # For speech to begin.
MARGIN = RATE // 4  # Kept either side, since words begin and end softly.
RECENT_FRAMES = 125  # The noise is judged from these, so that it may change with the road.
OVER_NOISE_DB = 6.0
UNDER_PEAK_DB = 35.0
FAINTEST_DB = 12.0  # Over one step of a 16-bit sample.
RUN_FRAMES = 4  # A shorter sound is a click.
_WINDOW = np.hanning(FRAME)
VOICE_BAND_HZ = (300, 4000)  # Most of a car's noise is lower.
TONE_BAND_HZ = (1450, 1700)  # The microphone hears the box's own tone, which must not pass for speech.
TONE_OVER_VOICE_DB = 9.0  # It then has over half of the power.


def band_db(frames: Block, low_hz: int, high_hz: int) -> NDArray[np.float64]:
    """Return the level in a band of each row of FRAME samples."""
    spectra = np.fft.rfft(frames * _WINDOW)[:, low_hz * FRAME // RATE : high_hz * FRAME // RATE]
    return np.asarray(10 * np.log10((np.abs(spectra) ** 2).mean(axis=1) / FRAME + 1e-9))


class Endpointer:
    """Accepts blocks of any length. Its places are counts of samples."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._levels_db: deque[float] = deque(maxlen=RECENT_FRAMES)
        self._frames = 0
        self._start = self.end = 0

    def add(self, block: Block) -> None:
        self._bytes += block.tobytes()
        while (self._frames + 1) * FRAME <= len(self._bytes) // 2:
            frame = self._samples(self._frames * FRAME, (self._frames + 1) * FRAME)
            level_db, tone_db = (band_db(frame[None], *band)[0] for band in (VOICE_BAND_HZ, TONE_BAND_HZ))
            self._levels_db.append(-np.inf if tone_db - level_db > TONE_OVER_VOICE_DB else level_db)
            self._frames += 1
            if self._frames % 2 == 0:
                self._find_speech()

    @property
    def quiet_s(self) -> float:
        return (self._frames * FRAME - self.end) / RATE

    def is_over(self, *, pause_s: float, longest_s: float) -> bool:
        if not self.end:
            return self.quiet_s >= PATIENCE_S
        return self.quiet_s >= pause_s or self._frames * FRAME - self._start >= longest_s * RATE

    @property
    def start(self) -> int:
        return max(self._start - MARGIN, 0)

    def speech(self, start: int) -> Block:
        """Return what has come from `start` to a little after the last speech."""
        return self._samples(start, self.end + MARGIN if self.end else 0)

    def _samples(self, start: int, end: int) -> Block:
        return np.frombuffer(self._bytes[2 * start : 2 * end], np.int16)

    def _find_speech(self) -> None:
        """Judge all the recent frames again: one who speaks at once is heard before the noise is."""
        levels_db = np.array(self._levels_db)
        live_db = np.sort(levels_db[levels_db > -20])  # A card that is starting up gives zeros.
        if len(live_db) < RUN_FRAMES:
            return
        noise_db = live_db[len(live_db) // 8]
        loud = levels_db > max(noise_db + OVER_NOISE_DB, live_db[-1] - UNDER_PEAK_DB, FAINTEST_DB)
        runs = np.flatnonzero(np.convolve(loud, np.ones(RUN_FRAMES), "valid") == RUN_FRAMES)
        if len(runs):
            first, last = (int(run + self._frames - len(loud)) * FRAME for run in runs[[0, -1]])
            self._start = min(self._start, first) if self.end else first
            self.end = max(self.end, last + RUN_FRAMES * FRAME)


def until_silence(blocks: Iterable[Block], *, pause_s: float, longest_s: float) -> Iterator[Block]:
    """Yield the speech as it comes, with a little either side, or nothing if nobody speaks."""
    endpointer, given = Endpointer(), 0
    for block in blocks:
        endpointer.add(block)
        start = given or endpointer.start
        if len(fresh := endpointer.speech(start)):
            given = start + len(fresh)
            yield fresh
        if endpointer.is_over(pause_s=pause_s, longest_s=longest_s):
            return
