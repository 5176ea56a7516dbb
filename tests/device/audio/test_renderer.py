from itertools import combinations

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.audio.cues import sound_of
from newscomm_device.audio.renderer import BLOCK_FRAMES, BLOCK_S, Renderer
from newscomm_device.audio.resample import TAPS, Resampler
from newscomm_device.audio.track import FADE_FRAMES
from newscomm_device.player.messages import Cue, Heard, Play
from newscomm_shared.structure import Span
from newscomm_shared.toc import AUDIO_RATE
from tests.device.audio.studio import entry_for, listen, pitch_hz, put, recording, steepest, to_the_end, tone

SMOOTH = 0.03  # The hum's own steepest step is 0.013; a click in it is up to 0.8.


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    return tmp_path_factory.mktemp("media")


@pytest.fixture(scope="module")
def hum(media):
    """It swells in and out, because Opus rings at a sudden edge."""
    return recording(
        media, tone(123, 3) * np.interp(np.arange(72_000), [0, 2400, 69_600, 72_000], [0, 1, 1, 0])
    )


@pytest.fixture(scope="module")
def scale(media):
    """Its pitch in Hz is 200 plus 100 for each whole second."""
    return recording(media, np.concatenate([tone(200 + 100 * second, 1) for second in range(5)]))


@pytest.fixture
def renderer(media):
    return Renderer(media)


def test_at_normal_speed_the_samples_pass_unchanged(renderer, media, hum):
    sound, reports = to_the_end(renderer, Play(1, hum, 0))
    source, _ = soundfile.read(media / hum.id, dtype="float32")
    inside = slice(FADE_FRAMES, len(source) - FADE_FRAMES)
    assert np.array_equal(sound[inside], source[inside])
    assert (reports[49], reports[-1]) == (Heard(1, 1.0), Heard(1, 3.0, "ended"))


@pytest.mark.parametrize("speed", [0.8, 1.1, 1.5, 2.5])
@pytest.mark.parametrize("voice_hz", [70, 230])
def test_speed_changes_length_but_not_pitch_or_level(renderer, media, speed, voice_hz):
    voice = recording(media, tone(voice_hz, 2, 0.3) + tone(3 * voice_hz, 2, 0.1))
    sound, _ = to_the_end(renderer, Play(1, voice, 0, speed=speed))
    assert len(sound) / AUDIO_RATE == pytest.approx(2 / speed, abs=0.05)
    steady = sound[2400:-2400]
    assert pitch_hz(steady) == pytest.approx(voice_hz, abs=2)
    # A splice out of phase would cancel, and dent the level.
    assert steady.reshape(-1, BLOCK_FRAMES).max(axis=1).min() > 0.36


@pytest.mark.parametrize("speed", [1, 1.5])
def test_the_position_is_that_of_the_sound(renderer, scale, speed):
    sound, reports = to_the_end(renderer, Play(1, scale, 0.5, speed=speed, skips=(Span(1.3, 3.5),)))
    seconds = set()
    for block, report in zip(sound.reshape(-1, BLOCK_FRAMES), reports, strict=True):
        if report.position_s % 1 > 0.06 and not 3.5 <= report.position_s < 3.56:
            seconds.add(second := int(report.position_s))
            assert pitch_hz(block) == 200 + 100 * second
    assert seconds == {0, 1, 3, 4}


@settings(max_examples=30)
@given(st.floats(0, 3.2), st.just(1) | st.floats(0.8, 2.5), st.lists(st.floats(0, 3.5), max_size=12))
def test_any_skips_at_any_speed_are_passed_over_without_a_click(media, hum, start_s, speed, edges):
    edges.sort()
    skips = tuple(map(Span, edges[::2], edges[1::2]))
    sound, reports = to_the_end(Renderer(media), Play(1, hum, start_s, speed=speed, skips=skips))
    left_s = max(3 - start_s, 0) - sum(max(min(end, 3) - max(start, start_s), 0) for start, end in skips)
    assert len(sound) / AUDIO_RATE == pytest.approx(left_s / speed, abs=0.06)
    assert steepest(sound) < SMOOTH
    assert reports[-1] == Heard(1, 3.0, "ended")
    places = [report.position_s for report in reports]
    assert places == sorted(places)
    assert not any(start + 1e-4 < place < end - 1e-4 for place in places[:-1] for start, end in skips)


