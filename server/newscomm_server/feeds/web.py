"""HTTP for addresses that strangers wrote: every hop is checked, and bounded in size and time."""

import ipaddress
import logging
import socket
import ssl
import string
import threading
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import BadStatusLine, HTTPException, responses
from urllib.parse import quote_from_bytes, unquote_to_bytes, urlsplit

from urllib3 import BaseHTTPResponse, Retry, exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import parse_url

from newscomm_server.feeds.addresses import (
    HOW_TO_WRITE_A_LOGIN,
    FeedError,
    is_downgrade,
    origin,
    resolve,
    with_login,
)
from newscomm_server.feeds.icy import IcyResponse
from newscomm_server.feeds.streams import LiveStream
from newscomm_server.library.jobs import LONGEST_NOT_BEFORE_S
from newscomm_server.settings import USER_AGENT

SILENCE_S = 20
REDIRECTS = 15  # Audio often passes through a chain of audience counters.
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # Its warnings quote whole addresses.


class TooLarge(FeedError):
    pass


class Missing(FeedError):
    pass


@dataclass(frozen=True)
class Access:
    """What a subscription may use: its login, and the one host that may have a private address."""

    address: str
    own_host: str | None
    user_agent: str = USER_AGENT
    is_station: bool = field(default=False, kw_only=True)


@dataclass
class Answer:
    response: BaseHTTPResponse
    address: str  # Where it came from.
    lasting_address: str  # Where permanent redirects led.
    began_in_public: bool
    deadline: float

    def chunks(self, limit_bytes: int, *, had: int = 0) -> Iterator[bytes]:
        """Yield the body, decompressed. It ends quietly only if the body is whole."""
        refusal = TooLarge(f"larger than the limit of {limit_bytes / 1e6:,.0f} MB")
        length = self.response.headers.get("Content-Length", "")
        with _explained(self.address, self.deadline):
            if length.isdecimal() and had + int(length) > limit_bytes:
                raise refusal
            while chunk := self.response.read1(1 << 16, decode_content=True):
                had += len(chunk)
                if had > limit_bytes:
                    raise refusal
                yield chunk
            if time.monotonic() >= self.deadline:
                raise TimeoutError


@contextmanager
def get(address: str, access: Access, headers: Mapping[str, str], *, limit_s: float) -> Iterator[Answer]:
    """Follow redirects to an answer of 200, 206, 304 or 416. Raises FeedError."""
    headers = {"User-Agent": access.user_agent, **headers}
    deadline, lasting, in_public = time.monotonic() + limit_s, address, []
    for _ in range(REDIRECTS + 1):
        with ExitStack() as cleanup:
            with _explained(address, deadline):
                connection = _connect(address, access, deadline, cleanup)
                in_public.append(is_public(connection.host))
                response = _request(connection, with_login(address, access.address), headers)
            cleanup.callback(response.close)
            if not (location := response.get_redirect_location()):
                _check_status(response, with_login(address, access.address))
                yield Answer(response, address, lasting, in_public[0], deadline)
                return
        target = resolve(address, _as_sent(location))
        if response.status in (301, 308) and lasting == address and not is_downgrade(address, target):
            lasting = target
        address = target
    raise FeedError(f"more than {REDIRECTS} redirects")


def is_public(number: str) -> bool:
    address = ipaddress.ip_address(number)
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            address = ipaddress.IPv4Address(address.packed[-4:])
        elif inner := address.ipv4_mapped or address.sixtofour:
            address = inner
        elif address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _as_sent(location: str) -> str:
    """Headers are read as Latin-1. The same bytes must go back, and a host's name must be readable."""
    raw = location.encode("latin-1")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(raw, string.punctuation)


def _connect(address: str, access: Access, deadline: float, cleanup: ExitStack) -> HTTPConnection:
    """Connect to the very number that was checked, since a name can resolve differently twice."""
    scheme, host, port = origin(address)
    numbers = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    owner = "station" if access.is_station else "feed"
    failure: Exception = FeedError(f"{host} is a private address and not the {owner}'s own host")
    for number in numbers if host == access.own_host else filter(is_public, numbers):
        if time.monotonic() >= deadline:
            raise TimeoutError
        if scheme == "https":
            connection: HTTPConnection = HTTPSConnection(
                number, port, timeout=SILENCE_S, server_hostname=host
            )
        else:
            connection = HTTPConnection(number, port, timeout=SILENCE_S)
        if access.is_station:
            connection.response_class = IcyResponse
        cleanup.callback(connection.close)
        try:
            connection.connect()
        except exceptions.ConnectTimeoutError as error:
            failure = error
            continue
        # A socket's timeout would let a server that drips bytes go on for ever.
        timer = threading.Timer(deadline - time.monotonic(), _cut, [connection.sock])
        timer.daemon = True
        timer.start()
        cleanup.callback(timer.cancel)
        return connection
    raise failure


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(line, socket.SHUT_RDWR)


def _request(connection: HTTPConnection, address: str, headers: Mapping[str, str]) -> BaseHTTPResponse:
    parts = urlsplit(address)
    login, _, server = parts.netloc.rpartition("@")
    sent = {"Host": server.encode("idna").decode(), "Accept": "*/*", **headers}
    if login:
        pair = unquote_to_bytes(login if ":" in login else f"{login}:")
        sent["Authorization"] = f"Basic {b64encode(pair).decode()}"
    target = parse_url(parts._replace(netloc="host").geturl()).request_uri
    connection.request("GET", target, headers=sent, preload_content=False)
    return connection.getresponse()


def _check_status(response: BaseHTTPResponse, address: str) -> None:
    if response.status in (200, 206, 304, 416):
        return
    wait_s = 0.0
    with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
        wait_s = min(Retry().get_retry_after(response) or 0, LONGEST_NOT_BEFORE_S)
    meaning = responses.get(response.status, "unknown")
    cause = f"{origin(address)[1]} answered {response.status} ({meaning})"
    if response.status == 401 and urlsplit(address).username:
        cause += f"; check the login: {HOW_TO_WRITE_A_LOGIN}"
    raise (Missing if response.status in (404, 410) else FeedError)(cause, wait_s)


@contextmanager
def _explained(address: str, deadline: float) -> Iterator[None]:
    """Say what went wrong in our own words, since a library's may quote the address."""
    host = origin(address)[1]
    try:
        yield
    except (OSError, HTTPException, exceptions.HTTPError, ValueError) as error:
        if isinstance(error, BadStatusLine) and error.args[0].startswith("ICY 200"):
            raise LiveStream from None
        if isinstance(error, socket.gaierror):
            cause = "cannot be found; check the address and the network"
        elif isinstance(error, exceptions.NewConnectionError):
            cause = "cannot be reached"
        elif isinstance(error, TimeoutError | exceptions.TimeoutError) or time.monotonic() >= deadline:
            cause = "took too long to answer"
        elif isinstance(error, ssl.SSLCertVerificationError):
            cause = f"has a certificate that is not trusted ({error.verify_message})"
        elif isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
            cause = "does not speak https on that port"
        else:
            cause = "sent an answer that was cut off or garbled"
        raise FeedError(f"{host} {cause}") from None
