"""Feeds over HTTPS, with certificates made here."""

import ssl
import subprocess
from base64 import b64encode
from contextlib import ExitStack

import pytest

from newscomm_server.feeds import subscriptions
from newscomm_server.feeds.addresses import FeedError
from tests.server.feeds.conftest import sound
from tests.server.feeds.publisher import item, publishing, reply, rss


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """Starts a publisher whose certificate is trusted, for `localhost` alone."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def start():
        publisher = running.enter_context(publishing("127.0.0.1"))
        publisher.socket = context.wrap_socket(publisher.socket, server_side=True)
        publisher.root = f"https://localhost:{publisher.server_port}"
        return publisher

    with ExitStack() as running:
        yield start


def locked(body, login="me:secret"):
    def send(request):
        is_known = request.headers["Authorization"] == f"Basic {b64encode(login.encode()).decode()}"
        (reply(200, body) if is_known else reply(401))(request)

    return send


def as_user(site, login="me:secret"):
    return site.root.replace("//", f"//{login}@")


def test_a_private_feed_moves_and_its_episode_reaches_the_box(server, show, secure):
    site = secure()
    site.pages |= {
        "/old": reply(301, Location=f"{site.root}/feed"),
        "/feed": locked(rss(item(1))),
        "/1.wav": reply(302, Location="/audio"),
        "/audio": locked(sound(1)),
    }
    with pytest.raises(FeedError, match=r"401.*check the login"):
        subscriptions.subscribe(server.library, f"{as_user(site, 'me:wrong')}/old")
    subscriptions.subscribe(server.library, f"{as_user(site)}/old")
    show.work()
    assert (server.titles(), show.address(), show.trouble()) == (["Episode 1"], f"{as_user(site)}/feed", "")


@pytest.mark.parametrize("status", [301, 302, 307])
@pytest.mark.parametrize("is_plain", [False, True])
def test_a_login_does_not_follow_a_redirect_to_another_origin(server, show, site, secure, status, is_plain):
    own, other = secure(), site if is_plain else secure()
    there = other.root.replace("127.0.0.1", "localhost")
    own.pages["/feed"] = reply(status, Location=f"{there}/feed")
    other.pages |= {"/feed": rss(item(1)), "/1.wav": sound(1)}
    subscriptions.subscribe(server.library, f"{as_user(own)}/feed")
    assert [one.state for one in show.work()] == ["ready"]
    assert own.asked("/feed")[0]["Authorization"]
    assert not any("Authorization" in headers for _, headers in other.requests)
    assert show.address().startswith("https://")


def test_a_bad_certificate_is_named_and_gets_no_login(server, secure, monkeypatch):
    site = secure()
    site.pages["/feed"] = rss(item(1))
    with pytest.raises(FeedError, match=r"127.0.0.1 has a certificate that is not trusted \(.*mismatch"):
        subscriptions.subscribe(server.library, as_user(site).replace("localhost", "127.0.0.1") + "/feed")
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(FeedError, match=r"localhost has a certificate that is not trusted \(self.signed"):
        subscriptions.subscribe(server.library, f"{as_user(site)}/feed")
    assert not site.requests


@pytest.mark.parametrize("login", ["me:pa#ss", "me:12#34", "me:#", "a@b.c:p@ss#1?", "m#e:x", "me:[é] x"])
def test_a_password_works_as_it_is_typed(server, site, login):
    site.pages["/feed"] = locked(rss(item(1)), login)
    assert subscriptions.subscribe(server.library, f"{as_user(site, login)}/feed?to=a@b#c@d").name == "Show"


@pytest.mark.parametrize(
    ("login", "written"), [("me:se/cret", "me:se%2Fcret"), ("me:se?cret", "me:se%3Fcret")]
)
def test_or_the_message_says_how_to_write_it(server, site, login, written):
    site.pages["/feed"] = locked(rss(item(1)), login)
    with pytest.raises(FeedError, match=r"write / as %2F, \? as %3F") as refusal:
        subscriptions.subscribe(server.library, f"{as_user(site, login)}/feed")
    assert "cret" not in str(refusal.value)
    assert subscriptions.subscribe(server.library, f"{as_user(site, written)}/feed").name == "Show"