def test_no_cut_clicks(renderer, media, hum):
    prompts = (put(media, tone(150, 0.313) * np.hanning(7512)),) * 2
    plays = [Play(1, hum, 0.4), Play(2, hum, 1.234, speed=2), None, Play(3, hum, 2, prompts), Play(4, hum, 1)]
    parts = []
    for play, volume in zip([*plays, None], [1, 0.2, 1, 1, 0, 1], strict=True):
        renderer.wanted, renderer.volume = play, volume
        parts.append(listen(renderer, 0.5))
    assert steepest(np.concatenate(parts)) < SMOOTH


def test_prompts_come_first_in_order_at_normal_speed(renderer, media, scale):
    prompts = (put(media, tone(900, 0.5)), "missing.opus", put(media, tone(700, 0.5)))
    sound, reports = to_the_end(renderer, Play(1, scale, 4, prompts, speed=2))
    assert [pitch_hz(half) for half in sound[:36_000].reshape(3, -1)] == [900, 700, 600]
    assert set(reports[:50]) == {Heard(1, 4, "prompting")}
    assert reports[50].status == "sounding"


def test_a_take_without_a_recording_ends_with_its_prompts(renderer, hum):
    _, reports = to_the_end(renderer, Play(1, None, 7, (hum.id,)))
    assert (len(reports), reports[-1]) == (151, Heard(1, 7, "ended"))
    assert to_the_end(renderer, Play(2, None, 0))[1] == [Heard(2, 0, "ended")]


@pytest.mark.parametrize("start_s", [0, 4.5])
@pytest.mark.parametrize("damage", ["missing", "empty", "junk", "cut", "short", "stereo"])
def test_a_damaged_recording_fails(renderer, media, scale, damage, start_s):
    path = media / put(media, np.zeros((120_000, 2)) if damage == "stereo" else tone(123, 2))
    whole = (media / scale.id).read_bytes()
    content = {"empty": b"", "junk": b"junk" * 999, "cut": whole[: len(whole) // 2]}
    if damage in content:
        path.write_bytes(content[damage])
    bad = entry_for("f" * 64 + ".opus" if damage == "missing" else path.name, 5)
    assert to_the_end(renderer, Play(1, bad, start_s))[1][-1].status == "failed"
    assert to_the_end(renderer, Play(2, scale, 4.9))[1][-1].status == "ended"


@pytest.mark.parametrize("cue", Cue)
def test_a_cue_sounds_alone_or_over_the_recording_without_delaying_it(media, hum, cue):
    plain, cued, paused = Renderer(media), Renderer(media), Renderer(media)
    plain.wanted = cued.wanted = Play(1, hum, 0)
    cued.cue(cue)
    paused.cue(cue)
    alone = listen(paused, 0.6)
    assert 0.05 < np.abs(alone).max() <= 0.1
    assert steepest(alone) < 0.05
    assert np.allclose(listen(cued, 0.6), listen(plain, 0.6) + alone, atol=1e-6)


def test_cues_differ():
    for one, other in combinations(map(sound_of, Cue), 2):
        assert len(one) != len(other) or np.corrcoef(one, other)[0, 1] < 0.6


def test_volume_scales_and_gives_way_rather_than_clip(renderer, media):
    swell = recording(media, np.concatenate([tone(125, 1, 0.1), tone(125, 1, 0.1) + tone(125, 1, 0.8)]))
    renderer.volume = 4
    sound, _ = to_the_end(renderer, Play(1, swell, 0))
    assert sound[6000:18000].max() == pytest.approx(0.4, abs=0.03)
    assert 0.95 < np.abs(sound).max() <= 1 + 1e-6
    loud = sound[30000:42000]
    assert loud.std() == pytest.approx(loud.max() / 2**0.5, rel=0.03)  # Still a sine.


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
def test_resampling_keeps_a_tone_pure(rate):
    source = np.pad(tone(3001, 1).astype(np.float32), (TAPS, 0))
    blocks = [source[at : at + TAPS + BLOCK_FRAMES] for at in range(0, AUDIO_RATE, BLOCK_FRAMES)]
    sound = np.concatenate(list(map(Resampler(rate), blocks)))
    assert len(sound) == len(blocks) * BLOCK_S * rate
    ideal = 0.4 * np.cos(2 * np.pi * 3001 * (np.arange(rate) / rate - 8 / AUDIO_RATE))
    assert np.abs(sound - ideal)[100:].max() < 0.002
