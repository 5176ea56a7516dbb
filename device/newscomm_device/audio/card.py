"""Play a ring of sound through sounddevice, with a short buffer that no Python has to keep full.

A blocking write copies from its argument only as the card makes room, and does so without the interpreter.
So one write can last a second, and the part that it has not reached can still be changed.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from newscomm_device.audio.priority import real_time
from newscomm_device.audio.resample import TAPS, Resampler
from newscomm_device.audio.stretch import BLOCK_FRAMES, BLOCK_S
from newscomm_device.audio.track import FADE_FRAMES, FADE_OUT, Samples
from newscomm_shared.toc import AUDIO_RATE

# Between two writes the card waits for the interpreter, so they are long. The first tells of the first sound.
FIRST_WRITE_BLOCKS, WRITE_BLOCKS = 3, 50
RING_BLOCKS = 4 * WRITE_BLOCKS
RING_FRAMES = RING_BLOCKS * BLOCK_FRAMES
MARGIN_S = 0.004  # A card takes its sound a little unevenly.


class Progress(NamedTuple):
    done: int  # The card has accepted the frames before this.
    safe: int  # The first frame that can still be changed.
    offered: int  # The end of the write in progress.
    zero_s: float  # The monotonic time at which frame 0 is heard, were there no gap since.


class Card:
    """Frames are at the box's own rate, and count on from `first`.

    `on_write` is called from the card's thread as each write begins, and as the thread ends.
    """

    def __init__(self, stream: Any, first: int, on_write: Callable[[], object]) -> None:
        self.fault: Exception | None = None
        self.gaps = 0  # How often the card has run dry.
        self._stream, self._first, self._on_write = stream, first, on_write
        self._rate, self._latency_s = round(stream.samplerate), stream.latency
        self._resample = Resampler(self._rate) if self._rate != AUDIO_RATE else None
        self._ring: Samples = np.zeros(RING_FRAMES, np.float32)
        self._blocks = self._ring.reshape(RING_BLOCKS, -1)  # As the card takes them.
        if self._resample:
            self._blocks = np.zeros((RING_BLOCKS, round(self._rate * BLOCK_S)), np.float32)
        self._end, self._last = 0, inf  # Like all private frames, these count from `first`.
        self._more = threading.Event()
        self._writing = 0, 0, inf  # From and to which frame, and when frame 0 would have been copied.
        self._thread = threading.Thread(target=self._run, name="card", daemon=True)

    def start(self) -> None:
        with real_time():
            self._thread.start()

    def stop(self) -> None:
        """Wait until a fade that has just been written is over."""
        self._last = self._safe() + round((2 * self._latency_s + 2 * BLOCK_S) * AUDIO_RATE)
        self._more.set()
        if self._thread.is_alive():
            self._thread.join()

    def progress(self) -> Progress:
        done, offered, zero_s = self._writing
        heard_s = zero_s + self._latency_s - self._first / AUDIO_RATE
        return Progress(self._first + done, self._first + self._safe(), self._first + offered, heard_s)

    def write(self, frame: int, samples: Samples) -> None:
        """Replace all from `frame` on. If the card has passed it, blend in from where the card is."""
        frame -= self._first
        end = frame + len(samples)
        while (late := self._safe() - frame) > 0 and len(samples):
            late += FADE_FRAMES // 2  # The card moves on while this is blended, and may pass it again.
            frame, samples = frame + late, samples[late:].copy()
            head = samples[:FADE_FRAMES]
            head += (self._read(frame, len(head)) - head) * FADE_OUT[: len(head)]
        at = frame % RING_FRAMES
        fits = min(len(samples), RING_FRAMES - at)
        self._ring[at : at + fits] = samples[:fits]
        self._ring[: len(samples) - fits] = samples[fits:]
        if self._resample:
            for block in range(frame // BLOCK_FRAMES, -(-end // BLOCK_FRAMES)):
                recent = self._read(block * BLOCK_FRAMES - TAPS, TAPS + BLOCK_FRAMES)
                self._blocks[block % RING_BLOCKS] = self._resample(recent)
        self._end = end
        self._more.set()

    def _read(self, frame: int, count: int) -> Samples:
        return self._ring.take(np.arange(count) + frame % RING_FRAMES, mode="wrap")

    def _safe(self) -> int:
        """PortAudio does not say how far it has copied, but it cannot be ahead of the clock."""
        done, offered, zero_s = self._writing
        return round(min(max((time.monotonic() + MARGIN_S - zero_s) * AUDIO_RATE, done), offered))

    def _run(self) -> None:
        try:
            self._stream.start()
            self._play()
        except Exception as error:  # For the thread that owns the stream to raise.
            self.fault = error
        self._on_write()

    def _play(self) -> None:
        zeros_s: deque[float] = deque(maxlen=3)  # This thread may wake late, so the earliest is the truest.
        block, ran_dry = 0, False
        while (done := block * BLOCK_FRAMES) < self._last:
            self._more.clear()
            if (ready := int(min(self._end, self._last + BLOCK_FRAMES)) // BLOCK_FRAMES - block) <= 0:
                self._writing = done, done, self._writing[2]
                if self._last < inf:
                    break
                self._more.wait()
                continue
            at = block % RING_BLOCKS
            count = min(ready, WRITE_BLOCKS if block else FIRST_WRITE_BLOCKS, RING_BLOCKS - at)
            zero_s = time.monotonic() - done / AUDIO_RATE - self._stream.write_available / self._rate
            if ran_dry or (len(zeros_s) > 1 and zero_s > zeros_s[-1] + self._latency_s):  # Not all say so.
                zeros_s.clear()
                self.gaps += 1
            zeros_s.append(zero_s)
            self._writing = done, done + count * BLOCK_FRAMES, min(zeros_s)
            self._on_write()
            ran_dry = self._stream.write(self._blocks[at : at + count].data)
            block += count
        self._writing = done, done, self._writing[2]
