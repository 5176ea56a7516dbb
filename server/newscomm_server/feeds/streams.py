"""Tell a live stream from a feed or an episode, without waiting for an end that never comes."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlsplit

from newscomm_server.feeds.addresses import FeedError, host_of
from newscomm_server.titles import plain_text

_PLAYLIST = re.compile(rb"(\xef\xbb\xbf)?\s*(#EXTM3U|#EXTINF|\[playlist\]|https?://)", re.IGNORECASE)
_PLAYLIST_TYPE = re.compile(r"mpegurl|scpls")
_MARKUP = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
_SOUND = re.compile(rb"ID3|OggS|fLaC|RIFF|\xff[\xe2-\xfd]")


class LiveStream(FeedError):
    def __init__(self, station: str = "") -> None:
        super().__init__("this is a live stream, which can only be recorded as a station")
        self.station = station


def refuse_broadcast(headers: Mapping[str, str]) -> None:
    """Go by what Icecast and Shoutcast say of themselves. They also serve files, which have a length."""
    is_file = 0 < int(length[:10]) < 50_000_000 if (length := _length(headers)) else False
    if "icy-metaint" in headers or (not is_file and any(name.lower().startswith("icy-") for name in headers)):
        raise LiveStream(headers.get("icy-name", "").encode("latin-1", "replace").decode(errors="ignore"))


def refuse_playlist(headers: Mapping[str, str], start: bytes) -> None:
    """A content type alone proves nothing, since feeds and episodes are served as all sorts."""
    is_typed = _PLAYLIST_TYPE.search(headers.get("Content-Type", "").lower())
    if _PLAYLIST.match(start) or (is_typed and start.startswith(b"#")):
        raise LiveStream


def refuse_sound(headers: Mapping[str, str], start: bytes) -> None:
    """For an answer that should be a feed."""
    is_typed = headers.get("Content-Type", "").lower().startswith(("audio/", "video/", "application/ogg"))
    if start.strip() and not _MARKUP.match(start) and (is_typed or _SOUND.match(start)):
        raise FeedError("an audio file, not a feed") if _length(headers) else LiveStream()


@contextmanager
def offering_a_station(address: str, name: str | None = None) -> Iterator[None]:
    """Answer someone who has just typed a stream's address. This is never stored, so it may quote that."""
    try:
        yield
    except LiveStream as stream:
        parts = urlsplit(address)
        if parts.username:
            address = parts._replace(netloc=f"USER:PASSWORD@{parts.netloc.rpartition('@')[2]}").geturl()
        name = plain_text(name or stream.station)[:60].lstrip("- ") or host_of(address)
        command = f"newscomm server station add {shlex.quote(address)} --name {shlex.quote(name)}"
        raise FeedError(
            f"this is a live stream, not a feed. To record it, run: {command} --at hourly --minutes 5"
        ) from None


def _length(headers: Mapping[str, str]) -> str:
    length = headers.get("Content-Length", "")
    return length if length.isdecimal() else ""
