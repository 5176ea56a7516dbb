"""A server and its boxes. Commands and jobs run in this process, which spares each step several workers."""

import io
import json
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import soundfile

from newscomm_server import daemon
from newscomm_server.home import Home
from newscomm_server.library import jobs
from newscomm_server.library.jobs import Priority
from newscomm_server.repeats.fingerprint import RATE
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_shared.cli import main
from newscomm_shared.toc import Toc
from tests.server.test_repeats import babble

SETTINGS = 'settle_s = 0\nvoice = ""\nwhisper = ""\n'


class Outcome(NamedTuple):
    code: int
    text: str


class InProcess:
    """Stands in for a lane's worker process."""

    def __init__(self, library, priority, *, one_pass):
        self.library, self.priority = library, priority

    def tend(self):
        def due():
            return [one for one in Priority if jobs.is_any_due(self.library, one, one_pass=True)]

        while due()[:1] == [self.priority]:
            do_next_job(self.library, self.priority, one_pass=True)

    def stop(self):
        pass


def attempt(*words):
    text = io.StringIO()
    with redirect_stdout(text), redirect_stderr(text), patch.object(daemon, "Lane", InProcess):
        return Outcome(main([*map(str, words)]), text.getvalue())


def succeed(*words):
    code, text = attempt(*words)
    assert code == 0, text
    return text


def json_in(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def wav(seed, seconds=4):
    content = io.BytesIO()
    soundfile.write(content, babble(seed, seconds), RATE, format="WAV")
    return content.getvalue()


class Family:
    def __init__(self, root):
        self.root, self.home = root, Home(root / "server")
        self.admin("init")
        self.configure()
        self.add_box("car")

    def configure(self, more=""):
        self.home.settings_file.write_text(SETTINGS + more)

    def admin(self, *words):
        return succeed("server", *words, "--home", self.home.root)

    def attempt(self, *words):
        return attempt("server", *words, "--home", self.home.root)

    def add_box(self, name, folder=None):
        self.admin("add-box", folder or name)
        succeed("device", "init", "--home", self.root / name, "--server", self.home.boxes / (folder or name))

    def drop(self, name, content):
        """`content` is bytes, or the seed of a sound."""
        (path := self.home.incoming / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else wav(content))
        return path

    def scan(self):
        self.admin("scan")
        return {one["title"]: one for one in json_in(self.admin("list", "--json"))}

    def sync(self, box="car", *options):
        return succeed("device", "sync", "--home", self.root / box, *options)

    def exchange(self, box="car"):
        """Let each side learn all that the other knows, and return the titles on the box."""
        for _ in range(2):
            self.admin("scan")
            self.sync(box)
        return list(self.shelf(box))

    def drive(self, keys, box="car"):
        return json_in(succeed("device", "simulate", "--home", self.root / box, "--keys", keys))[-1]

    def shelf(self, box="car"):
        return {
            one["title"]: one
            for one in json_in(succeed("device", "list", "--json", "--home", self.root / box))
        }

    def toc(self, box="car"):
        return Toc.load(self.home.boxes / box / "outbox/toc.json")

    def stored(self, title, role="audio"):
        query = "SELECT name FROM media JOIN recordings ON id = recording_id WHERE title = ? AND role LIKE ?"
        return self.home.media / self.sql(query, title, role)[0][0]

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.home.database)) as db, db:
            return db.execute(query, values).fetchall()
