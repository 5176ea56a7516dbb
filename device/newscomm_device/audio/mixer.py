"""Lay cues over the sound and set its volume. The same frames may be mixed again."""

from collections import deque

from newscomm_device.audio.cues import sound_of
from newscomm_device.audio.gain import Gain
from newscomm_device.audio.track import Samples
from newscomm_device.player.messages import Cue
from newscomm_shared.toc import AUDIO_RATE


class Mixer:
    def __init__(self) -> None:
        self.gain = Gain()
        self.new_cues: deque[Cue] = deque(maxlen=2)  # Presses made with no output must not pile up.
        self._ringing: list[tuple[int, Samples]] = []  # Each with its first frame.

    def start_cues(self, frame: int) -> None:
        self._ringing = [(at, sound) for at, sound in self._ringing if at + len(sound) + AUDIO_RATE > frame]
        while self.new_cues:
            self._ringing.append((frame, sound_of(self.new_cues.popleft())))

    def mix(self, block: Samples, frame: int, volume: float) -> None:
        """Change, in place, the block that starts at `frame`."""
        for at, sound in self._ringing:
            if (first := max(at, frame)) < (last := min(at + len(sound), frame + len(block))):
                block[first - frame : last - frame] += sound[first - at : last - at]
        self.gain.apply(block, volume)
