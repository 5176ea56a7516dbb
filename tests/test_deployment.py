"""Quick checks of the units and playbooks. `make test-deploy` runs them for real."""

import runpy
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_shared.systemd import Watchdog

CHECKOUT = Path(__file__).parents[1]
to_toml = runpy.run_path(CHECKOUT / "ansible/filter_plugins/toml.py")["to_toml"]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture(params=["plain", "with ignition"])
def units(request, tmp_path):
    """The units, with a stand-in for the program that is not installed here."""
    shutil.copytree(CHECKOUT / "systemd", tmp_path, dirs_exist_ok=True)
    if request.param == "plain":
        shutil.rmtree(tmp_path / "newscomm-player.service.d")
    for unit in tmp_path.glob("*.service"):
        text = unit.read_text()
        for side in ("box", "server"):
            text = text.replace(f"/opt/newscomm/{side}/current/bin/newscomm", "/bin/true")
        unit.write_text(text)
    return tmp_path


def test_systemd_finds_no_fault_in_the_units(units):
    done = run("systemd-analyze", "verify", *units.glob("*.service"), *units.glob("*.timer"))
    assert done.returncode == 0 and "newscomm" not in done.stderr, done.stderr


def test_each_service_has_an_exposure_of_3_or_less(units):
    for unit in units.glob("*.service"):
        done = run("systemd-analyze", "security", "--offline=true", "--threshold=30", unit)
        assert done.returncode == 0 and "exposure level" in done.stdout, done.stdout + done.stderr


def test_the_watchdog_says_ready_and_then_alive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        Watchdog().feed()
        assert systemd.recv(99) == b"READY=1"
        assert b"WATCHDOG=1" in systemd.recv(99).split()
    Watchdog().feed()  # With nobody listening.


scalars = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


@given(st.dictionaries(st.text(), values, max_size=4))
def test_inventory_settings_become_the_same_toml(settings):
    assert tomllib.loads(to_toml(settings)) == settings


@pytest.mark.parametrize(
    ("words", "settings", "complaint"),
    [
        (["box", "18"], {"buttons": {"play": 17}}, ""),
        (["box"], {"buttons": {"play": 5, "next": 5}}, "box_settings: buttons.next is 5, the pin of"),
        (["box", "18"], {"ignition": {"sense_pin": 18}}, "sense_pin is 18, a pin of the I2S sound card"),
        (["server"], {"watch": [{"path": "/mnt/nas", "kind": "book"}]}, ""),
        (["server"], {"library_gb": 0}, "server_settings: library_gb is 0"),
    ],
)
def test_preflight_checks_settings_with_nothing_but_python(words, settings, complaint):
    link = {"sync": {"server": "newscomm@study:"}} if words[0] == "box" else {}
    script = CHECKOUT / "ansible/roles/release/files/check_settings.py"
    done = run(sys.executable, "-S", script, *words, input=to_toml(settings | link))
    assert complaint in done.stderr and bool(done.returncode) == bool(complaint), done.stderr
