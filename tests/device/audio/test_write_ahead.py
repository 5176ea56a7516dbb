from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.audio import renderer, write_ahead
from newscomm_device.audio.cues import sound_of
from newscomm_device.audio.renderer import BLOCK_S, Renderer
from newscomm_device.player.messages import Cue, Play
from newscomm_shared.toc import AUDIO_RATE
from tests.device.audio.studio import listen, recording, steepest, tone


class Card:
    """It keeps the time, and refuses a write to frames that it has played."""

    def __init__(self, media):
        self.renderer, self.now_s, self.sound = Renderer(media), 0.0, np.zeros(20 * AUDIO_RATE, np.float32)
        self.tapped, self.turns = [], 0

    def __enter__(self):
        clock = SimpleNamespace(monotonic=lambda: self.now_s)
        self._patches = [patch.object(module, "time", clock) for module in (write_ahead, renderer)]
        for one in self._patches:
            one.start()
        self._ahead = write_ahead.WriteAhead(self.renderer, self, self.tapped.append)
        return self

    def __exit__(self, *_):
        for one in self._patches:
            one.stop()

    @property
    def played(self):
        return self.sound[: round(self.now_s * AUDIO_RATE)]

    def progress(self):
        return len(self.played), 0.0

    def write(self, frame, samples):
        assert frame >= len(self.played)
        self.sound[frame : frame + len(samples)] = samples

    def play(self, seconds):
        until_s = self.now_s + seconds
        while self.now_s < until_s:
            self.turns += 1
            self.now_s = min(self.now_s + self._ahead.turn(), until_s)


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    return tmp_path_factory.mktemp("media")


@pytest.fixture(scope="module")
def hum(media):
    return recording(media, tone(123, 20))


def test_a_cue_comes_at_once_and_leaves_the_recording_as_it_was(media, hum):
    plain = Renderer(media)
    with Card(media) as card:
        card.renderer.wanted = plain.wanted = Play(1, hum, 1, speed=1.5)
        card.play(1.105)
        card.renderer.cue(Cue.DONE)
        card.play(1.895)
    added, cue = card.played - listen(plain, 3), sound_of(Cue.DONE)
    start = round(1.12 * AUDIO_RATE)
    assert np.allclose(added, np.pad(cue, (start, len(added) - start - len(cue))), atol=1e-6)
    assert card.turns < 10


def test_the_position_is_that_of_the_ear_not_of_the_queue(media, hum):
    with Card(media) as card:
        card.renderer.wanted = Play(1, hum, 1)
        card.play(1.305)
        assert card.renderer.heard.position_s == pytest.approx(2.31, abs=BLOCK_S)
        card.renderer.wanted = None
        card.play(2)
        assert card.renderer.heard.position_s == pytest.approx(2.31, abs=BLOCK_S)
    assert not card.played[round(1.34 * AUDIO_RATE) :].any()


def test_a_change_of_volume_reaches_what_is_queued(media, hum):
    with Card(media) as card:
        card.renderer.wanted = Play(1, hum, 1)
        card.play(1.1)
        card.renderer.volume = 0.5
        card.play(0.1)
    assert card.played[-1200:].max() == pytest.approx(0.2, abs=0.02)


CHANGES = st.floats(0, 5).map(lambda at_s: ("jump", at_s)) | st.sampled_from(
    [("hush", None), ("volume", 0.3), ("volume", 1)]
)


@settings(max_examples=60)
@given(st.lists(st.tuples(CHANGES, st.floats(0.0001, 0.03) | st.floats(0.03, 1)), max_size=12))
def test_no_run_of_changes_clicks_and_the_tap_hears_what_was_played(media, hum, changes):
    with Card(media) as card:
        for take, ((change, value), wait_s) in enumerate([*changes, (("hush", None), 2.5)]):
            if change == "volume":
                card.renderer.volume = value
            else:
                card.renderer.wanted = Play(take, hum, 1 + value) if change == "jump" else None
            card.play(wait_s)
    assert steepest(card.played) < 0.03
    tapped = np.concatenate(card.tapped)
    assert np.array_equal(tapped, card.played[: len(tapped)])
