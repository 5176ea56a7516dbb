"""Render sound well ahead of the card, and overwrite it when a press changes it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from newscomm_device.audio.card import FIRST_WRITE_BLOCKS, WRITE_BLOCKS, Card
from newscomm_device.audio.renderer import BLOCK_FRAMES, Renderer
from newscomm_device.audio.track import FADE_FRAMES, FADE_OUT, Samples
from newscomm_device.player.messages import Heard
from newscomm_shared.toc import AUDIO_RATE

AHEAD_FRAMES = (FIRST_WRITE_BLOCKS + WRITE_BLOCKS) * BLOCK_FRAMES  # Past the write in progress.
FIRST_BLOCKS = 5  # Of a change. They play while the next are made.
MOST_BLOCKS = 10  # Made in one go.
HANDOVER_FRAMES = 4 * BLOCK_FRAMES  # Before a write ends, the interpreter is left free for the card's thread.
MIXING_SHARE = 0.2  # To mix those takes less than this share of the time to open a file and make them.


@dataclass(slots=True)
class _Block:
    start: int
    plain: Samples  # Before cues and volume.
    heard: Heard  # Once it is over.
    gain: float | None  # As it begins.
    mixed: Samples

    @property
    def end(self) -> int:
        return self.start + len(self.plain)


class Feed:
    """It outlasts a card, and gives the next one what the last did not take.

    `tap` is given the sound once a card has accepted it.
    """

    _card: Card

    def __init__(self, renderer: Renderer, tap: Callable[[Samples], object]) -> None:
        self._renderer, self._tap = renderer, tap
        self._mixer, self._volume = renderer.mixer, renderer.volume
        self._queue: deque[_Block] = deque()
        self._end = 0
        self._heard = renderer.heard  # As the queue begins.

    @property
    def first(self) -> int:
        """The frame at which a new card starts."""
        return self._queue[0].start if self._queue else self._end

    def attach(self, card: Card) -> None:
        self._card = card
        for block in self._queue:
            card.write(block.start, block.mixed)

    def turn(self) -> None:
        """Make any change heard, and fill the queue."""
        renderer = self._renderer
        renderer.changed.clear()
        began_s = time.monotonic()
        if renderer.switch_to_wanted():
            self._cut(began_s)
        elif self._mixer.new_cues or self._volume != renderer.volume:
            self._remix(self._card.progress().safe + BLOCK_FRAMES)
        self.report()
        while not renderer.changed.is_set() and (count := self._blocks_to_make()):
            blocks = [renderer.plain()]
            while len(blocks) < count and not renderer.changed.is_set():
                blocks.append(renderer.plain())
            self._end = max(self._end, self._card.progress().safe)  # If overtaken, lose no word.
            self._send(blocks)
            if self._end - len(blocks) * BLOCK_FRAMES < self._card.progress().offered:
                self.report()

    def report(self) -> None:
        """Say when each block is heard. None is, past the write in progress, since a card may hang."""
        done, _, offered, zero_s = self._card.progress()
        accepted = min(done, (time.monotonic() - zero_s) * AUDIO_RATE)
        while self._queue and self._queue[0].end <= accepted:
            self._heard = self._queue[0].heard
            self._tap(self._queue.popleft().mixed)
        coming = takewhile(lambda block: block.end <= offered, self._queue)
        rows = [(zero_s + block.end / AUDIO_RATE, block.heard) for block in coming]
        self._renderer.timetable = [(0.0, self._heard), *rows]

    def _blocks_to_make(self) -> int:
        """They must need far less time to make than there is in hand."""
        _, safe, offered, _ = self._card.progress()
        enough = MOST_BLOCKS * BLOCK_FRAMES if 0 < offered - safe < HANDOVER_FRAMES else AHEAD_FRAMES
        if self._end - offered >= enough:
            return 0
        return min(max((self._end - safe) // BLOCK_FRAMES // 2, FIRST_BLOCKS), MOST_BLOCKS)

    def _cut(self, began_s: float) -> None:
        """The old sound plays on while the new is opened, and then fades out under it."""
        new = [self._renderer.plain() for _ in range(FIRST_BLOCKS)]
        frame = self._card.progress().safe
        if self._end > frame:
            mixing_s = MIXING_SHARE * (time.monotonic() - began_s)
            frame = min(frame + round(mixing_s * AUDIO_RATE), self._end)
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
        while self._queue and self._queue[-1].end > frame:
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
        self._card.write(start, sound)
