import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_server.audio.level import CEILING, Levelled
from newscomm_server.audio.tape import blank_tape
from newscomm_shared.toc import AUDIO_RATE
from tests.server.audio.sounds import level_db, samples_of, tone


def levelled(samples):
    with blank_tape(AUDIO_RATE) as tape:
        tape.append(samples)
        return np.concatenate(list(Levelled(tape).blocks()))


@pytest.mark.parametrize("gain", [0.01, 1, 3])
def test_a_tone_comes_out_at_the_target(gain):
    # At 1 kHz, LUFS and decibels of mean power agree.
    assert level_db(levelled(gain * tone(1000, 5, AUDIO_RATE))) == pytest.approx(-16, abs=1)


def test_a_quiet_guest_matches_the_host(real_or_generated):
    samples = samples_of(real_or_generated("speakers/1089.opus", "reporter.flac"))[: 60 * AUDIO_RATE]
    samples[30 * AUDIO_RATE :] /= 20
    host, guest = np.split(levelled(samples), 2)
    assert level_db(guest) == pytest.approx(level_db(host), abs=2)


def test_the_hiss_of_a_long_pause_is_not_brought_up(real_or_generated):
    speech = samples_of(real_or_generated("speakers/1089.opus", "reporter.flac"))[: 10 * AUDIO_RATE]
    hiss = np.random.default_rng(1).normal(0, speech.std() / 30, len(speech))
    before, pause, _ = np.split(levelled(np.concatenate([speech, hiss, speech])), 3)
    assert level_db(pause) < level_db(before) - 20


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(1, 60_000), st.sampled_from([0, 1e-4, 0.02, 1, 50])), min_size=1, max_size=6
    )
)
def test_nothing_clips_and_no_sample_is_lost(bursts):
    noise = np.random.default_rng(1)
    samples = np.concatenate([noise.laplace(0, size, length) for length, size in bursts])
    result = levelled(samples)
    assert len(result) == len(samples)
    assert np.abs(result).max() <= CEILING * 1.01
