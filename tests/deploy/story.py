"""`make test-deploy`: the life of an installation, in order. Each step builds on those before it."""

import json
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile

from newscomm_server.audio.synthesis import speak
from newscomm_server.settings import Settings
from newscomm_shared.toc import AUDIO_RATE
from tests.deploy.household import WIFI, Household, changes
from tests.deploy.machines import eventually

INCOMING = "/var/lib/newscomm/server/incoming"


@pytest.fixture(scope="module")
def house():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, ExitStack() as cleanup:
        yield Household(cleanup, Path(folder))


def position_s(box):
    return json.loads(box.sudo("newscomm device list --json").splitlines()[0])["position_s"]


def release(machine, side="box"):
    return machine.path(f"/opt/newscomm/{side}/current").readlink()


def hear(house):
    with house.sink.recording() as tape:
        tape.wait_for(lambda samples: np.abs(samples).max() > 0.05)


@contextmanager
def keeping_its_place(house):
    """Check that the car plays on afterwards, from about where it was."""
    eventually(lambda: position_s(house.car) > 20)
    before_s, began_s = position_s(house.car), time.monotonic()
    player = house.car.show("player", "InvocationID")
    yield
    eventually(lambda: house.car.show("player", "InvocationID") not in (player, ""))
    eventually(lambda: house.car.show("player", "ActiveState") == "active")
    hear(house)
    first_s = position_s(house.car)
    resumed_s = eventually(lambda: (now_s := position_s(house.car)) != first_s and now_s)
    # It goes back to the start of a sentence, and the saved place lags by a few seconds.
    assert before_s - 10 < resumed_s < before_s + time.monotonic() - began_s + 10


@contextmanager
def edited(house, name, old, new):
    path = house.checkout / name
    text = path.read_text() if path.exists() else ""
    assert old in text
    path.write_text(text.replace(old, new, 1))
    yield
    path.write_text(text) if text else path.unlink()


def test_a_pin_clash_is_refused_before_anything_is_installed(house):
    clash = {"box_audio": "i2s", "box_settings": {"buttons": {"play": 18}}}
    said = house.play("site.yml", "--limit=car", "-e", json.dumps(clash), works=False)
    assert "buttons.play is 18, a pin of the I2S sound card" in said
    assert changes(said) == {"car": 0}


def test_one_playbook_sets_up_the_server_and_a_box(house):
    assert "swordfish" not in house.play("site.yml", "--limit=study,car", "--diff", "-v")
    assert house.server.show("server", "ActiveState") == house.car.show("player", "ActiveState") == "active"
    assert "i2c_arm=on" in house.car.path("/boot/firmware/config.txt").read_text()
    numpy = house.car.sudo("/opt/newscomm/box/current/bin/python -c 'import numpy; print(numpy.__file__)'")
    assert numpy.startswith("/usr/lib/python3/dist-packages")
    assert not list(house.server.path("/opt/newscomm").glob("server/libraries/*/lib/*/*/nvidia*"))
    assert house.server.sudo("/opt/newscomm/server/current/bin/python -V").startswith("Python 3.14")


def test_sshd_is_set_up_as_add_box_prints_it(house):
    command = house.car.sudo(f"newscomm device init --server newscomm@{house.server.address}:").splitlines()[
        -1
    ]
    printed = house.server.sudo(command)
    assert printed[printed.index("Match User") :] in house.server.path("/etc/ssh/sshd_config").read_text()
    assert "strictmodes yes" in house.server.sudo("sshd -T -C user=newscomm")


def test_a_dropped_file_is_synced_and_played(house):
    sentences = speak(Settings.voice, [f"This is mile {number} of the road." for number in range(1, 5)])
    soundfile.write(house.server.path("/srv/road.wav"), np.tile(np.concatenate(sentences), 90), AUDIO_RATE)
    house.server.ssh(
        f"umask 077; mkdir {INCOMING}/books/Road && cat /srv/road.wav >{INCOMING}/books/Road/1.wav"
    )
    eventually(lambda: '"ready"' in house.server.sudo("newscomm server list --json"), timeout_s=600)

    def wifi_comes_up():
        house.car.sudo("/etc/NetworkManager/dispatcher.d/90-newscomm wlan0 up")
        eventually(lambda: house.car.show("sync", "ActiveState") == "inactive")
        return "Road" in house.car.sudo("newscomm device list")

    eventually(wifi_comes_up)
    hear(house)
    assert house.car.show("player", "NRestarts") == "0"


def test_a_second_box_on_trixie_is_one_command(house):
    assert "sesame" not in house.play("site.yml", "--limit=van", "--diff", "-v")
    assert house.van.sudo("/opt/newscomm/box/current/bin/python -V").startswith("Python 3.13")
    assert house.van.show("player", "ActiveState") == "active"
    house.van.sudo("systemctl start newscomm-sync")
    assert "Road" in house.van.sudo("newscomm device list")
    profile = house.van.sudo("nmcli -g UUID,TYPE connection | grep wireless").partition(":")[0]
    fields = "802-11-wireless.ssid,802-11-wireless-security.psk"
    shown = house.van.ssh(f"sudo env LC_ALL=C.UTF-8 nmcli -s -e no -g {fields} connection show {profile}")
    assert shown.stdout.splitlines() == list(WIFI.values())


