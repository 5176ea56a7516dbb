"""The real sounddevice, PortAudio and ALSA, into a PulseAudio of our own."""

import os
import signal
import sys
import threading
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np
import pytest

from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.speaker import RETRY_S, Speaker
from newscomm_device.player.messages import Play
from newscomm_device.settings import AudioSettings
from newscomm_device.voice.microphone import microphone
from newscomm_shared.toc import AUDIO_RATE
from tests.device.audio.studio import listen, pitch_hz, recording, tone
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
def playing(sink, **options):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in sink.env.items():
            patch.setenv(name, value)
        (media := sink.socket.with_name("media")).mkdir()
        renderer = Renderer(media)
        renderer.wanted = Play(1, recording(media, tone(400, 30)), 0)
        with closing(Speaker(renderer, AudioSettings(latency_s=0.2), **options)) as speaker:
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


def lost_card(folder, how):
    returned = threading.Event()
    with NullSink(folder) as sink:
        if how == "absent":
            sink.stop()
        with playing(sink, on_return=returned.set) as (renderer, speaker):
            if how != "absent":
                eventually(lambda: renderer.heard.position_s > 0.2)
                returned.clear()
                sink.process.send_signal(signal.SIGSTOP) if how == "hung" else sink.stop()
            eventually(lambda: speaker.missing)
            # The write in progress counts as heard.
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


def changed_mid_write(folder):
    """The speaker relies on sounddevice and PortAudio reading a write's samples only as they are needed."""
    with NullSink(folder) as sink, sink.recording() as tape:
        os.environ.update(sink.env)
        import sounddevice

        samples = np.full(60 * RATE, 0.1, np.float32)
        stream = sounddevice.RawOutputStream(RATE, channels=1, dtype="float32", latency=0.2)
        stream.start()
        threading.Thread(target=stream.write, args=[samples.data], daemon=True).start()
        tape.wait_for()
        samples[:] = 0.5
        tape.wait_for(lambda sound: sound.max() > 0.4)


def test_a_write_in_progress_can_still_be_changed(tmp_path_factory):
    in_a_process(changed_mid_write, tmp_path_factory.mktemp("sink"))


def test_a_card_that_keeps_running_dry_gets_a_longer_buffer_and_nothing_is_skipped(tmp_path, monkeypatch):
    buffers_s, written = [], []

    def stream(samplerate, blocksize, latency, **_):
        buffers_s.append(buffer_s := latency + blocksize / samplerate)

        def write(samples):
            written.append(np.array(samples).ravel())
            time.sleep(len(written[-1]) / samplerate)
            return buffer_s < 0.05

        calls = dict.fromkeys(("start", "close"), lambda: None)
        return SimpleNamespace(samplerate=samplerate, latency=9, write_available=0, write=write, **calls)

    monkeypatch.setitem(
        sys.modules, "sounddevice", SimpleNamespace(RawOutputStream=stream, PortAudioError=OSError)
    )
    renderer, plain = Renderer(tmp_path), Renderer(tmp_path)
    renderer.wanted = plain.wanted = Play(1, recording(tmp_path, tone(123, 30)), 0)
    with closing(Speaker(renderer, AudioSettings(latency_s=0.03))):
        eventually(lambda: len(buffers_s) > 1 and sum(map(len, written)) > 2 * AUDIO_RATE)
    assert buffers_s == pytest.approx([0.03, 0.06])
    assert np.array_equal(np.concatenate(written)[: 2 * AUDIO_RATE], listen(plain, 2))


@pytest.mark.parametrize("refuses", ["mono and float", "24 kHz"])
def test_a_fussy_card_plays_at_the_right_pitch(tmp_path_factory, refuses):
    in_a_process(fussy_card, tmp_path_factory.mktemp("sink"), refuses)


@pytest.mark.parametrize("how", ["absent", "killed", "hung"])
def test_the_place_is_held_until_the_card_returns(tmp_path_factory, how):
    in_a_process(lost_card, tmp_path_factory.mktemp("sink"), how)


def test_a_hung_card_does_not_hold_up_the_exit(tmp_path_factory):
    with NullSink(tmp_path_factory.mktemp("sink")) as sink:
        place = SimpleNamespace(env=sink.env, socket=sink.socket)
        player = get_context("spawn").Process(target=close_on_a_hung_card, args=[place, sink.process.pid])
        player.start()
        player.join(20)
        exit_code = player.exitcode
        player.kill()
    assert exit_code == 0


def close_on_a_hung_card(sink, sink_pid):
    with playing(sink) as (renderer, speaker):
        eventually(lambda: renderer.heard.position_s > 0.2)
        os.kill(sink_pid, signal.SIGSTOP)
        eventually(lambda: speaker.missing)


def talk_with_no_card(media):
    with closing(Speaker(Renderer(media), AudioSettings(device="no such card"))) as speaker:
        eventually(lambda: speaker.missing)
        with microphone(None) as blocks:
            until_s = time.monotonic() + 1.5 * RETRY_S
            while time.monotonic() < until_s:
                next(blocks)


def test_looking_for_a_card_leaves_an_open_microphone_alone(tmp_path_factory, monkeypatch):
    with NullSink(folder := tmp_path_factory.mktemp("sink")) as sink:
        for name, value in sink.env.items():
            monkeypatch.setenv(name, value)
        player = get_context("spawn").Process(target=talk_with_no_card, args=[folder])
        player.start()
        player.join(60)
        exit_code = player.exitcode
        player.kill()
    assert exit_code == 0
