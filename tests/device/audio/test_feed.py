import threading
from queue import SimpleQueue
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.audio import card, feed, renderer
from newscomm_device.audio.cues import sound_of
from newscomm_device.audio.renderer import BLOCK_S, Renderer
from newscomm_device.player.messages import Cue, Play
from newscomm_shared.toc import AUDIO_RATE
from tests.device.audio.studio import listen, pitch_hz, recording, steepest, tone


class Card:
    """A stream on a clock of its own. Like PortAudio, it copies from a write only as time passes."""

    latency, write_available = 0.0, 0

    def __init__(self, media, rate=AUDIO_RATE):
        self.renderer, self.samplerate, self.now_s = Renderer(media), rate, 0.0
        self.played, self.tapped, self.turns = np.zeros(0, np.float32), [], 0
        self.feed = feed.Feed(self.renderer, self.tapped.append)
        self._card = None

    def __enter__(self):
        clock = SimpleNamespace(monotonic=lambda: self.now_s)
        self._patches = [patch.object(module, "time", clock) for module in (card, feed, renderer)]
        for one in self._patches:
            one.start()
        return self

    def __exit__(self, *_):
        self.unplug()
        for one in self._patches:
            one.stop()

    def start(self):
        pass

    def write(self, samples):
        self._writes.put(np.asarray(samples).reshape(-1))
        self._copied.acquire()
        if not self._card:
            raise OSError("unplugged")

    def unplug(self):
        gone, self._card = self._card, None
        self._copied.release()
        gone.stop()
        self.feed.report()

    def play(self, seconds):
        if not self._card:
            self._writes, self._copied = SimpleQueue(), threading.Semaphore(0)
            self._card = card.Card(self, self.feed.first, lambda: None)
            self.feed.attach(self._card)
            self.feed.turn()
            self._card.start()
            self._writing = self._writes.get(timeout=60)
        until = len(self.played) + round(seconds * self.samplerate)
        while (frames := until - len(self.played)) > 0:
            self.turns += 1
            self.feed.turn()
            self.copy(min(frames, len(self._writing)))

    def copy(self, frames):
        while frames:
            part, self._writing = self._writing[:frames], self._writing[frames:]
            self.played, frames = np.concatenate((self.played, part)), frames - len(part)
            self.now_s = len(self.played) / self.samplerate
            if not len(self._writing):
                self._copied.release()
                self._writing = self._writes.get(timeout=60)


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
        card.play(1.11)
        card.renderer.volume = 0.5
        card.play(0.1)
    assert card.played[-1200:].max() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("rate", [AUDIO_RATE, 44_100])
def test_a_jump_is_heard_in_the_middle_of_a_write(media, hum, rate):
    high = recording(media, tone(200, 5))
    with Card(media, rate) as card:
        card.renderer.wanted = Play(1, hum, 1)
        card.play(1.105)
        card.renderer.wanted = Play(2, high, 1)
        card.play(3.5)  # Round the end of the ring.
    assert pitch_hz(card.played[round(1.12 * rate) :][: rate // 20], rate) == 200
    assert steepest(card.played[: np.abs(card.played[-300:]).argmin() - 300]) < 0.03


def test_a_change_that_the_card_overtakes_does_not_click(media, hum):
    with Card(media) as card:
        card.renderer.wanted = Play(1, hum, 1)
        card.play(1.105)
        mix = card.renderer.mixer.mix
        with patch.object(card.renderer.mixer, "mix", lambda *what: (card.copy(100), mix(*what))):
            card.renderer.wanted = Play(2, hum, 5.004)
            card.play(0.001)
        card.renderer.wanted = None
        card.play(0.1)
    assert steepest(card.played) < 0.03


def test_a_new_card_plays_all_that_the_last_did_not_take(media, hum):
    plain = Renderer(media)
    with Card(media) as card:
        card.renderer.wanted = plain.wanted = Play(1, hum, 1)
        card.play(1.5)
        card.unplug()
        taken = sum(map(len, card.tapped))
        card.play(2)
    assert 0.2 < taken / AUDIO_RATE <= 1.5
    assert np.array_equal(card.played[-2 * AUDIO_RATE :], listen(plain, 4)[taken:][: 2 * AUDIO_RATE])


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
