"""Records the sound that a page renders, and measures it."""

import base64
from pathlib import Path

import numpy as np


class Ears:
    """Times are on the page's audio clock, so a busy machine moves nothing."""

    def __init__(self, page):
        self.page = page
        page.add_init_script(path=Path(__file__).with_name("ears.js"))

    def now(self):
        return self.page.evaluate("ears.context.currentTime")

    def sound(self, from_s, to_s):
        """Wait for that stretch, and return its left and right samples."""
        while not (packed := self.page.evaluate("times => ears.between(...times)", [from_s, to_s])):
            assert self.page.evaluate("performance.now()") < 300_000, "the sound stopped"
            self.page.wait_for_timeout(100)
        return np.frombuffer(base64.b64decode(packed), np.float32).reshape(-1, 2).T

    def levels_db(self, from_s, to_s, pitches_hz):
        """Return the level of each pitch in each ear, as frames of 50 ms by pitches by ears."""
        sound, rate = self.sound(from_s, to_s), self.page.evaluate("ears.context.sampleRate")
        window = np.blackman(rate // 20)
        frames = np.lib.stride_tricks.sliding_window_view(sound, len(window), axis=1)[:, :: len(window) // 2]
        waves = window * np.exp(2j * np.pi * np.outer(pitches_hz, np.arange(len(window))) / rate)
        return 20 * np.log10(np.abs(frames @ waves.T).transpose(1, 2, 0) * 2 / window.sum() + 1e-9)
