import json
import os

import pytest

from newscomm_server import daemon
from newscomm_server.delivery.boxes import add_box
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.library.listing import list_files
from newscomm_shared.toc import Toc
from newscomm_shared.usage import Usage


class Server:
    """A real library with one box, `car`."""

    def __init__(self, library):
        self.library, self.home, self.incoming = library, library.home, library.home.incoming
        self.counter = 0

    def scan(self):
        """Do a pass, and return the files by name."""
        daemon.scan(self.library)
        return {os.path.relpath(file.path, self.incoming): file for file in list_files(self.library)}

    def toc(self, box="car"):
        return Toc.load(self.home.boxes / box / "outbox" / "toc.json")

    def titles(self, box="car"):
        return [entry.title for entry in self.toc(box).entries]

    def hear(self, recording_id, box="car", **listening):
        self.counter += 1
        usage = json.loads(Usage().to_bytes())
        usage["recordings"] = {recording_id: {"counter": self.counter, **listening}}
        (self.home.boxes / box / "inbox" / "usage.json").write_text(json.dumps(usage))
        self.scan()


@pytest.fixture
def server(tmp_path):
    home = Home(tmp_path / "server")
    home.create()
    home.settings_file.write_text('settle_s = 0\nvoice = ""\nwhisper = ""\n')
    with Library(home, create=True) as library:
        add_box(library, "car")
        yield Server(library)
