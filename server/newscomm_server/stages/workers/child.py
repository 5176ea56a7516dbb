"""A process of the daemon's, which ends with it however the daemon dies."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence

from newscomm_shared.terminal import filtered


class Child:
    """Runs `main(*arguments)` of a module, which must call `follow_parent`."""

    def __init__(self, module: str, *arguments: object, pass_fds: Sequence[int] = ()) -> None:
        code = f"import sys; from {module} import main; main(*sys.argv[1:])"
        command = [sys.executable, "-P", "-c", code, *map(str, arguments)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=pass_fds)

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def stop(self) -> None:
        with self._process:
            self._process.kill()


def follow_parent() -> None:
    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)  # The daemon holds this pipe open.
        os._exit(1)

    logging.basicConfig(format="%(message)s", stream=filtered(sys.stderr))
    logging.getLogger("newscomm_server").setLevel(logging.INFO)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