def test_one_setting_turns_voice_on(house):
    house.van.sudo("systemctl stop newscomm-player")
    assert "after the last word" in house.van.ssh("newscomm device selftest", check=False).stdout
    house.van.sudo("systemctl start newscomm-player")
    probe = "/opt/newscomm/box/current/bin/python -c 'import pocketsphinx'"
    assert "No module" in house.car.ssh(probe, check=False).stderr


def test_a_second_run_changes_nothing(house):
    assert changes(house.play("site.yml")) == {"study": 0, "car": 0, "van": 0}
    assert house.van.show("player", "NRestarts") == house.server.show("server", "NRestarts") == "0"


def test_a_frozen_player_is_restarted_and_resumes(house):
    with keeping_its_place(house):
        house.car.sudo("systemctl kill --signal=STOP newscomm-player")
    assert "Watchdog timeout" in house.car.sudo("journalctl -u newscomm-player")


def test_a_reboot_keeps_the_place(house):
    with keeping_its_place(house):
        house.car.halt()
        house.car.boot()


def test_an_upgrade_keeps_the_place(house):
    old = release(house.car), release(house.server, "server")
    (house.checkout / "shared/newscomm_shared/novelty.py").write_text("NEW = True\n")
    with keeping_its_place(house):
        house.play("site.yml", "--limit=study,car")
    assert release(house.car) != old[0] and release(house.server, "server") != old[1]
    house.car.sudo("/opt/newscomm/box/current/bin/python -c 'import newscomm_shared.novelty'")


def test_an_upgrade_that_fails_its_check_never_stops_the_player(house):
    old, player = release(house.car), house.car.show("player", "InvocationID")
    with edited(house, "device/newscomm_device/daemon/main.py", "import logging", "import no_such_library"):
        assert "no_such_library" in house.play("site.yml", "--limit=car", works=False)
    assert (release(house.car), house.car.show("player", "InvocationID")) == (old, player)


def test_a_player_that_crashes_gives_way_to_the_old_one_and_its_settings(house):
    old, settings = release(house.car), house.car.sudo("cat /var/lib/newscomm/box/device.toml")
    change = json.dumps({"box_settings": {"audio": {"latency_s": 0.2}}})
    crash = edited(house, "device/newscomm_device/daemon/main.py", "watchdog.feed()", "1 / 0")
    with crash, keeping_its_place(house):
        said = house.play("site.yml", "--limit=car", "-e", change, works=False)
    assert "ZeroDivisionError" in said and "the old one is running again" in said
    assert (release(house.car), house.car.sudo("cat /var/lib/newscomm/box/device.toml")) == (old, settings)


def test_a_server_that_migrates_and_crashes_gives_way_to_the_old_one(house):
    old, package = release(house.server, "server"), "server/newscomm_server"
    with (
        edited(house, f"{package}/library/migrations/999_new.sql", "", "CREATE TABLE novelty (id)"),
        edited(house, f"{package}/daemon.py", "watchdog.feed()", "1 / 0"),
    ):
        assert "the old one is running again" in house.play("site.yml", "--limit=study", works=False)
    assert release(house.server, "server") == old
    assert house.server.show("server", "ActiveState") == "active"
    assert '"ready"' in house.server.sudo("newscomm server list --json")


def test_parking_syncs_and_powers_off(house):
    house.van.sudo("systemctl stop newscomm-sync.timer newscomm-sync")
    status = house.van.path("/var/lib/newscomm/box/sync.json")
    status.unlink()
    house.van.write("/srv/pins/off", "")
    assert house.van.process.wait(timeout=180) == 0
    assert json.loads(status.read_text())["state"] == "done"
    house.van.path("/srv/pins/off").unlink()
    house.van.boot()


def test_a_revoked_box_is_refused_and_the_other_is_not(house):
    assert "the boxes are:" in house.play("revoke.yml", "-e", "box=cart", works=False)
    house.play("revoke.yml", "-e", "box=car")
    assert "refuses this box's keys" in house.car.ssh("newscomm device sync", check=False).stderr
    house.van.ssh("newscomm device sync")


def test_uninstalling_keeps_the_data(house):
    house.play("uninstall.yml")
    for machine in (house.server, house.car, house.van):
        left = "find /etc/systemd/system /usr/local/bin ! -type d -name 'newscomm*'; ls /opt/newscomm"
        left += "; systemctl list-units -q --state=active 'newscomm*'"
        assert machine.sudo(f"({left}) 2>/dev/null; true") == ""
    assert house.server.path(f"{INCOMING}/books/Road/1.wav").exists()
    assert house.car.path("/var/lib/newscomm/box/usage.json").exists()
