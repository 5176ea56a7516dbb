"""The real libpulse, or PortAudio and ALSA, into a PulseAudio of our own."""

import signal
import threading
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context

import numpy as np
import pytest

from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.speaker import RETRY_S, Speaker
from newscomm_device.player.messages import Play
from newscomm_device.settings import AudioSettings
from tests.device.audio.studio import pitch_hz, recording, tone
from tests.null_sink import RATE, NullSink, gaps
from tests.running import eventually

TENTH = RATE // 10
STEREO_INTEGERS = """
pcm.!default { type linear; slave { format S16_LE; pcm {
    type multi; slaves.a { pcm { type pulse }; channels 2 }
    bindings.0 { slave a; channel 0 }; bindings.1 { slave a; channel 1 }
} } }
"""


def in_a_process(scene, folder, *args):
    """ALSA reads its settings once, so each test needs a process of its own."""
    with get_context("spawn").Pool(1) as pool:
        pool.apply_async(scene, (folder, *args)).get(timeout=600)


@contextmanager
def playing(sink, device="default", **options):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in sink.env.items():
            patch.setenv(name, value)
        (media := sink.socket.with_name("media")).mkdir()
        renderer = Renderer(media)
        renderer.wanted = Play(1, recording(media, tone(400, 30)), 0)
        with closing(Speaker(renderer, AudioSettings(device=device, latency_s=0.2), **options)) as speaker:
            yield renderer, speaker


def assert_audible(sink):
    """A busy machine leaves gaps, so listen until 0.6 s has come in unbroken tenths of a second."""

    def pitches_hz():
        sound = np.concatenate([np.zeros(0), *(samples for _, samples in list(tape.chunks))])
        tenths = sound[: len(sound) // TENTH * TENTH].reshape(-1, TENTH)
        found = [pitch_hz(tenth, RATE) for tenth in tenths if not gaps(tenth)]
        return found if len(found) >= 6 else None

    with sink.recording() as tape:
        assert np.median(eventually(pitches_hz)) == pytest.approx(400, abs=10)


def fussy_card(folder, refuses):
    with NullSink(folder) as sink:
        if refuses == "mono and float":
            sink.asoundrc.write_text(STEREO_INTEGERS)
        with playing(sink) if refuses == "mono and float" else only_at_44_100(sink):
            assert_audible(sink)


@contextmanager
def only_at_44_100(sink):
    """No ALSA plugin refuses a rate, so here the refusal is put in front of PortAudio."""
    real_open = Speaker._open

    def open_fussily(speaker, sounddevice):
        def stream(**options):
            if options["samplerate"] != 44_100:
                raise sounddevice.PortAudioError("Invalid sample rate")
            return real(**options)

        real, sounddevice.RawOutputStream = sounddevice.RawOutputStream, stream
        return real_open(speaker, sounddevice)

    Speaker._open = open_fussily
    with playing(sink):
        yield


def lost_card(folder, how, device):
    returned = threading.Event()
    with NullSink(folder) as sink:
        if how == "absent":
            sink.stop()
        with playing(sink, device, on_return=returned.set) as (renderer, speaker):
            if how != "absent":
                eventually(lambda: renderer.heard.position_s > 0.2)
                returned.clear()
                sink.process.send_signal(signal.SIGSTOP) if how == "hung" else sink.stop()
            eventually(lambda: speaker.missing)
            # What was queued counts as heard.
            eventually(lambda: time.monotonic() > renderer.timetable[-1][0])
            held = renderer.heard
            assert not returned.wait(RETRY_S + 0.3)
            assert renderer.heard == held
            assert speaker.stalled_s > RETRY_S or how != "hung"
            sink.process.send_signal(signal.SIGCONT) if how == "hung" else sink.start()
            assert returned.wait(120)
            assert not speaker.missing
            assert_audible(sink)
            eventually(lambda: renderer.heard.position_s > held.position_s)


@pytest.mark.parametrize("refuses", ["mono and float", "24 kHz"])
def test_a_fussy_card_plays_at_the_right_pitch(tmp_path_factory, refuses):
    in_a_process(fussy_card, tmp_path_factory.mktemp("sink"), refuses)


@pytest.mark.parametrize("device", ["default", None], ids=["card", "server"])
@pytest.mark.parametrize("how", ["absent", "killed", "hung"])
def test_the_place_is_held_until_the_card_returns(tmp_path_factory, how, device):
    in_a_process(lost_card, tmp_path_factory.mktemp("sink"), how, device)
