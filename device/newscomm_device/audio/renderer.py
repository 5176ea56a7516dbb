"""The one source of the box's sound. It has no clock: an output pulls blocks from it."""

import logging
from collections import deque
from pathlib import Path

import numpy as np
import soundfile

from newscomm_device.audio.track import Samples, Track
from newscomm_device.player.messages import Heard, Play
from newscomm_shared.errors import FormatError
from newscomm_shared.toc import AUDIO_RATE

log = logging.getLogger(__name__)

BLOCK_S = 0.02
BLOCK_FRAMES = round(BLOCK_S * AUDIO_RATE)


class Renderer:
    """The loop sets `wanted` and reads `heard`; the output's thread calls `render`.

    Each is one immutable value with one writer, so neither thread ever waits for the other.
    """

    def __init__(self, media: Path) -> None:
        self.wanted: Play | None = None
        self.heard = Heard(take=0, position_s=0.0)
        self._media = media
        self._play: Play | None = None
        self._track: Track | None = None
        self._rendered = self.heard
        self._on_the_way: deque[Heard] = deque()

    def render(self, *, latency_s: float = 0.0) -> Samples:
        """Return the next block, which will be heard after `latency_s`."""
        block = np.zeros(BLOCK_FRAMES, np.float32)
        if (wanted := self.wanted) is not self._play:
            if self._track:
                _mix(block, self._track.fade_out())
            self.close()
            self._play = wanted
            if wanted:
                self._advance(wanted, block)
        elif self._play and self._track:
            self._advance(self._play, block)
        self._on_the_way.append(self._rendered)
        while len(self._on_the_way) > round(latency_s / BLOCK_S):
            self.heard = self._on_the_way.popleft()
        return block

    def close(self) -> None:
        if self._track:
            self._track.close()
        self._track = None

    def _advance(self, play: Play, block: Samples) -> None:
        try:
            self._track = self._track or Track(self._media / play.entry.files["audio"].name, play.position_s)
            samples = self._track.read(BLOCK_FRAMES)
        except (soundfile.SoundFileError, FormatError) as error:
            log.warning("Cannot play %r: %s", play.entry.title, error)
            self._rendered = Heard(play.take, play.position_s, "failed")
        else:
            _mix(block, samples)
            whole = len(samples) == BLOCK_FRAMES
            self._rendered = Heard(play.take, self._track.position_s, "sounding" if whole else "ended")
        if self._rendered.status != "sounding":
            self.close()


def _mix(block: Samples, samples: Samples) -> None:
    block[: len(samples)] += samples
