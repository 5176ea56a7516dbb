"""The real libpulse, or PortAudio and ALSA, into a PulseAudio of our own."""

import signal
import threading
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context

import pytest

from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.speaker import RETRY_S, Speaker
from newscomm_device.audio.write_ahead import FULL_S
from newscomm_device.player.messages import Play
from newscomm_device.settings import AudioSettings
from tests.device.audio.studio import pitch_hz, recording, tone
from tests.null_sink import RATE, NullSink
from tests.running import eventually

STEREO_INTEGERS = """
pcm.!default { type linear; slave { format S16_LE; pcm {
    type multi; slaves.a { pcm { type pulse }; channels 2 }
    bindings.0 { slave a; channel 0 }; bindings.1 { slave a; channel 1 }
} } }
"""


def in_a_process(scene, folder, *args):
    """ALSA reads its settings once, so each test needs a process of its own."""
    with get_context("spawn").Pool(1) as pool:
        pool.apply_async(scene, (folder, *args)).get(timeout=120)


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
    with sink.recording() as tape:
        began_s = tape.wait_for()
        eventually(lambda: tape.chunks[-1][0] > began_s + 0.6)
    assert pitch_hz(tape.between(began_s, began_s + 0.6), RATE) == pytest.approx(400, abs=10)


def fussy_card(folder, refuses):
    with NullSink(folder) as sink:
        if refuses == "mono and float":
            sink.asoundrc.write_text(STEREO_INTEGERS)
        with playing(sink) if refuses == "mono and float" else only_at_44_100(sink):
            assert_audible(sink)


@contextmanager
def only_at_44_100(sink):
    """No ALSA plugin refuses a rate, so here the refusal is put in front of PortAudio."""
    opening = Speaker._open

    def open_fussily(speaker, sounddevice):
        def stream(**options):
            if options["samplerate"] != 44_100:
                raise sounddevice.PortAudioError("Invalid sample rate")
            return real(**options)

        real, sounddevice.RawOutputStream = sounddevice.RawOutputStream, stream
        return opening(speaker, sounddevice)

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
                eventually(lambda: renderer.heard.position_s > 0.2, 30)
                returned.clear()
                sink.process.send_signal(signal.SIGSTOP) if how == "hung" else sink.stop()
            eventually(lambda: speaker.missing, 30)
            time.sleep(0 if device else FULL_S)  # What was queued counts as heard.
            held = renderer.heard
            assert not returned.wait(RETRY_S + 0.3)
            assert renderer.heard == held
            assert speaker.stalled_s > RETRY_S or how != "hung"
            sink.process.send_signal(signal.SIGCONT) if how == "hung" else sink.start()
            assert returned.wait(30)
            assert not speaker.missing
            assert_audible(sink)
            eventually(lambda: renderer.heard.position_s > held.position_s, 30)


@pytest.mark.parametrize("refuses", ["mono and float", "24 kHz"])
def test_a_fussy_card_plays_at_the_right_pitch(tmp_path_factory, refuses):
    in_a_process(fussy_card, tmp_path_factory.mktemp("sink"), refuses)


@pytest.mark.parametrize("device", ["default", None], ids=["card", "server"])
@pytest.mark.parametrize("how", ["absent", "killed", "hung"])
def test_the_place_is_held_until_the_card_returns(tmp_path_factory, how, device):
    in_a_process(lost_card, tmp_path_factory.mktemp("sink"), how, device)
