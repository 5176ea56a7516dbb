"""Web addresses. Any part but the host may be a secret, so no message holds more than that."""

import re
from urllib.parse import quote, urljoin, urlsplit

from newscomm_shared.errors import NewsCommError

LONGEST = 8000
HOW_TO_WRITE_A_LOGIN = "in a user or password, write / as %2F, ? as %3F, # as %23 and % as %25"
# No feed's address has a fragment with an @ straight after its host, so such a # is part of the login.
_LOGIN = re.compile(r"[^/?#]*(#[^/]*)?@")
_UNWRITTEN = re.compile(r"[^/?#@:\[]*+:(?!\d*+[/?#])[^/?#@]*+[/?#].*@")  # What follows the colon is no port.
_PORTS = {"http": 80, "https": 443}


class FeedError(NewsCommError):
    """A feed, or its server, is at fault. `wait_s` is how long the server asked to be left alone."""

    def __init__(self, cause: str, wait_s: float = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


def typed(text: str) -> str:
    """Return the address that a person or a directory meant."""
    scheme, separator, rest = text.strip().strip("<>").partition("://")
    if not separator:
        scheme, rest = "https", scheme
    elif scheme.lower() in ("feed", "itpc", "pcast", "podcast"):
        scheme = "https"
    if (login := _LOGIN.match(rest)) and ":" in login[0]:
        rest = re.sub(r"[#?\[\]]", lambda found: quote(found[0]), login[0]) + rest[login.end() :]
    address = f"{scheme.lower()}://{rest}"
    if _UNWRITTEN.match(rest):
        raise FeedError(f"the address is not valid; {HOW_TO_WRITE_A_LOGIN}")
    origin(address)
    return address


def origin(address: str) -> tuple[str, str, int]:
    """Return the scheme, host and port, or refuse what is not a web address."""
    try:
        parts = urlsplit(address)
        host = (parts.hostname or "").encode("idna").decode()
        if host and host.isprintable() and " " not in host and len(address.encode()) <= LONGEST:
            return parts.scheme, host, parts.port or _PORTS[parts.scheme]
    except ValueError, KeyError:
        pass
    raise FeedError("the address is not a valid http or https address")


def host_of(address: str) -> str:
    try:
        return origin(address)[1]
    except FeedError:
        return ""


def resolve(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference.strip()) if reference else ""
    except ValueError:
        return reference  # It is refused, with the cause, if it is ever requested.


def with_login(address: str, feed_address: str) -> str:
    """Give an address the feed's user and password, only if it is on the feed's own server."""
    here, there = origin(feed_address), origin(address)
    upgraded = (here, there) == (("http", here[1], 80), ("https", here[1], 443))
    login, parts = urlsplit(feed_address).netloc.rpartition("@")[0], urlsplit(address)
    if login and "@" not in parts.netloc and (here == there or upgraded):
        return parts._replace(netloc=f"{login}@{parts.netloc}").geturl()
    return address


def is_downgrade(old: str, new: str) -> bool:
    return (origin(old)[0], origin(new)[0]) == ("https", "http")
