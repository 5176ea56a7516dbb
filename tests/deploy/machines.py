"""Debian machines under systemd-nspawn, joined by a network that leads nowhere else. It needs root."""

import os
import shlex
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def run(*command, check=True, **options):
    done = subprocess.run(
        list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True, **options
    )
    assert not (check and done.returncode), f"{command}\n{done.stdout[-6000:]}\n{done.stderr[-3000:]}"
    return done


def eventually(look, timeout_s=180):
    """Return what `look` returns, once that is true."""
    deadline_s = time.monotonic() + timeout_s
    while not (found := look()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.5)
    return found


@contextmanager
def namespace(name):
    run("ip", "netns", "add", name)
    try:
        run("ip", "-n", name, "link", "set", "lo", "up")
        yield name
    finally:
        run("ip", "netns", "delete", name)


class Network:
    """A bridge in a namespace of its own, where the machine that runs Ansible also lives."""

    def __init__(self, cleanup, folder):
        self.cleanup, self.folder, self.key = cleanup, folder, folder / "key"
        self.name = cleanup.enter_context(namespace(f"newscomm{os.getpid()}"))
        self.inside = ["ip", "netns", "exec", self.name]
        self.ip("link add hub up type bridge")
        self.ip("address add 192.0.2.1/24 dev hub")
        run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", self.key)

    def ip(self, words):
        run("ip", "-n", self.name, *words.split())


class Machine:
    """A fresh copy of a tree, with a user `me` who may sudo. `binds` are folders from outside."""

    def __init__(self, network, name, number, tree, binds):
        self.network, self.name, self.address, self.binds = network, name, f"192.0.2.{number}", binds
        self.root = network.folder / name
        self.namespace = network.cleanup.enter_context(namespace(f"{network.name}-{name}"))
        network.ip(f"link add {name} up master hub type veth peer name lan netns {self.namespace}")
        for words in (f"address add {self.address}/24 dev lan", "link set lan up"):
            run("ip", "-n", self.namespace, *words.split())

        run("cp", "-a", "--reflink=auto", tree, self.root)
        network.cleanup.callback(run, "rm", "-rf", "--one-file-system", self.root)
        run(
            "chroot", self.root, "sh", "-c", "rm /etc/ssh/ssh_host_* && ssh-keygen -A && useradd -m -p '*' me"
        )
        self.write("/home/me/.ssh/authorized_keys", network.key.with_suffix(".pub").read_text())
        self.write("/etc/sudoers.d/me", "me ALL=(ALL) NOPASSWD: ALL\n")
        self.write("/etc/hostname", name)
        self.write("/etc/hosts", f"127.0.0.1 localhost {name}\n")
        self.write("/etc/resolv.conf", "")
        self.write("/etc/NetworkManager/conf.d/rig.conf", "[keyfile]\nunmanaged-devices=interface-name:lan\n")
        self.process = None
        network.cleanup.callback(self.halt)

    def path(self, name):
        return self.root / name.lstrip("/")

    def write(self, name, text):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_text(text)

    def boot(self):
        # nspawn takes over the cgroup that it starts in, so each machine needs its own.
        self.cgroups = [path / self.namespace for path in _systemd_hierarchies()]
        for cgroup in self.cgroups:
            cgroup.mkdir(exist_ok=True)
        enter = "".join(f"echo $$ >{cgroup}/cgroup.procs; " for cgroup in self.cgroups)
        command = ["systemd-nspawn", "--boot", "-D", self.root, "-M", self.namespace, "--register=no"]
        command += ["--keep-unit", f"--network-namespace-path=/run/netns/{self.namespace}"]
        command += ["--resolv-conf=off", "--link-journal=no", "--console=passive", *self.binds]
        with (self.network.folder / f"{self.name}.log").open("a") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", f'{enter} exec "$@"', "sh", *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: self.process.poll() is not None or self.works("test ! -e /run/nologin"))
        assert self.process.poll() is None, Path(log.name).read_text()

    def halt(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            for cgroup in self.cgroups:
                for folder, _, _ in os.walk(cgroup, topdown=False):
                    with suppress(OSError):
                        Path(folder).rmdir()

    def ssh(self, command, check=True):
        options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=error"]
        login = ["ssh", "-F", "none", "-i", self.network.key, *(f"-o{option}" for option in options)]
        return run(*self.network.inside, *login, f"me@{self.address}", command, check=check)

    def sudo(self, command):
        return self.ssh(f"sudo sh -c {shlex.quote(command)}").stdout.strip()

    def works(self, command):
        return self.ssh(command, check=False).returncode == 0

    def show(self, unit, name):
        return self.sudo(f"systemctl show -P {name} newscomm-{unit}")


def _systemd_hierarchies():
    top = Path("/sys/fs/cgroup")
    return [path for path in (top, top / "systemd", top / "unified") if (path / "cgroup.procs").exists()]
