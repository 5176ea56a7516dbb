"""scripts/prepare-card, on loop images laid out as Raspberry Pi OS is."""

import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "prepare-card"
BOOTED = "console=tty1 root=PARTUUID=0a1b2c3d-02 rootfstype=ext4 fsck.repair=yes rootwait"
BOOKWORM, TRIXIE = f"{BOOTED} quiet init=/usr/lib/raspberrypi-sys-mods/firstboot", f"{BOOTED} resize"
FLASHED_BYTES = 49152 * 512

pytestmark = pytest.mark.skipif(not os.access("/dev/loop-control", os.W_OK), reason="loop devices need root")


def run(*command, text=None):
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout.strip()


@pytest.fixture
def flash(tmp_path):
    def flash(cmdline=TRIXIE, gigabytes=8, root_type=83):
        image = tmp_path / "card.img"
        run("truncate", f"--size={gigabytes}GB", image)
        run("sfdisk", image, text=f"label-id: 0x0a1b2c3d\n16384,16384,c\n32768,16384,{root_type}\n")
        run("mformat", "-i", f"{image}@@8M", "-T", "16384")
        run("mcopy", "-i", f"{image}@@8M", "-", "::cmdline.txt", text=cmdline + "\n")
        run("mkfs.ext4", "-F", "-E", "offset=16777216", image, "8M")
        device = run("losetup", "--find", "--show", image)
        stack.callback(run, "losetup", "--detach", device)
        return device

    with ExitStack() as stack:
        yield flash


def prepare(device, **environment):
    done = subprocess.run([SCRIPT, device], text=True, capture_output=True, env=os.environ | environment)
    return done.returncode, done.stdout + done.stderr


def flashed(device):
    with Path(device).open("rb") as file:
        return file.read(FLASHED_BYTES)


def assert_refused(device, message, **environment):
    before = flashed(device)
    code, said = prepare(device, **environment)
    assert (code, message in said, flashed(device) == before) == (1, True, True), said


@pytest.mark.parametrize("cmdline", [BOOKWORM, TRIXIE, f"{TRIXIE} cfg80211.ieee80211_regdom=GB\r"])
def test_a_fresh_card_gains_a_data_area_and_keeps_what_was_flashed(flash, cmdline):
    device = flash(cmdline)
    before = flashed(device)
    assert prepare(device)[0] == 0
    table = json.loads(run("sfdisk", "--json", device))["partitiontable"]
    _, root, data = table["partitions"]
    assert (table["id"], root["start"], root["start"] + root["size"]) == ("0x0a1b2c3d", 32768, data["start"])
    assert root["size"] * 512 > 3 * 2**30
    assert 0 <= 8 * 10**9 - (data["start"] + data["size"]) * 512 < 2**22
    assert flashed(device)[512:] == before[512:]
    assert run("e2fsck", "-fn", f"{device}?offset={data['start'] * 512}").count("newscomm:") == 1
    assert prepare(device) == (0, f"{device} already has a data area. Nothing was changed.\n")


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ({"cmdline": BOOTED}, "booted already"),
        ({"gigabytes": 3}, "too little room"),
        ({"root_type": 7}, "does not hold Raspberry Pi OS"),
    ],
)
def test_other_cards_are_refused(flash, card, message):
    assert_refused(flash(**card), message)


@pytest.mark.parametrize(
    ("kind", "mount", "message"),
    [
        ("disk 0 0", "", "not a removable card"),
        ("part 1 0", "", "Name the whole card"),
        ("disk 1 1", "", "write-protected"),
        ("disk 1 0", "/media/bootfs", "in use at /media/bootfs"),
    ],
)
def test_other_devices_are_refused(flash, tmp_path, kind, mount, message):
    lsblk = tmp_path / "lsblk"  # Passes the loop image off as each, so that no real disk is ever named.
    lsblk.write_text(f'#!/bin/sh\n[ "$2" = MOUNTPOINT ] && echo {mount} || echo {kind} 512 8000000000\n')
    lsblk.chmod(0o755)
    assert_refused(flash(), message, PATH=f"{tmp_path}:{os.environ['PATH']}")


def test_a_file_is_refused(tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    assert_refused(file, "is not a card")
