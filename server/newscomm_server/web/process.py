"""The console runs in a process of its own, so that planning and pages never wait for each other."""

import errno
import socket
import sys
import tempfile
import time
from pathlib import Path

from newscomm_server.home import Home
from newscomm_server.settings import USUAL_PORT
from newscomm_server.stages.workers.child import Child, follow_parent
from newscomm_shared.errors import NewsCommError

RESTART_AFTER_S = 5


class Console:
    """The daemon holds the socket, so the address answers from the start and across a restart."""

    def __init__(self, home: Home) -> None:
        settings = home.settings.console
        settings.password(home.root)  # A bad one is reported now.
        self._home, self._socket = home, _listen(settings.listen, settings.port)
        self._start()

    @property
    def address(self) -> str:
        host, port = self._socket.getsockname()[:2]
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        return f"http://{name}:{port}/"

    def tend(self) -> None:
        if self._child.exit_code is not None and time.monotonic() > self._started_s + RESTART_AFTER_S:
            self._child.stop()
            self._start()

    def close(self) -> None:
        self._child.stop()
        self._socket.close()

    def _start(self) -> None:
        descriptor, self._started_s = self._socket.fileno(), time.monotonic()
        self._child = Child(__name__, self._home.root, descriptor, pass_fds=[descriptor])


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise NewsCommError(
            f"the console cannot listen: {error.strerror}; change [console] in server.toml"
        ) from None


def main(root: str, descriptor: str) -> None:
    import waitress

    from newscomm_server.web.app import create_app
    from newscomm_server.web.uploads import LARGEST_BYTES

    follow_parent()
    home = Home(Path(root))
    tempfile.tempdir = str(home.drafts)  # waitress spools uploads, and /tmp is often memory.
    sockets = [socket.socket(fileno=int(descriptor))]
    waitress.serve(
        create_app(home), sockets=sockets, threads=6, max_request_body_size=LARGEST_BYTES, _quiet=True
    )
    sys.exit(1)
