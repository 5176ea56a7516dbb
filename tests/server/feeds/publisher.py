"""A podcast host on loopback, and feeds for it to serve."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape, quoteattr

HOUR, DAY, START = 3600, 86400, 1_700_000_000


def item(number, *, guid=None, address=None, title=None, date=None, extra=""):
    guid = f"guid-{number}" if guid is None else guid
    return f"""<item><title>{escape(title or f"Episode {number}")}</title>
    {f"<guid>{guid}</guid>" if guid else ""}<pubDate>{formatdate(date or START + number * DAY)}</pubDate>
    <enclosure url={quoteattr(address or f"/{number}.wav")} type="audio/wav"/>{extra}</item>"""


def rss(*items, extra="", title="Show"):
    return f"""<?xml version="1.0"?><rss version="2.0" xmlns:psc="http://podlove.org/simple-chapters"
    xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
    xmlns:podcast="https://podcastindex.org/namespace/1.0">
    <channel><title>{title}</title>{extra}{"".join(items)}</channel></rss>""".encode()


def reply(status, body=b"", **headers):
    def send(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return send


def etag(body):
    return f'"{hashlib.sha256(body).hexdigest()[:8]}"'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path.partition("?")[0], reply(404))
        with suppress(ConnectionError):
            (page if callable(page) else self.file(page))(self)

    def file(self, body):
        if self.headers["If-None-Match"] == etag(body):
            return reply(304)
        if self.headers["If-Range"] == etag(body):
            start = int(self.headers["Range"][6:-1])
            span = f"bytes {start}-{len(body) - 1}/{len(body)}"
            return reply(206, body[start:], ETag=etag(body), Content_Range=span)
        return reply(200, body, ETag=etag(body))

    def log_message(self, *_):
        pass


class Publisher(ThreadingHTTPServer):
    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.pages, self.requests, self.root = {}, [], f"http://{host}:{self.server_port}"

    def asked(self, path):
        return [headers for asked, headers in self.requests if asked.partition("?")[0] == path]


@contextmanager
def publishing(host):
    with Publisher(host) as publisher:
        threading.Thread(target=publisher.serve_forever, args=[0.01], daemon=True).start()
        yield publisher
        publisher.shutdown()
