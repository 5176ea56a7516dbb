"""Real stations on loopback: Debian's Icecast, and HLS that ffmpeg makes as it goes."""

import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

from platformdirs import user_cache_path

from tests.running import eventually

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
CONFIG = """<icecast><hostname>127.0.0.1</hostname>
<limits><burst-size>{burst}</burst-size></limits>
<authentication><source-password>source</source-password>
<admin-user>admin</admin-user><admin-password>admin</admin-password></authentication>
<listen-socket><port>{port}</port><bind-address>127.0.0.1</bind-address></listen-socket>
<paths><logdir>/dev</logdir><webroot>/nonexistent</webroot><adminroot>/nonexistent</adminroot></paths>
<logging><errorlog>null</errorlog><accesslog>null</accesslog></logging>
<security>{owner}</security></icecast>"""
NOT_ROOT = "<changeowner><user>nobody</user><group>nogroup</group></changeowner>"


@contextmanager
def running(*command):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(address):
    try:
        with urlopen(address, timeout=5):
            return True
    except OSError:
        return False


class Icecast:
    def __init__(self, port):
        self.root = f"http://127.0.0.1:{port}"

    def _admin(self, what):
        with socket.create_connection(("127.0.0.1", int(self.root.rpartition(":")[2]))) as line:
            line.sendall(
                f"GET /admin/{what} HTTP/1.0\r\nAuthorization: Basic YWRtaW46YWRtaW4=\r\n\r\n".encode()
            )
            return line.makefile().read()

    def listeners(self):
        parts = self._admin("listclients?mount=/live").split("<ID>")[1:]
        return [part.partition("<")[0] for part in parts]

    def drop_listeners(self):
        for listener in eventually(self.listeners):
            self._admin(f"killclient?mount=/live&id={listener}")


@contextmanager
def icecast(folder, sound, *codec):
    """Play a file at /live, and give each new listener the last few seconds, as Icecast does."""
    unpacked = user_cache_path("newscomm-tests") / "icecast2/usr/bin/icecast2"
    program, port = shutil.which("icecast2") or unpacked, free_port()
    config = CONFIG.format(port=port, burst=65535, owner=NOT_ROOT * (os.geteuid() == 0))
    (folder / "icecast.xml").write_text(config)

    def is_up():
        with socket.socket() as line:
            return not line.connect_ex(("127.0.0.1", port))

    with running(program, "-c", folder / "icecast.xml"):
        eventually(is_up, 20)
        with running(*FFMPEG, "-re", "-i", sound, *codec, f"icecast://source:source@127.0.0.1:{port}/live"):
            eventually(lambda: answers(f"http://127.0.0.1:{port}/live"), 20)
            yield Icecast(port)


class Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.drops:
            self.server.drops -= 1
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def hls(folder, sound):
    """Play a file at /master.m3u8. Set `drops` to hang up on that many requests."""
    folder.mkdir()
    options = "-c:a aac -b:a 64k -ar 24000 -f hls -hls_time 1 -hls_list_size 20 -master_pl_name master.m3u8"
    with (
        running(*FFMPEG, "-re", "-i", sound, *options.split(), folder / "live.m3u8"),
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server,
    ):
        server.drops, server.root = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        eventually((folder / "master.m3u8").exists, 20)
        yield server
        server.shutdown()
