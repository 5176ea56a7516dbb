import json

import numpy as np
import pytest

from newscomm_server.analysis.scoring import rttm_lines
from newscomm_shared.cli import main
from newscomm_shared.structure import Turn
from newscomm_shared.toc import AUDIO_RATE
from tests.server.audio.sounds import samples_of, save

TURNS = [Turn(0, 10, "him"), Turn(10, 20, "her")]


@pytest.fixture
def talk(generated, tmp_path):
    voices = [samples_of(generated / f"{name}.flac")[: 10 * AUDIO_RATE] for name in ("reporter", "host")]
    marks = [(0, 10, "His"), (10, 20, "Hers")]
    return save(tmp_path / "talk.mp3", np.concatenate(voices), AUDIO_RATE, chapters=marks)


def test_references_beside_a_file_are_found_and_a_file_without_stops_nothing(talk, capsys):
    talk.with_suffix(".rttm").write_text("\n".join(rttm_lines("talk", TURNS)))
    talk.with_suffix(".stories").write_text("0:00 His\n0:10 Hers\n0:16 Unmarked\n")
    bare = save(talk.with_name("bare.wav"), np.zeros(48_000))
    assert main(["evaluate", str(talk), str(bare), "--json", "--threads", "1"]) == 1
    bad, good, total = map(json.loads, capsys.readouterr().out.splitlines())
    assert "no bare.rttm" in bad["error"]
    assert (good["hit_rate"], good["false_alarm_rate"], good["f1"]) == (1, 0, 1)
    assert good["indexing_accuracy"] > 0.8
    assert (good["stories"], good["stories_found"], good["landings_elsewhere"]) == (2, 1, 0)
    assert total == good | {"file": None, "files": 1}


def test_one_rttm_serves_several_files_and_the_total_adds_counts(talk, capsys):
    quiet = save(talk.with_name("quiet.wav"), np.zeros(3 * AUDIO_RATE), AUDIO_RATE)
    unheard = [Turn(0, 1, "a"), Turn(1, 2, "b"), Turn(2, 3, "a")]
    rttm = talk.with_name("all.rttm")
    rttm.write_text("\n".join(rttm_lines("quiet", unheard) + rttm_lines("talk", TURNS)))
    assert main(["evaluate", str(talk), str(quiet), "--rttm", str(rttm), "--threads", "1"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].split()[:4] == ["3", "33.3%", "0.0%", "50.0%"]


def test_the_reference_of_a_longer_recording_is_refused(tmp_path, capsys):
    short = save(tmp_path / "short.wav", np.zeros(48_000))
    short.with_suffix(".rttm").write_text("\n".join(rttm_lines("short", TURNS)))
    assert main(["evaluate", str(short), "--method", "vowel-net"]) == 1
    assert "its reference names 0:10" in capsys.readouterr().err
