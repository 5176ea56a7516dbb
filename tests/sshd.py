"""A real sshd on loopback, which knows only the keys in one file."""

import getpass
import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from newscomm_device.sync.ssh_keys import public_key
from tests.running import eventually

LOGIN = f"{getpass.getuser()}@127.0.0.1:"


class Sshd(NamedTuple):
    pid: int
    port: int


@contextmanager
def sshd(folder, authorized_keys):
    folder.mkdir(exist_ok=True)
    public_key(folder / "host_key")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "config").write_text(
        f"""ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host_key
        AuthorizedKeysFile "{authorized_keys}"
        AuthenticationMethods publickey
        PidFile none
        SetEnv HOME={folder}
        StrictModes no
        """  # Strict modes refuse the shared temporary folder. HOME keeps out the user's shell scripts.
    )
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", folder / "log"]) as process:
        try:
            eventually(lambda: _answers(port), 30)
            yield Sshd(process.pid, port)
        finally:
            process.terminate()


def _answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
