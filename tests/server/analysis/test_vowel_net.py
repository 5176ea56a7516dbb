import subprocess
import sys

import numpy as np
import pytest

from benchmarks.rule_1996 import landings_s
from newscomm_server.analysis.prepare import analyze
from newscomm_server.analysis.vowel_net import invert_short_runs, speech_flags
from newscomm_shared.structure import Span, Structure, Turn
from newscomm_shared.toc import AUDIO_RATE
from tests.server.audio.sounds import samples_of, save


def test_the_weakest_fifth_is_silence_but_for_single_frames():
    energy = np.ones(40, np.float32)
    energy[[5, 20, 21, 22, 24, 25, 26, 27]] = 0
    assert np.flatnonzero(~speech_flags(energy)).tolist() == list(range(20, 28))


def test_runs_under_five_seconds_are_inverted():
    tags = np.array([1, 0, 1, 0, 1, 0], bool)
    assert invert_short_runs(tags, np.array([6.0, 2, 6, 6, 4, 6])).tolist() == [1, 1, 1, 0, 0, 0]


def test_two_readers_are_told_apart_the_same_on_any_threads(data, tmp_path):
    his, hers = (samples_of(data / "speakers" / f"{name}.opus")[: 15 * AUDIO_RATE] for name in (1089, 1580))
    path = save(tmp_path / "talk.wav", np.concatenate([his, np.zeros(AUDIO_RATE // 2), hers]), AUDIO_RATE)
    structure = analyze(path, method="vowel-net", threads=1)
    assert structure.turns[0].speaker == "S1"
    assert structure.turns[1].start_s == pytest.approx(15.5, abs=1)
    assert analyze(path, method="vowel-net", threads=2) == structure


@pytest.mark.parametrize("length_s", [0.01, 0.07, 0.3, 8])
@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_of_any_length_end_well(length_s, level, tmp_path):
    noise = np.random.default_rng(0).normal(0, level, int(length_s * AUDIO_RATE))
    structure = analyze(save(tmp_path / "x.wav", noise, AUDIO_RATE), method="vowel-net", threads=1)
    assert all(0 <= start_s < end_s <= structure.duration_s for start_s, end_s, _ in structure.turns)
    assert level or not structure.turns


def test_the_fast_method_does_not_wait_for_scikit_learn_or_librosa():
    code = "import sys, newscomm_server.analysis.prepare; assert not {'sklearn', 'librosa'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_1996_jump_takes_a_change_of_speaker_or_else_the_longest_pause():
    pauses = Span(10, 11), Span(30, 30.2), Span(50, 51), Span(70, 72), Span(190, 193)
    turns = Turn(0, 30, "a"), Turn(30.2, 200, "b")
    assert landings_s(Structure(duration_s=200, pauses=pauses, turns=turns)) == [30.2, 72, 132, 192, 193]
