import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from newscomm_device.settings import DEFAULT_PINS, Settings, first_settings
from newscomm_device.store.boot_time import reached_s
from newscomm_shared.cli import main
from newscomm_shared.settings import load_settings
from newscomm_shared.toc import OUTBOX, TOC_FILE, Toc
from newscomm_shared.usage import Usage
from tests.device.boxes import device, make_box
from tests.running import eventually

# The sound card, faked. At its third write it names the modules that were loaded before its first.
FAKE_CARD = """
import sys, time
class PortAudioError(Exception): pass
class RawOutputStream:
    latency, samplerate, write_available, writes, loaded = 0.04, 24000, 0, 0, ()
    def __init__(self, **options): pass
    start = stop = close = lambda self: None
    def write(self, block):
        self.writes += 1
        self.loaded = self.loaded or list(sys.modules)
        if self.writes == 3: print(*self.loaded, flush=True)
        time.sleep(block.nbytes / 4 / self.samplerate)
"""
FAKE_PINS = "BCM, OUT, LOW = 11, 0, 0; setmode = setup = output = cleanup = lambda *_, **__: None"

# The command, without the limits after which it gives up on a slow card, so that a busy machine is not one.
PATIENT = """
import sys
from newscomm_shared.cli import main
from newscomm_device.audio import speaker
from newscomm_device.daemon import main as daemon
speaker.HANG_S = daemon.HEAD_START_S = float("inf")
if "selftest" in sys.argv:
    from newscomm_device.checks import selftest
    selftest.PATIENCE_S = float("inf")
sys.exit(main())
"""


@pytest.fixture
def card(tmp_path):
    (tmp_path / "RPi").mkdir()
    (tmp_path / "RPi" / "GPIO.py").write_text(FAKE_PINS)
    (tmp_path / "sounddevice.py").write_text(FAKE_CARD)
    return os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))


def edit(home, old, new):
    home.settings.write_text(home.settings.read_text().replace(old, new))


@contextmanager
def started(home, name, **environment):
    """Run a command with nothing of this machine's in reach: no I2C bus, card or keyboard."""
    edit(home, "# bus = 1", "bus = 999")
    edit(home, '# device = "USB"', 'device = "no such card"')
    edit(home, '# jump = "coarse"', f'folder = "{home.root}"')
    environment = {**os.environ, "GPIOZERO_PIN_FACTORY": "mock", **environment}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", PATIENT, "device", name, "--home", home.root]
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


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
        ("play = 27", "buttons.restart is 27, the pin of buttons.play"),
        ("play = 40", "buttons.play is 40; use a BCM pin"),
        ("paly = 17", "buttons.paly is not a key"),
    ],
)
def test_a_bad_setting_names_the_file_the_setting_and_the_fix(tmp_path, capsys, line, message):
    home = make_box(tmp_path)
    edit(home, "play = 17", line)
    assert main(["device", "list", "--home", str(tmp_path)]) == 1
    assert f"{home.settings}: {message}" in capsys.readouterr().err


def test_a_bad_script_presses_nothing(tmp_path, capsys):
    home = make_box(tmp_path, "One")
    assert main(["device", "simulate", "--home", str(tmp_path), "--keys", "drop wait:-1"]) == 1
    assert "'wait:-1'" in capsys.readouterr().err
    assert not home.usage.exists()


def test_sound_comes_before_other_hardware_is_loaded_and_sigterm_saves_the_place(tmp_path, card):
    home = make_box(tmp_path / "box", "Één")
    with started(home, "run", PYTHONPATH=card) as player:
        loaded = set(player.stdout.readline().split())
    assert "soundfile" in loaded
    assert not loaded & {"gpiozero", "smbus2", "RPLCD", "anyascii", "newscomm_device.daemon.hardware"}
    assert player.returncode == 0
    assert Usage.load(home.usage).recordings["Één"].position_s > 0.1


def test_missing_hardware_is_named_and_nothing_passes_unheard(tmp_path):
    home = make_box(tmp_path, "One")
    with started(home, "run") as player:
        lines = sorted(player.stderr.readline() for _ in range(3))
        time.sleep(0.3)
    assert [line[:10] for line in lines] == ["No display", "No sound c", "Playing fr"]
    assert player.returncode == 0
    assert device(home, "list", "--json")[0]["position_s"] == 0


def test_sound_goes_on_without_gpio(tmp_path, card):
    home = make_box(tmp_path / "box", "One")
    edit(home, "# [ignition]", '[ignition]\nsense_pin = 16\nshutdown = ["false"]')
    with started(home, "run", PYTHONPATH=card, GPIOZERO_PIN_FACTORY="absent") as player:
        lines = sorted(player.stderr.readline() for _ in range(4))
        assert player.stdout.readline()
        eventually(lambda: reached_s(home, "sound"))
    assert [line[:10] for line in lines] == ["No buttons", "No display", "No ignitio", "Playing fr"]
    assert player.returncode == 0


def selftest(home, **environment):
    with started(home, "selftest", **environment) as process:
        output, _ = process.communicate()
    rows = (line.split() for line in output.splitlines() if line.startswith(("ok", "FAIL")))
    return process.returncode, {name: verdict for verdict, name, *_ in rows}


def test_the_selftest_passes_a_sound_box(tmp_path, card):
    home = make_box(tmp_path / "box")
    edit(home, '# wiring = "i2c"', 'wiring = "parallel"')
    (outbox := home.root / "no-server" / OUTBOX).mkdir(parents=True)
    Toc(library="test", generation=1).save(outbox / TOC_FILE)
    checks = ["buttons", "display", "sound", "server", "imports", "decode", "stretch"]
    assert selftest(home, PYTHONPATH=card) == (0, dict.fromkeys(checks, "ok"))


def test_the_selftest_goes_on_past_each_failure(tmp_path):
    code, verdicts = selftest(make_box(tmp_path), GPIOZERO_PIN_FACTORY="absent")
    assert (code, verdicts["stretch"]) == (1, "ok")
    assert {verdicts[name] for name in ("buttons", "display", "sound", "server")} == {"FAIL"}


def test_every_commented_setting_works_together(tmp_path):
    path = tmp_path / "device.toml"
    text = re.sub(r"(?m)^# (\w+ = |\[)", r"\1", first_settings("host:"))
    path.write_text(text.replace('wiring = "i2c"', 'wiring = "parallel"'))
    settings = load_settings(path, Settings)
    assert (settings.ignition.hold_pin, settings.display.parallel_pins["d7"]) == (26, 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("play = 17", "play = 2", "buttons.play is 2, the pin of the display's I2C bus"),
        ("# [ignition]", "[ignition]\nsense_pin = 17", "ignition.sense_pin is 17, the pin of buttons.play"),
        ("# bus = 1", 'wiring = "parallel"\npins.e = 5', "buttons.previous is 5, the pin of display.pins.e"),
        ("# bus = 1", "pins.e = 16", "display.pins is for a display without a backpack"),
    ],
)
def test_pins_that_clash_are_refused(tmp_path, capsys, old, new, message):
    edit(make_box(tmp_path), old, new)
    assert main(["device", "list", "--home", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err
