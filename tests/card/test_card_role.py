"""The card role, on a folder that holds a Pi's files. Commands that reach a card are stand-ins."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROLES = Path(__file__).parents[2] / "ansible" / "roles"
CMDLINE = "console=tty1 root=PARTUUID=0a1b2c3d-02 rootfstype=ext4 fsck.repair=yes rootwait"
CONFIG = "[cm5]\ndtoverlay=dwc2\n"
FSTAB = """\
proc            /proc           proc    defaults          0       0
PARTUUID=0a1b2c3d-01  {boot}  vfat    defaults          0       2
PARTUUID=0a1b2c3d-02  /               ext4    defaults,noatime  0       1
"""
# The mounts follow cmdline.txt at once, as if each change of it were followed by its reboot.
COMMANDS = {
    "findmnt": """[ "$1" = --fstab ] && exec awk '$2 ~ /data$/ {print $1}' fstab
        if grep -q overlayroot cmdline.txt; then cat locked.json; else cat open.json; fi""",
    "blkid": '[ "$3" = value ] && echo 0a1b2c3d-03 || cat third',
    "resize2fs": "echo Nothing to do >&2",
    "mkfs.ext4": "rm ruined",
    "mount": "",
    "systemctl": """case "$*" in
        *show*) echo LoadState=loaded; [ -e ruined ] && echo ActiveState=failed || echo ActiveState=active;;
        *start*) [ ! -e ruined ];;
        esac""",
}


@pytest.fixture
def pi(tmp_path):
    for folder in ("bin", "data/bluetooth", "upper/etc", "upper/opt", "upper/usr"):
        (tmp_path / folder).mkdir(parents=True)
    for name, script in COMMANDS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    for state, root, boot in (("open", "card2", "rw"), ("locked", "overlayroot", "ro")):
        mounts = [
            {"target": "/", "source": root},
            {"target": str(tmp_path), "source": "card1", "options": boot},
            {"target": str(tmp_path / "data"), "fstype": "ext4", "options": "rw,lazytime,noatime"},
        ]
        (tmp_path / f"{state}.json").write_text(json.dumps({"filesystems": mounts}))
    (tmp_path / "third").write_text("LABEL=newscomm\n")
    (tmp_path / "cmdline.txt").write_text(CMDLINE)
    (tmp_path / "config.txt").write_text(CONFIG)
    (tmp_path / "fstab").write_text(FSTAB.format(boot=tmp_path))
    return tmp_path


def play(pi, *steps, fails=False, **settings):
    tasks = [{"include_role": {"name": "card", "tasks_from": s}} if isinstance(s, str) else s for s in steps]
    (pi / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    places = {"boot": "", "etc": "", "data": "data", "upper": "upper", "started_file": "started"}
    settings |= {f"card_{name}": str(pi / place) for name, place in places.items()}
    settings |= {"ansible_python_interpreter": sys.executable, "ansible_pipelining": True}
    settings |= {"card_idle_units": ["apt-daily.timer"]}
    settings |= {"card_stamp": "this checkout", "card_work_done": True}
    command = [Path(sys.executable).with_name("ansible-playbook"), "play.yml", "-i", "pi,", "-c", "local"]
    done = subprocess.run(
        [*command, "--skip-tags", "packages,reboot", "-e", json.dumps(settings)],
        cwd=pi,
        env=os.environ | {"ANSIBLE_ROLES_PATH": str(ROLES), "PATH": f"{pi / 'bin'}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout


def options(pi):
    return [set(line.split()[3].split(",")) for line in (pi / "fstab").read_text().splitlines()]


def test_a_prepared_card_is_locked_once_and_can_be_given_back(pi):
    play(pi, "unlock", "main")
    assert (pi / "cmdline.txt").read_text().splitlines() == [f"{CMDLINE} quiet overlayroot=tmpfs:recurse=0"]
    _, boot, _, data, _ = options(pi)
    assert "ro" in boot
    assert {"noatime", "lazytime", "nofail"} <= data
    assert "\n[all]\nauto_initramfs=1\n" in (pi / "config.txt").read_text()
    assert (pi / "systemd/system/apt-daily.timer").readlink() == Path("/dev/null")

    assert "changed=0" in play(pi, "unlock", "main")
    drift = {"command": f"touch {pi}/upper/etc/drifted"}
    assert "etc/drifted changed" in play(pi, "unlock", drift, "main", fails=True)
    play(pi, "unlock")
    assert "overlayroot" not in (pi / "cmdline.txt").read_text()

    play(pi, "uninstall")
    assert (options(pi)[1], (pi / "config.txt").read_text()) == ({"defaults"}, CONFIG)
    assert not [*pi.rglob("*.conf"), *pi.rglob("*.timer")]


def test_an_expanded_card_stays_writable_and_says_so(pi):
    (pi / "third").write_text("")
    assert "There is no data area" in play(pi, "unlock", "main")
    assert "overlayroot" not in (pi / "cmdline.txt").read_text()
    assert options(pi) == [{"defaults"}, {"defaults"}, {"defaults", "noatime", "lazytime"}]


def test_a_ruined_data_area_is_erased_only_on_request(pi):
    (pi / "ruined").touch()
    assert "beyond repair" in play(pi, "unlock", fails=True)
    assert (pi / "ruined").exists()
    (pi / "third").write_text("")
    play(pi, "unlock", card_erase_data=True)
    assert not (pi / "ruined").exists()
