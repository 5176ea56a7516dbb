"""What make and the playbook install, and which Python they accept."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).parents[1]
EXTRAS = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def run(*command, **options):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Newcomer:
    """A fresh checkout, on a machine whose Pythons and installers only note what they are asked."""

    def __init__(self, folder, pythons):
        self.folder, self.log = folder, folder / "log"
        self.log.touch()
        for name in ("Makefile", "pyproject.toml", ".python-version"):
            shutil.copy(CHECKOUT / name, folder)
        shutil.copytree(CHECKOUT / "scripts", folder / "scripts")
        script(folder / "scripts/system-packages", 'echo "apt $*" >>log')
        script(folder / "pip", 'echo "pip $*" >>log')
        for name, version in pythons.items():
            venv = f"echo venv {version} >>log; mkdir -p .venv/bin; cp pip .venv/bin; cp $0 .venv/bin/python"
            answers = f'case "$*" in *version_info*) echo {version};; *venv*) {venv};; esac'
            script(folder / "bin" / name, answers if version else "exit 127")
        for tool in ("bash", "cp", "grep", "make", "mkdir", "touch"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def make(self, *words):
        return run("make", *words, cwd=self.folder, env={"PATH": str(self.folder / "bin")})


@pytest.mark.parametrize(
    ("pythons", "words", "chosen"),
    [
        ({"python3": "3.11", "python3.13": "3.13"}, [], "3.11"),
        ({"python3": "3.14", "python3.13": "3.13", "python3.11": "3.11"}, [], "3.13"),
        ({"python3": "3.10", "python3.13": None, "python3.12": "3.12"}, [], "3.12"),  # An idle pyenv shim.
        ({"python3": "3.13", "mine": "3.12"}, ["PYTHON=mine"], "3.12"),
    ],
)
def test_make_finds_a_python_that_suits(tmp_path, pythons, words, chosen):
    newcomer = Newcomer(tmp_path, pythons)
    assert newcomer.make("setup", *words).returncode == 0
    assert newcomer.log.read_text().startswith(f"venv {chosen}\n")


@pytest.mark.parametrize(
    ("pythons", "words", "cause"),
    [
        ({"python3": "3.14"}, [], "python3 is 3.14"),
        ({"python3": "3.13", "python3.14": "3.14"}, ["PYTHON=python3.14"], "python3.14 is 3.14"),
        ({"python3": "3.13"}, ["PYTHON=absent"], "absent is not installed"),
    ],
)
def test_make_refuses_another_python_in_one_line_and_installs_nothing(tmp_path, pythons, words, cause):
    newcomer = Newcomer(tmp_path, pythons)
    done = newcomer.make("demo", *words)
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("make: "))
    assert done.returncode and f"needs Python 3.11 to 3.13, and {cause};" in line and "PYTHON=" in line
    assert not newcomer.log.read_text() and not (tmp_path / ".venv").exists()


def test_a_venv_of_another_python_is_built_again(tmp_path):
    newcomer = Newcomer(tmp_path, {"python3": "3.14", "python3.13": "3.13"})
    run("bin/python3", "-m", "venv", cwd=tmp_path)
    assert newcomer.make("setup").returncode == 0
    assert newcomer.log.read_text().startswith("venv 3.14\nvenv 3.13\n")


def test_only_the_developers_targets_install_their_tools(tmp_path):
    newcomer = Newcomer(tmp_path, {"python3": "3.13"})
    for target in ("test", "test-deploy", "test-install", "test-arm", "bench", "soak", "demo"):
        assert ("server,dev" in newcomer.make("--dry-run", target).stdout) == (target != "demo")
    for target in ("setup", "setup-dev", "setup", "setup-dev"):
        assert newcomer.make(target).returncode == 0
    asked = [line.split()[-1] for line in newcomer.log.read_text().splitlines() if not line.startswith("apt")]
    assert asked == ["3.13", ".[device,server]", ".[device,server,dev]"]


def test_the_playbook_refuses_python_3_14_wherever_pocketsphinx_is_needed(tmp_path):
    new, good = (str(script(tmp_path / version, f"echo {version}")) for version in ("3.14", "3.13"))
    link = {"sync": {"server": "newscomm@study:"}}
    machines = {
        "new_server": ("server", new, {}),
        "good_server": ("server", good, {}),
        "bare_server": ("server", str(tmp_path / "absent"), {}),
        "talking_box": ("box", new, link | {"voice": {"enabled": True}}),
        "plain_box": ("box", new, link),
    }
    names = ("release_side", "release_python", "release_settings")
    hosts = {host: dict(zip(names, values, strict=True)) for host, values in machines.items()}
    common = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": common}}))
    tasks = [{"import_role": {"name": "release", "tasks_from": "preflight"}}]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    env = os.environ | {"ANSIBLE_ROLES_PATH": str(CHECKOUT / "ansible/roles")}
    env["ANSIBLE_FILTER_PLUGINS"] = str(CHECKOUT / "ansible/filter_plugins")
    playbook = Path(sys.executable).with_name("ansible-playbook")
    said = run(playbook, "play.yml", "-i", "hosts.json", cwd=tmp_path, env=env).stdout

    refused = {line.split()[0] for line in said.splitlines() if "failed=1" in line}
    assert refused == {"new_server", "bare_server", "talking_box"}, said
    assert f"The server needs Python 3.11 to 3.13, and {new} is 3.14; install one" in said
    assert "absent is not installed; install one" in said
    assert f"Voice commands need Python 3.11 to 3.13, and {new} is 3.14; flash" in said


def test_the_playbook_gives_a_box_the_voice_extra():
    box = yaml.safe_load((CHECKOUT / "ansible/roles/box/vars/main.yml").read_text())
    assert box["box_voice_packages"] == EXTRAS["voice"]
