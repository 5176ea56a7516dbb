"""Queue sound far ahead, so that the box seldom wakes, and overwrite the queue when a press changes it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from newscomm_device.audio.renderer import BLOCK_FRAMES, BLOCK_S, Renderer
from newscomm_device.audio.track import FADE_FRAMES, FADE_OUT, Samples
from newscomm_device.player.messages import Heard
from newscomm_shared.toc import AUDIO_RATE

FULL_S, LOW_S = 1.5, 0.5
# A change is written this far ahead of the output, which moves on meanwhile. One that came late would click.
MARGIN_S = 0.01
LARGEST_BITE_S = 0.05  # An output reads sound in bites, no larger than its delay.
COVER = 4  # A cut's first write lasts this many times as long as was spent making it.


class Output(Protocol):
    def progress(self) -> tuple[int, float]: ...
    def write(self, frame: int, samples: Samples) -> None: ...


@dataclass(slots=True)
class _Block:
    start: int
    plain: Samples  # Before cues and volume.
    heard: Heard  # Once it is over.
    gain: float | None  # As it begins.
    mixed: Samples


class WriteAhead:
    """`tap` is given the sound once the output has consumed it."""

    def __init__(self, renderer: Renderer, output: Output, tap: Callable[[Samples], object]) -> None:
        self._renderer, self._output, self._tap = renderer, output, tap
        self._mixer, self._volume = renderer.mixer, renderer.volume
        self._queue: deque[_Block] = deque()
        self._end = self._consumed = 0
        self._heard = renderer.heard  # As the queue begins.
        self._zero_s = 0.0  # When frame 0 was heard.
        self._margin_s = MARGIN_S
        self._mixer.restart()

    def turn(self) -> float:
        """Make any change heard, fill the queue, and return the seconds until it runs low."""
        renderer = self._renderer
        renderer.changed.clear()
        began_s = time.monotonic()
        if renderer.switch_to_wanted():
            self._cut(began_s)
        else:
            self._look()
            if self._mixer.new_cues or self._volume != renderer.volume:
                self._remix(self._safe_frame(began_s) + BLOCK_FRAMES)
        while (queued_s := self._queued_s) < FULL_S and not renderer.changed.is_set():
            # Each write needs far less time to make than there is in hand.
            count = max(round(min(queued_s, FULL_S - queued_s) / BLOCK_S), 1)
            blocks = [renderer.plain()]
            while len(blocks) < count and not renderer.changed.is_set():
                blocks.append(renderer.plain())
            self._send(blocks)
        self._retire()
        return self._queued_s - LOW_S - (time.monotonic() - began_s)

    @property
    def _queued_s(self) -> float:
        return (self._end - self._consumed) / AUDIO_RATE

    def _look(self) -> None:
        self._consumed, delay_s = self._output.progress()
        self._margin_s = max(0.95 * self._margin_s, min(delay_s, LARGEST_BITE_S), MARGIN_S)
        self._zero_s = time.monotonic() + delay_s - self._consumed / AUDIO_RATE

    def _safe_frame(self, began_s: float) -> int:
        """The longer this turn has lasted, the slower the processor is now, and the more room it needs."""
        margin_s = max(self._margin_s, 2 * (time.monotonic() - began_s))
        return min(self._consumed + round(margin_s * AUDIO_RATE), self._end)

    def _cut(self, began_s: float) -> None:
        """The old sound plays on while the new is opened, and then fades out under it."""
        new = [self._renderer.plain(), self._renderer.plain()]
        while len(new) * BLOCK_S < min(COVER * (time.monotonic() - began_s), LOW_S):
            new.append(self._renderer.plain())
        self._look()
        frame = self._safe_frame(began_s)
        if old := self._unqueue_from(frame):
            kept = frame - old[0].start
            tail = np.concatenate([block.plain for block in old[:3]])[kept:][:FADE_FRAMES]
            first = new[0][0].copy()
            first[: len(tail)] += tail * FADE_OUT[: len(tail)]
            new[0] = first, new[0][1]
            if len(old) > 1 and (start := old[0].gain) is not None and (end := old[1].gain) is not None:
                self._mixer.gain.level = start + (end - start) * kept / len(old[0].plain)  # Mid-ramp.
            old[0].plain, old[0].mixed = old[0].plain[:kept], old[0].mixed[:kept]
            self._queue.append(old[0])
        self._end = frame
        self._refresh_mix()
        self._send(new)

    def _remix(self, frame: int) -> None:
        """The same sound goes on, from the block that holds `frame`, with new cues or volume."""
        old = self._unqueue_from(frame)
        while short := [at for at, block in enumerate(old) if len(block.plain) < BLOCK_FRAMES]:
            self._queue.extend(old[: short[0] + 1])  # A cut that is yet to be heard stands.
            old = old[short[0] + 1 :]
        if old:
            self._end, self._mixer.gain.level = old[0].start, old[0].gain
        self._refresh_mix()
        for part in filter(None, (old[:5], old[5:])):
            self._send([(block.plain, block.heard) for block in part])

    def _unqueue_from(self, frame: int) -> list[_Block]:
        old: list[_Block] = []
        while self._queue and self._queue[-1].start + len(self._queue[-1].plain) > frame:
            old.append(self._queue.pop())
            self._mixer.gain.level = old[-1].gain
        return old[::-1]

    def _refresh_mix(self) -> None:
        self._volume = self._renderer.volume
        self._mixer.start_cues(self._end)

    def _send(self, blocks: list[tuple[Samples, Heard | None]]) -> None:
        start, sound = self._end, np.concatenate([plain for plain, _ in blocks])
        for (plain, heard), mixed in zip(blocks, sound.reshape(-1, BLOCK_FRAMES), strict=True):
            before = self._queue[-1].heard if self._queue else self._heard
            self._queue.append(_Block(self._end, plain, heard or before, self._mixer.gain.level, mixed))
            self._mixer.mix(mixed, self._end, self._volume)
            self._end += BLOCK_FRAMES
        self._output.write(start, sound)

    def _retire(self) -> None:
        def over_s(block: _Block) -> float:
            return self._zero_s + (block.start + len(block.plain)) / AUDIO_RATE

        now_s = time.monotonic()
        while self._queue and self._queue[0].start + BLOCK_FRAMES <= self._consumed:
            if over_s(self._queue[0]) > now_s:
                break
            self._heard = self._queue[0].heard
            self._tap(self._queue.popleft().mixed)
        self._renderer.timetable = [(0.0, self._heard), *((over_s(one), one.heard) for one in self._queue)]
