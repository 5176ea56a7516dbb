"""The one source of the box's sound. An output pulls blocks from it."""

import logging
import threading
import time
from bisect import bisect_right
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from newscomm_device.audio.mixer import Mixer
from newscomm_device.audio.stretch import BLOCK_FRAMES, BLOCK_S, stretched
from newscomm_device.audio.track import FADE_FRAMES, FADE_OUT, Samples, Track
from newscomm_device.player.messages import Cue, Heard, Play

__all__ = ["BLOCK_FRAMES", "BLOCK_S", "Renderer"]

log = logging.getLogger(__name__)

SHORTFALL_S = 1.0  # A file that ends this much before its entry says is damaged.
NOTHING = np.zeros(BLOCK_FRAMES, np.float32), None

Take = Generator[tuple[Samples, Heard], None, None]


class Renderer:
    """The loop sets `wanted` and `volume` and reads `heard`; the output's thread pulls blocks.

    Each is one immutable value with one writer, so neither thread ever waits for the other.
    """

    def __init__(self, media: Path) -> None:
        self.wanted: Play | None = None
        self.volume = 1.0  # A linear gain.
        self.changed = threading.Event()  # Set it to wake the speaker, which has queued sound far ahead.
        self.mixer = Mixer()
        # What will have been heard by each monotonic time.
        self.timetable = [(0.0, Heard(take=0, position_s=0.0))]
        self._media = media
        self._play: Play | None = None
        self._take: Take | None = None
        self._frame = 0

    @property
    def heard(self) -> Heard:
        timetable = self.timetable
        return timetable[bisect_right(timetable, time.monotonic(), key=lambda row: row[0]) - 1][1]

    def cue(self, cue: Cue) -> None:
        """Mix a short sound over whatever plays. Any thread may call this."""
        self.mixer.new_cues.append(cue)
        self.changed.set()

    def render(self) -> Samples:
        """Return the next block, for a caller that keeps its own time. It counts as heard at once."""
        block = np.zeros(BLOCK_FRAMES, np.float32)
        if (wanted := self.wanted) is not self._play:
            block[:FADE_FRAMES] = self.plain()[0][:FADE_FRAMES] * FADE_OUT
            self._begin(wanted)
        samples, heard = self.plain()
        block += samples
        self.mixer.start_cues(self._frame)
        self.mixer.mix(block, self._frame, self.volume)
        self._frame += BLOCK_FRAMES
        if heard:
            self.timetable = [(0.0, heard)]
        return block

    def switch_to_wanted(self) -> bool:
        """Return whether `plain` has moved to another take, with no fade."""
        if changed := (wanted := self.wanted) is not self._play:
            self._begin(wanted)
        return changed

    def plain(self) -> tuple[Samples, Heard | None]:
        """Return the take's next block, before cues and volume. It must not be changed."""
        return next(self._take, NOTHING) if self._take else NOTHING

    def close(self) -> None:
        if self._take:
            self._take.close()

    def _begin(self, play: Play | None) -> None:
        self.close()
        self._play, self._take = play, _take(self._media, play) if play else None


def _take(media: Path, play: Play) -> Take:
    """Yield each block, and what has been heard once it is over."""
    for name in play.prompts:
        with closing(Track(media / name)) as prompt:
            for block, follows in stretched(prompt, play.prompt_speed):
                if prompt.ends_before(follows - BLOCK_FRAMES + 1):
                    break
                yield block, Heard(play.take, play.position_s, "prompting")
        if prompt.fault:
            log.warning("Cannot say %s: %s", name, prompt.fault)
    if not (entry := play.entry):
        yield np.zeros(BLOCK_FRAMES, np.float32), Heard(play.take, play.position_s, "ended")
        return
    with closing(Track(media / entry.files["audio"].name, play.position_s, play.skips, play.bleeps)) as track:
        for block, follows in stretched(track, play.speed):
            position_s = track.source_s(follows)
            if track.ends_before(follows):
                break
            yield block, Heard(play.take, position_s)
    if fault := track.fault or ("it ends early" if position_s < entry.duration_s - SHORTFALL_S else ""):
        log.warning("Cannot play %r: %s", entry.title, fault)
    yield block, Heard(play.take, position_s, "failed" if fault else "ended")
