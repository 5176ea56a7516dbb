"""What make and the playbook install, and which Python they accept."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement

from newscomm_shared import cli

CHECKOUT = Path(__file__).parents[1]
PYTHON = (CHECKOUT / ".python-version").read_text().strip()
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
            venv = f"echo venv {name} >>log; mkdir -p .venv/bin; cp pip .venv/bin; cp $0 .venv/bin/python"
            answers = (
                f'case "$*" in *version_info*) echo {version};; *realpath*) echo $0;; *venv*) {venv};; esac'
            )
            script(folder / "bin" / name, answers if version else "exit 127")
        for tool in ("bash", "cp", "grep", "make", "mkdir", "touch"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def make(self, *words):
        return run("make", *words, cwd=self.folder, env={"PATH": str(self.folder / "bin")})


@pytest.mark.parametrize(
    ("pythons", "words", "chosen"),
    [
        ({"python3": "3.14"}, [], "python3"),
        ({"python3": "3.15", "python3.14": "3.14"}, [], "python3.14"),
        ({"python3": "3.11", "python3.13": "3.13", "python3.14": "3.14"}, [], "python3.14"),
        ({"python3": "3.14", "mine": "3.14"}, ["PYTHON=mine"], "mine"),
    ],
)
def test_make_finds_a_python_that_suits(tmp_path, pythons, words, chosen):
    newcomer = Newcomer(tmp_path, pythons)
    assert newcomer.make("setup", *words).returncode == 0
    assert newcomer.log.read_text().startswith(f"venv {chosen}\n")


@pytest.mark.parametrize(
    ("pythons", "words", "cause"),
    [
        ({"python3": "3.15"}, [], "python3 is 3.15"),
        ({"python3": "3.13", "python3.14": None}, [], "python3 is 3.13"),  # An idle pyenv shim.
        ({"python3": "3.14", "python3.13": "3.13"}, ["PYTHON=python3.13"], "python3.13 is 3.13"),
        ({"python3": "3.14"}, ["PYTHON=absent"], "absent is not installed"),
    ],
)
def test_make_refuses_another_python_in_one_line_and_installs_nothing(tmp_path, pythons, words, cause):
    newcomer = Newcomer(tmp_path, pythons)
    done = newcomer.make("demo", *words)
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("make: "))
    assert done.returncode and f"needs Python 3.14, and {cause};" in line and "install 3.14" in line
    assert not newcomer.log.read_text() and not (tmp_path / ".venv").exists()


def test_an_installed_venv_of_an_older_python_is_built_again(tmp_path):
    newcomer = Newcomer(tmp_path, {"python3": "3.13", "python3.14": "3.14"})
    run("bin/python3", "-m", "venv", cwd=tmp_path)
    (tmp_path / ".venv/.installed").touch()
    os.utime(tmp_path / ".venv/.installed", (0, 0))
    assert newcomer.make("setup").returncode == 0
    assert newcomer.log.read_text().startswith("venv python3\nvenv python3.14\napt build\npip install")


def test_a_python_without_venv_or_headers_is_completed_first(tmp_path):
    newcomer = Newcomer(tmp_path, {"python3": "3.14"})
    with (tmp_path / "bin/python3").open("a") as python:
        python.write('case "$*" in *Python.h*) exit 1;; esac')
    assert newcomer.make("setup").returncode == 0
    assert newcomer.log.read_text().startswith("apt python 3.14\nvenv python3\n")


def test_only_the_developers_targets_install_their_tools(tmp_path):
    newcomer = Newcomer(tmp_path, {"python3": "3.14"})
    for target in ("test", "test-deploy", "test-install", "test-arm", "bench", "soak", "demo"):
        assert ("server,dev" in newcomer.make("--dry-run", target).stdout) == (target != "demo")
    for target in ("setup", "setup-dev", "setup", "setup-dev"):
        assert newcomer.make(target).returncode == 0
    asked = [line.split()[-1] for line in newcomer.log.read_text().splitlines() if not line.startswith("apt")]
    assert asked == ["python3", ".[device,server]", ".[device,server,dev]"]


def test_a_server_command_on_an_older_python_says_so_in_one_line(monkeypatch, capsys):
    monkeypatch.setattr(cli, "sys", SimpleNamespace(**vars(sys) | {"version_info": (3, 13, 5)}))
    assert cli.main(["server", "status"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"needs Python {PYTHON}, and this is 3.13;" in line
    with pytest.raises(SystemExit, match="0"):
        cli.main(["device", "--help"])


def test_the_playbook_holds_only_the_server_to_one_python(tmp_path):
    old, good, new = (str(script(tmp_path / name, f"echo {name}")) for name in ("3.13", "3.14", "3.15"))
    talking = {"sync": {"server": "newscomm@study:"}, "voice": {"enabled": True}}
    machines = {
        "old_server": ("server", old, {}),
        "good_server": ("server", good, {}),
        "new_server": ("server", new, {}),
        "bare_server": ("server", str(tmp_path / "absent"), {}),
        "old_box": ("box", old, talking),
        "new_box": ("box", good, talking),
    }
    names = ("release_side", "release_python", "release_settings")
    hosts = {host: dict(zip(names, values, strict=True)) for host, values in machines.items()}
    common = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    common["release_torch_index"] = "An inventory may still set this."
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": common}}))
    tasks = [{"import_role": {"name": "release", "tasks_from": "preflight"}}]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    env = os.environ | {"ANSIBLE_ROLES_PATH": str(CHECKOUT / "ansible/roles")}
    env["ANSIBLE_FILTER_PLUGINS"] = str(CHECKOUT / "ansible/filter_plugins")
    playbook = Path(sys.executable).with_name("ansible-playbook")
    said = run(playbook, "play.yml", "-i", "hosts.json", cwd=tmp_path, env=env).stdout

    refused = {line.split()[0] for line in said.splitlines() if "failed=1" in line}
    assert refused == {"old_server", "new_server", "bare_server"}, said
    assert f"The server needs Python 3.14, and {old} is 3.13; install it" in said
    assert "absent is not installed; install it" in said


def test_the_playbook_looks_for_the_python_that_make_uses():
    server = yaml.safe_load((CHECKOUT / "ansible/roles/server/defaults/main.yml").read_text())
    assert server["server_python"] == f"python{PYTHON}"


def test_nothing_installed_here_needs_torch():
    """PyPI's build of it brings gigabytes of CUDA."""
    needs = (Requirement(text) for package in distributions() for text in package.requires or ())
    assert "torch" not in {need.name for need in needs if not need.marker or need.marker.evaluate()}


def test_the_playbook_gives_a_box_the_voice_extra():
    box = yaml.safe_load((CHECKOUT / "ansible/roles/box/vars/main.yml").read_text())
    assert box["box_voice_packages"] == EXTRAS["voice"]
