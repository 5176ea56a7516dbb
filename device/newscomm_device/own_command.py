"""Start another of the box's commands as a process of its own."""

import sys

from newscomm_device.home import Home


def own_command(home: Home, name: str) -> list[str]:
    return [sys.executable, "-m", "newscomm_shared", "device", name, "--home", str(home.root)]
