"""A 25-hour book: 32 bits cannot count its frames, at Opus's 48 kHz past 12.4 hours or at ours past 24.8."""

import subprocess

import numpy as np
import pytest

from newscomm_device.audio.renderer import Renderer
from newscomm_device.player.messages import Heard, Play
from newscomm_shared.structure import Span
from tests.device.audio.studio import entry_for, listen, pitch_hz, to_the_end

DURATION_S = 25 * 3600
LOOP_S, PACKET_S = 60, 0.12
SKIPS = tuple(Span(start_s + 2, start_s + 2.5) for start_s in range(0, DURATION_S, 3))


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    return tmp_path_factory.mktemp("media")


@pytest.fixture(scope="module")
def book(media):
    """One minute's packets, repeated with no more encoding. Each minute is 300 Hz, then 500 Hz."""
    minute, entry = media / "minute.opus", entry_for("0" * 64 + ".opus", DURATION_S)
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    # The encoder adds 6.5 ms, which makes whole packets.
    sound = f"aevalsrc='0.4*sin(2*PI*t*if(lt(t,30),300,500))':s=24000:d={LOOP_S - 0.0065}"
    codec = ["-b:a", "6k", "-frame_duration", str(1000 * PACKET_S)]
    subprocess.run([*ffmpeg, "-f", "lavfi", "-i", sound, *codec, minute], check=True)
    (repeats := media / "repeats").write_text(
        f"file {minute.name}\nduration {LOOP_S}\n" * (DURATION_S // LOOP_S)
    )
    subprocess.run([*ffmpeg, "-f", "concat", "-i", repeats, "-c", "copy", media / entry.id], check=True)
    yield entry
    (media / entry.id).unlink()


@pytest.mark.parametrize("hours", [0, 12.5, 20, 24.9])
def test_it_plays_from_anywhere_with_30_000_skips(media, book, hours):
    renderer, start_s = Renderer(media), round(hours * 3600) + 28
    renderer.wanted = Play(1, book, start_s, speed=1.5, skips=SKIPS)
    before, _, after = np.split(listen(renderer, 2.4), 3)
    assert [pitch_hz(before), pitch_hz(after)] == pytest.approx([300, 500], abs=3)
    assert renderer.heard.position_s == pytest.approx(start_s + 2.4 * 1.5 + 1, abs=0.03)


def test_it_ends(media, book):
    _, reports = to_the_end(Renderer(media), Play(1, book, DURATION_S - 2, speed=2.5, skips=SKIPS))
    assert reports[-1] == Heard(1, pytest.approx(DURATION_S, abs=0.02), "ended")
