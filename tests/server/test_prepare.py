import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy import signal

from newscomm_server.analysis.prepare import analyze, prepare
from newscomm_server.analysis.scoring import score
from newscomm_server.audio.decode import AudioError
from newscomm_shared.jumps import COARSE, FINE, landings_s
from newscomm_shared.toc import AUDIO_RATE
from tests.server.analysis.programmes import read_rttm
from tests.server.audio.sounds import level_db, samples_of, save, tone


@pytest.fixture(scope="module")
def programme(real_or_generated, tmp_path_factory):
    """The first 100 s of a newscast, its true phrases, and what `prepare` makes of it."""
    folder = tmp_path_factory.mktemp("programme")
    newscast = real_or_generated("newscasts/plain1.mp3", "bulletin.mp3")
    samples = samples_of(newscast)[: 100 * AUDIO_RATE + 7]
    path = save(folder / "news.wav", samples, AUDIO_RATE)
    truth = [t for t in read_rttm(newscast.with_suffix(".rttm").read_text()) if t.start_s < 99]
    return path, truth, prepare(path, folder / "news.opus", threads=1), folder / "news.opus"


def test_speaker_changes_are_found(programme):
    _, truth, structure, _ = programme
    result = score(truth, structure.turns)
    assert result.hit_rate >= 0.85
    assert result.false_alarm_rate <= 0.15


def test_the_opus_is_small_and_on_the_timeline_of_the_structure(programme):
    path, _, structure, opus = programme
    heard, rate = soundfile.read(opus, dtype="float32")
    assert (rate, heard.shape) == (AUDIO_RATE, (round(structure.duration_s * AUDIO_RATE),))
    end = slice(90 * rate, 99 * rate)
    lag = signal.correlate(heard[end], samples_of(path)[end], "same").argmax() - 9 * rate // 2
    assert abs(lag) <= 3
    assert np.abs(heard).max() < 1
    assert opus.stat().st_size * 8 / structure.duration_s < 26_000


def test_fine_jumps_land_in_quiet_just_before_speech(programme):
    _, _, structure, opus = programme
    heard = samples_of(opus)
    landings = [round(time_s * AUDIO_RATE) for time_s in landings_s(structure, FINE)]
    rises_db = [
        level_db(heard[at : at + AUDIO_RATE // 2]) - level_db(heard[at : at + 480]) for at in landings
    ]
    assert len(landings) >= 10
    assert min(rises_db) > 10


def test_the_result_is_the_same_on_any_number_of_threads(programme, tmp_path):
    path, _, structure, opus = programme
    shares = []
    assert prepare(path, tmp_path / "again", threads=3, progress=shares.append) == structure
    assert (tmp_path / "again").read_bytes() == opus.read_bytes()
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_quiet_guest_is_speech_and_not_a_pause(real_or_generated, tmp_path):
    samples = samples_of(real_or_generated("speakers/1089.opus", "reporter.flac"))[: 40 * AUDIO_RATE]
    even = analyze(save(tmp_path / "even.wav", samples, AUDIO_RATE))
    samples[20 * AUDIO_RATE :] /= 20
    uneven = analyze(save(tmp_path / "uneven.wav", samples, AUDIO_RATE))
    assert np.diff(uneven.pauses).sum() == pytest.approx(np.diff(even.pauses).sum(), abs=1)
    assert {turn.speaker for turn in uneven.turns} == {"S1"}


def test_silence_is_measured_but_not_prepared(tmp_path):
    path = save(tmp_path / "x.mp3", np.zeros(48_000 * 5))
    assert analyze(path).duration_s == pytest.approx(5, abs=0.05)
    with pytest.raises(AudioError, match="silent"):
        prepare(path, tmp_path / "x.opus")
    assert not (tmp_path / "x.opus").exists()


@pytest.mark.parametrize("seconds", [0.005, 0.02, 0.512, 32])
def test_a_sound_without_speech_keeps_its_length(tmp_path, seconds):
    structure = prepare(save(tmp_path / "x.wav", tone(440, seconds)), tmp_path / "x.opus")
    assert structure.duration_s == pytest.approx(seconds, abs=0.001)


def test_music_has_no_turns_but_jumps_still_cross_it(real_or_generated):
    structure = analyze(real_or_generated("music/hungarian_dance.ogg", "tune.flac"))
    assert structure.turns == ()
    assert landings_s(structure, COARSE) == pytest.approx(
        structure.duration_s * np.array([1, 2]) / 3, abs=0.1
    )
    assert np.diff([0, *landings_s(structure, FINE), structure.duration_s]).max() <= FINE.range_s + 1e-6


def test_cached_models_need_neither_their_builder_nor_the_network(programme, tmp_path):
    script = (
        "import sys; from pathlib import Path; from newscomm_server.analysis.prepare import prepare\n"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and print(event))\n"
        "prepare(Path(sys.argv[1]), Path(sys.argv[2])); print('onnx' in sys.modules)"
    )
    command = [sys.executable, "-c", script, programme[0], tmp_path / "x.opus"]
    assert subprocess.check_output(command, text=True) == "False\n"


def test_a_missing_model_is_named_in_one_line(tmp_path):
    command = [sys.executable, "-m", "newscomm_shared", "analyze", save(tmp_path / "x.wav", tone(440, 1))]
    offline = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("newscomm: cannot download the model onnx-community/")
