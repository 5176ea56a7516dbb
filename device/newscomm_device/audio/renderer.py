"""The one source of the box's sound. It has no clock: an output pulls blocks from it."""

import logging
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from newscomm_device.audio.cues import sound_of
from newscomm_device.audio.gain import Gain
from newscomm_device.audio.stretch import BLOCK_FRAMES, BLOCK_S, stretched
from newscomm_device.audio.track import FADE_FRAMES, FADE_OUT, Samples, Track
from newscomm_device.player.messages import Cue, Heard, Play

__all__ = ["BLOCK_FRAMES", "BLOCK_S", "Renderer"]

log = logging.getLogger(__name__)

SHORTFALL_S = 1.0  # A file that ends this much before its entry says is damaged.

Take = Generator[tuple[Samples, Heard], None, None]


class Renderer:
    """The loop sets `wanted` and `volume` and reads `heard`; the output's thread calls `render`.

    Each is one immutable value with one writer, so neither thread ever waits for the other.
    """

    def __init__(self, media: Path) -> None:
        self.wanted: Play | None = None
        self.volume = 1.0  # A linear gain.
        self.heard = Heard(take=0, position_s=0.0)
        self._media = media
        self._play: Play | None = None
        self._take: Take | None = None
        self._cues: deque[Cue] = deque(maxlen=2)  # Presses made with no output must not pile up.
        self._ringing: list[Samples] = []
        self._gain = Gain()
        self._rendered = self.heard
        self._on_the_way: deque[Heard] = deque()

    def cue(self, cue: Cue) -> None:
        """Mix a short sound over whatever plays. Any thread may call this."""
        self._cues.append(cue)

    def render(self, *, latency_s: float = 0.0) -> Samples:
        """Return the next block, which will be heard after `latency_s`."""
        block = np.zeros(BLOCK_FRAMES, np.float32)
        if (wanted := self.wanted) is not self._play:
            if self._take and (last := next(self._take, None)):
                block[:FADE_FRAMES] = last[0][:FADE_FRAMES] * FADE_OUT
            self.close()
            self._play, self._take = wanted, _take(self._media, wanted) if wanted else None
        if self._take and (more := next(self._take, None)):
            samples, self._rendered = more
            block += samples
        self._mix_cues(block)
        self._gain.apply(block, self.volume)
        self._on_the_way.append(self._rendered)
        while len(self._on_the_way) > round(latency_s / BLOCK_S):
            self.heard = self._on_the_way.popleft()
        return block

    def close(self) -> None:
        if self._take:
            self._take.close()

    def _mix_cues(self, block: Samples) -> None:
        while self._cues:
            self._ringing.append(sound_of(self._cues.popleft()))
        for sound in self._ringing:
            block[: len(sound)] += sound[:BLOCK_FRAMES]
        self._ringing = [sound[BLOCK_FRAMES:] for sound in self._ringing if len(sound) > BLOCK_FRAMES]


def _take(media: Path, play: Play) -> Take:
    """Yield each block, and what has been heard once it is over."""
    for name in play.prompts:
        with closing(Track(media / name)) as prompt:
            for block, follows in stretched(prompt, 1):
                if prompt.ends_before(follows - BLOCK_FRAMES + 1):
                    break
                yield block, Heard(play.take, play.position_s, "prompting")
        if prompt.fault:
            log.warning("Cannot say %s: %s", name, prompt.fault)
    if not (entry := play.entry):
        yield np.zeros(BLOCK_FRAMES, np.float32), Heard(play.take, play.position_s, "ended")
        return
    with closing(Track(media / entry.files["audio"].name, play.position_s, play.skips)) as track:
        for block, follows in stretched(track, play.speed):
            position_s = track.source_s(follows)
            if track.ends_before(follows):
                break
            yield block, Heard(play.take, position_s)
    if fault := track.fault or ("it ends early" if position_s < entry.duration_s - SHORTFALL_S else ""):
        log.warning("Cannot play %r: %s", entry.title, fault)
    yield block, Heard(play.take, position_s, "failed" if fault else "ended")
