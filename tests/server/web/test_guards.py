import io
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from newscomm_server.home import Home
from newscomm_server.web.app import create_app
from tests.browser import address_of
from tests.running import attempt, started
from tests.server.stock import stock


def files_in(server):
    return [path for path in server.incoming.rglob("*") if path.is_file()]


def upload(client, content=b"sound", **query):
    return client.put(
        "/upload", query_string={"folder": "radio", "source": "A", "name": "a.mp3"} | query, data=content
    )


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:8990", 200), ("[::1]", 200), ("rebound.example", 403)]
)
def test_only_this_machines_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:3000", "null"])
def test_another_page_cannot_change_anything(server, client, origin):
    form = {"budget_mb": 5, "hours_ahead": 1}
    assert client.post("/boxes/car", data=form, headers={"Origin": origin}).status_code == 403
    assert server.library.value("SELECT budget_mb FROM boxes") == 4000
    assert client.post("/boxes/car", data=form, headers={"Origin": "http://localhost"}).status_code == 303
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_it_will_not_listen_widely_without_a_password(server):
    server.home.settings_file.write_text('[console]\nlisten = "0.0.0.0"')
    (line,) = attempt("server", "run", "--home", server.home.root).stderr.splitlines()
    assert "server.toml: console.password_file is missing" in line


def test_a_password_guards_every_page_and_guessing_is_slow(server):
    server.home.settings_file.write_text('[console]\npassword_file = "secret"')
    (server.home.root / "secret").write_bytes(b"\xef\xbb\xbfopen sesame\r\n")
    client = create_app(Home(server.home.root)).test_client()
    assert [client.get(path).status_code for path in ("/", "/static/live.js")] == [401, 401]
    assert client.get("/", auth=("", "open sesame"), headers={"Host": "study.local"}).status_code == 200
    assert [client.get("/", auth=("", "guess")).status_code for _ in range(11)] == [401] * 10 + [429]


@pytest.mark.parametrize(
    "query",
    [
        *({"name": name} for name in ("../x.mp3", "/x.mp3", "", "a\0.mp3", "x" * 300, "cover.jpg")),
        *({"source": source} for source in ("..", "a/../..", "link")),
        {"folder": ".."},
    ],
)
def test_an_upload_cannot_leave_its_folder(server, client, tmp_path, query):
    (outside := tmp_path / "outside").mkdir()
    (server.incoming / "radio" / "link").symlink_to(outside)
    assert upload(client, **query).status_code == 400
    assert files_in(server) == list(outside.iterdir()) == []


def test_an_upload_never_replaces_an_original(server, client):
    assert [upload(client, content).json["name"] for content in (b"one", b"two")] == ["a.mp3", "a (2).mp3"]
    assert (server.incoming / "radio/A/a.mp3").read_bytes() == b"one"


def test_a_huge_or_broken_upload_leaves_nothing(server):
    with started("server", "run", "--home", server.home.root) as daemon:
        address = urlsplit(address_of(daemon))
        assert address.hostname == "127.0.0.1"
        request = (
            "PUT /upload?folder=radio&name=a.mp3 HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n"
        )
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(request.format(5 * 10**9).encode())
            assert b" 413 " in connection.recv(100)
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(request.format(5 * 10**6).encode() + bytes(2 * 10**6))
        after = HTTPConnection(address.netloc)
        after.request("GET", "/")
        assert after.getresponse().status == 200
    assert files_in(server) == list(server.home.drafts.iterdir()) == []


def test_audio_seeks_by_range(server, client):
    stock(server.library, "podcast", "A", "one")
    answer = client.get("/recordings/one/audio", headers={"Range": "bytes=4-8"})
    assert (answer.status_code, answer.data) == (206, b"audio")


def test_a_bad_value_is_named_on_the_page_that_sent_it(server, client):
    stock(server.library, "podcast", "A", "one")
    form, back = (
        {"kind": "book", "speed": "9", "summaries": "never"},
        {"Referer": "http://localhost/sources/1"},
    )
    assert "use 0.8 to 2.5" in client.post("/sources/1", data=form, headers=back, follow_redirects=True).text
    assert client.get("/sources/99").status_code == client.get("/recordings/x/audio").status_code == 404


def test_send_remove_and_opml(server, client):
    stock(server.library, "podcast", "A", "one")
    assert (
        "because you sent it"
        in client.post("/recordings/one/send", data={"box": "car"}, follow_redirects=True).text
    )
    assert "because you removed it" in client.post("/recordings/one/remove", follow_redirects=True).text
    opml = b'<opml><body><outline text="&lt;b&gt;Talk" xmlUrl="http://me:secret@127.0.0.1:9/feed"/></body></opml>'
    page = client.post("/opml", data={"file": (io.BytesIO(opml), "a.opml")}, follow_redirects=True).text
    assert "Added 1 feeds" in page
    assert "<b>" not in page
    assert "secret" not in page
