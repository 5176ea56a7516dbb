"""The commands that people run to look around."""

import subprocess
import sys

import pytest

from tests.device.boxes import make_box
from tests.running import newscomm

MODEL_LIBRARIES = {"av", "ctranslate2", "librosa", "numpy", "onnxruntime", "pocketsphinx", "scipy", "sklearn"}


@pytest.mark.parametrize(
    "words", ["--help", "server status", "server list", "server sources", "server notes", "device list"]
)
def test_help_and_status_load_no_model_library(tmp_path, words):
    homes = {"server": ["--home", tmp_path / "server"], "device": ["--home", tmp_path / "box"]}
    newscomm("server", "init", *homes["server"])
    newscomm("device", "init", "--server", tmp_path, *homes["device"])
    command = [sys.executable, "-X", "importtime", "-m", "newscomm_shared", *words.split()]
    done = subprocess.run(
        [*command, *homes.get(words.split()[0], ())], capture_output=True, text=True, check=True
    )
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & MODEL_LIBRARIES


def test_the_bare_command_shows_its_help_and_version():
    assert "try a server and a simulated box" in newscomm()
    assert newscomm("--version").startswith("newscomm 0.")


def test_a_title_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    home = make_box(tmp_path, "Эхо")
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert "Radio: \\u042d" in newscomm("device", "list", "--home", home.root)
