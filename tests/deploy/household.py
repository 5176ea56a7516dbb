"""A server, two boxes and a copy of the checkout, with everything that they would download laid by."""

import json
import os
import re
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from platformdirs import user_cache_path

from newscomm_shared.files import sha256_of
from tests.deploy.machines import Machine, Network, run
from tests.null_sink import NullSink

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
CACHE = CHECKOUT / "build/deploy"
DEBS = "python3-venv python3-numpy python3-soundfile python3-cffi libportaudio2 rsync openssh-client "
DEBS += "i2c-tools polkitd bluez bluez-alsa-utils acl gcc libc6-dev cmake ninja-build"
WIFI = {"ssid": " Café; 5G\\", "password": " open\\sesame #1"}


def tree(suite):
    if not (CACHE / suite).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        run(HERE / "make-tree", suite, CACHE / suite, *DEBS.split())
    return CACHE / suite


def wheelhouse(checkout):
    folder = CACHE / "wheels"
    stamp = folder / sha256_of(checkout / "pyproject.toml")[:8]
    if not stamp.exists():
        pip = [sys.executable, "-m", "pip", "download", "--dest", folder, "--only-binary", ":all:"]
        run(*pip, "--no-binary", "pocketsphinx", ".[server]", cwd=checkout)
        run(*pip, "cython", "scikit-build-core")  # They build pocketsphinx.
        run(*pip, "--python-version=3.11", ".[device]", cwd=checkout)  # For Bookworm.
        run(*pip, "--python-version=3.13", "--no-deps", "pocketsphinx<5.2", "soxr")  # For Trixie.
        run(*pip, "hatchling")
        stamp.touch()
    return folder


class Household:
    def __init__(self, cleanup, folder):
        self.folder, self.checkout = folder, folder / "checkout"
        for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=CHECKOUT).stdout.split("\0"):
            if (CHECKOUT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, self.checkout / name)
        self.wheels = wheelhouse(self.checkout)
        self.network = Network(cleanup, folder)
        self.sink = cleanup.enter_context(NullSink(folder / "sink"))
        self.sink.socket.parent.chmod(0o755)

        wheels = f"--bind-ro={self.wheels}:/srv/wheels"
        self.server = Machine(self.network, "study", 10, tree("bookworm"), [wheels])
        self.car = Machine(
            self.network, "car", 11, tree("bookworm"), [wheels, f"--bind={self.sink.socket.parent}:/srv/sink"]
        )
        self.van = Machine(self.network, "van", 12, tree("trixie"), [wheels])
        self._give_the_server_python()
        self._lay_models_by()
        self._fake_hardware()
        with ThreadPoolExecutor() as pool:
            list(pool.map(Machine.boot, (self.server, self.car, self.van)))

        # The car is plain. The van runs Trixie, has no sound card, and uses every option.
        van = {"box_audio": "bluetooth", "box_bluetooth_address": "00:1A:7D:DA:71:13", "box_wifi": [WIFI]}
        van["box_microphone"] = "USB"
        van["box_settings"] = {"ignition": {"sense_pin": 16, "hold_pin": 26, "crank_s": 1}}
        study = {"server_console_password": "swordfish-42", "server_settings": {"whisper": ""}}
        study["release_torch_index"] = "An inventory may still set this."
        self.hosts = {"study": study, "car": {}, "van": van}
        for machine in (self.server, self.car, self.van):
            self.hosts[machine.name]["ansible_host"] = machine.address

    def _give_the_server_python(self):
        """Bookworm has none new enough. This machine's must be one that can be moved, as uv's can."""
        assert sys.base_prefix != "/usr", "build .venv on a Python from uv, which the server can be given"
        name = f"python{sysconfig.get_python_version()}"
        shutil.copytree(sys.base_prefix, self.server.path("/opt/python"), symlinks=True)
        self.server.path(f"/usr/local/bin/{name}").symlink_to(f"/opt/python/bin/{name}")

    def _lay_models_by(self):
        run(sys.executable, "-m", "newscomm_shared", "server", "fetch-models", "--home", self.folder)
        cache = self.server.path("/var/cache/newscomm")
        shutil.copytree(user_cache_path("newscomm"), cache / "newscomm")
        for name in ("models--onnx-community--pyannote-segmentation-3.0", "models--rhasspy--piper-voices"):
            shutil.copytree(Path(HF_HUB_CACHE, name), cache / "huggingface/hub" / name)

    def _fake_hardware(self):
        self.car.write("/etc/asound.conf", self.sink.asoundrc.read_text())
        self.van.write("/srv/pins/sitecustomize.py", (HERE / "ignition_key.py").read_text())
        for box, variable in (
            (self.car, "PULSE_SERVER=unix:/srv/sink/socket"),
            (self.van, "PYTHONPATH=/srv/pins"),
        ):
            box.write(
                "/etc/systemd/system/newscomm-player.service.d/rig.conf",
                f"[Service]\nEnvironment=GPIOZERO_PIN_FACTORY=mock {variable}\n",
            )
            box.write("/boot/firmware/config.txt", "dtoverlay=vc4-kms-v3d\n")

    def play(self, playbook, *options, works=True):
        """Run a playbook as its owner would, and return its output."""
        common = {"ansible_user": "me", "ansible_ssh_private_key_file": str(self.network.key)}
        common["ansible_ssh_common_args"] = "-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null"
        common["release_pip_environment"] = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/srv/wheels"}
        inventory = {
            "all": {"vars": common},
            "server": {"hosts": {"study": self.hosts["study"]}},
            "boxes": {"hosts": {name: self.hosts[name] for name in ("car", "van")}},
        }
        (self.checkout / "ansible/inventory.yml").write_text(json.dumps(inventory))
        env = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.wheels)}
        env |= {
            "ANSIBLE_SSH_ARGS": "-oControlMaster=auto -oControlPersist=10",
            "ANSIBLE_HOME": str(self.folder),
            # Another run has the same addresses, and must not share these connections.
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.folder),
        }
        command = [Path(sys.executable).with_name("ansible-playbook"), playbook, *options]
        done = run(*self.network.inside, *command, cwd=self.checkout / "ansible", env=env, check=False)
        said = done.stdout + done.stderr
        with (CACHE / "ansible.log").open("a") as log:
            log.write(said)
        assert (done.returncode == 0) == works, said[-6000:]
        return said


def changes(said):
    return {host: int(count) for host, count in re.findall(r"^(\w+) +: ok=\d+ +changed=(\d+)", said, re.M)}
