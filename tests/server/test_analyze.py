import json

import numpy as np
import pytest

from newscomm_shared.cli import main
from newscomm_shared.toc import AUDIO_RATE
from tests.server.analysis.programmes import read_rttm
from tests.server.audio.sounds import samples_of, save


@pytest.fixture(scope="module")
def talk(generated, tmp_path_factory):
    voices = [samples_of(generated / f"{name}.flac")[: 10 * AUDIO_RATE] for name in ("reporter", "host")]
    path = tmp_path_factory.mktemp("talk") / "talk.mp3"
    marks = [(0, 10, "His"), (10, 20, "Hers")]
    return str(save(path, np.concatenate(voices), AUDIO_RATE, tags={"title": r"$5 or $\6"}, chapters=marks))


def test_json_has_a_line_a_file_and_a_bad_file_stops_nothing(talk, tmp_path, capsys):
    missing = str(tmp_path / "missing.mp3")
    assert main(["analyze", missing, talk, "--json", "--threads", "1"]) == 1
    bad, good = map(json.loads, capsys.readouterr().out.splitlines())
    assert bad == {"file": missing, "error": "cannot be read: No such file or directory"}
    assert (good["file"], good["duration_s"]) == (talk, pytest.approx(20, abs=0.05))
    assert [chapter["title"] for chapter in good["chapters"]] == ["His", "Hers"]
    assert [speaker for _, _, speaker in good["turns"]] == ["S1", "S2"]
    assert good["coarse_jumps_s"] == pytest.approx([10], abs=1)
    assert set(good["coarse_jumps_s"]) < set(good["fine_jumps_s"])
    assert all(start < end for start, end in good["pauses"])


def test_rttm(talk, capsys):
    assert main(["analyze", talk, "--rttm"]) == 0
    assert [turn.speaker for turn in read_rttm(capsys.readouterr().out)] == ["S1", "S2"]


def test_summary_and_plot(talk, tmp_path, capsys):
    silence = str(save(tmp_path / "quiet.wav", np.zeros(48_000)))
    assert main(["analyze", talk, silence, "--plot", str(tmp_path / "talk.png")]) == 0
    summary = capsys.readouterr().out
    assert "2 voices, 2 turns" in summary
    assert "No speech found" in summary
    assert (tmp_path / "talk.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("words", [["--plot", "news.mp3"], ["--plot", "nowhere/x.png"], ["--threads", "0"]])
def test_bad_options_are_refused_before_any_work(words, capsys):
    with pytest.raises(SystemExit):
        main(["analyze", "x.mp3", *words])
    assert f"argument {words[0]}" in capsys.readouterr().err
