import os
import subprocess
import sys
import time

import pytest

from newscomm_device.audio.renderer import Renderer
from newscomm_device.player.messages import Play
from newscomm_device.settings import DEFAULT_PINS, Settings
from newscomm_device.shelf import load_shelf
from newscomm_shared.cli import main
from newscomm_shared.settings import load_settings
from newscomm_shared.usage import Usage
from tests.device.boxes import make_box

# The sound card, faked: it takes ten blocks, says so, and then plays at a crawl.
FAKE_CARD = """
import time
class PortAudioError(Exception): pass
class OutputStream:
    latency, blocks = 0.04, 0
    def __init__(self, **options): pass
    def __enter__(self): return self
    def __exit__(self, *error): pass
    def write(self, block):
        self.blocks += 1
        if self.blocks == 10: print("sounding", flush=True)
        if self.blocks >= 10: time.sleep(0.5)
"""


def start_player(home, **environment):
    command = [sys.executable, "-m", "newscomm_shared", "device", "run", "--home", home.root]
    environment = {**os.environ, "GPIOZERO_PIN_FACTORY": "mock", **environment}
    text = home.settings.read_text().replace("# bus = 1", "bus = 999")
    home.settings.write_text(text.replace('# device = "USB"', 'device = "no such card"'))
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("server", ['box "é" \\1', "pi@host:", "rsync://host/box"])
def test_init_writes_settings_once(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    assert main(["device", "init", "--home", "d", "--server", server]) == 0
    assert main(["device", "init", "--home", "d", "--server", server]) == 0
    assert main(["device", "init", "--home", "d", "--server", "other"]) == 1
    settings = load_settings(tmp_path / "d/device.toml", Settings)
    assert settings.sync.server == (server if ":" in server else str(tmp_path / server))
    assert settings.buttons == DEFAULT_PINS


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play = 27", "buttons.restart is 27, the pin of play"),
        ("play = 40", "buttons.play is 40; use a BCM pin"),
        ("paly = 17", "buttons.paly is not a key"),
    ],
)
def test_a_bad_setting_names_the_file_the_key_and_the_fix(tmp_path, capsys, line, message):
    home = make_box(tmp_path)
    home.settings.write_text(home.settings.read_text().replace("play = 17", line))
    assert main(["device", "list", "--home", str(tmp_path)]) == 1
    assert f"{home.settings}: {message}" in capsys.readouterr().err


def test_a_bad_script_presses_nothing(tmp_path, capsys):
    home = make_box(tmp_path, "One")
    assert main(["device", "simulate", "--home", str(tmp_path), "--keys", "drop wait:-1"]) == 1
    assert "'wait:-1'" in capsys.readouterr().err
    assert not home.usage.exists()


def test_a_position_trails_the_renderer_by_the_latency(tmp_path):
    home = make_box(tmp_path, "One")
    renderer = Renderer(home.media)
    renderer.wanted = Play(1, load_shelf(home).entries[0], 5.0)
    for _ in range(50):
        renderer.render(latency_s=0.1)
    assert renderer.heard.position_s == pytest.approx(5.9)


def test_sigterm_saves_the_place(tmp_path):
    home = make_box(tmp_path / "box", "One")
    (tmp_path / "sounddevice.py").write_text(FAKE_CARD)
    with start_player(home, PYTHONPATH=str(tmp_path)) as player:
        first = player.stdout.readline()
        player.terminate()
    assert (first, player.returncode) == ("sounding\n", 0)
    assert Usage.load(home.usage).recordings["One"].position_s > 0.1


def test_missing_hardware_is_named_and_nothing_passes_unheard(tmp_path):
    home = make_box(tmp_path, "One")
    with start_player(home) as player:
        lines = sorted(player.stderr.readline() for _ in range(3))
        time.sleep(0.3)
        player.terminate()
    assert [line[:10] for line in lines] == ["No display", "No sound c", "Playing fr"]
    assert player.returncode == 0
    assert not home.usage.exists()
