"""From a station's address to its audio: through .m3u and .pls links, to Icecast, Shoutcast or HLS."""

import re
import time
from collections.abc import Generator, Iterator
from itertools import chain

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError, host_of, resolve
from newscomm_server.stations import hls
from newscomm_server.stations.hls import LARGEST_LIST_BYTES, Chunk, Unusable

MOST_LINKS = 12
ENDLESS_BYTES = 500_000_000  # Some servers claim a length for a stream, and then a vast one.
_HEAD_BYTES = 512
_LINKS = re.compile(r"#extm3u|\[playlist\]|^\w+://\S+\s*$", re.IGNORECASE | re.MULTILINE)


def listen(address: str, user_agent: str, *, since: float, until: float) -> Generator[Chunk]:
    """Yield audio from as near `since` as the server keeps it. It ends only by raising FeedError."""
    access = web.Access(address, host_of(address), user_agent, is_station=True)
    waiting, failures, has_begun = [address], [], False
    for _ in range(MOST_LINKS):
        try:
            with web.get(waiting.pop(0), access, {}, limit_s=until - time.time()) as answer:
                text, body = _text_or_audio(answer)
                for number, data in enumerate(body):
                    has_begun = True
                    yield Chunk(data, is_first=not number)
            if not text:
                raise FeedError(f"{host_of(answer.address)} ended the stream")
            if "#EXTINF" in text and "#EXT-X-TARGETDURATION" in text:
                for chunk in hls.follow(text, answer.address, access, since=since, until=until):
                    has_begun = True
                    yield chunk
            waiting[:0] = [resolve(answer.address, link) for link in _links(text)[:MOST_LINKS]]
        except FeedError as error:
            if has_begun:  # The same link is the best one to try again.
                raise
            failures.append(error)
        if not waiting:  # One link that may yet work outweighs any that never will.
            raise min(failures, key=lambda error: isinstance(error, Unusable))
    raise FeedError(f"none of the first {MOST_LINKS} links of its playlists led to a stream")


def _text_or_audio(answer: web.Answer) -> tuple[str, Iterator[bytes]]:
    """Go by the content, since servers label playlists and streams as anything."""
    headers, body, head = answer.response.headers, answer.chunks(2**63), b""
    while len(head) < _HEAD_BYTES and (data := next(body, b"")):
        head += data
    text = head[:_HEAD_BYTES].decode("utf-8-sig", "replace").strip()
    is_text = not re.search(r"[\x00-\x08]", text)
    if is_text and text.startswith("<"):
        if re.search(r"<(rss|feed)\b", text):
            raise Unusable("the address is a feed; subscribe with `newscomm server feed add`")
        raise Unusable("the address is a web page; look there for a link to the stream, or to a .m3u or .pls")
    if (
        is_text
        and text
        and (_LINKS.search(text) or re.search("mpegurl|scpls", headers.get("Content-Type", "")))
    ):
        for data in body:
            if len(head := head + data) > LARGEST_LIST_BYTES:
                raise Unusable(f"its playlist is larger than {LARGEST_LIST_BYTES / 1e6:g} MB")
        return head.decode("utf-8-sig", "replace"), iter(())
    if 0 < _number(headers.get("Content-Length", "")) < ENDLESS_BYTES:
        raise Unusable("the address is a file, not a live stream")
    audio = chain([head] if head else [], body)
    every = _number(headers.get("icy-metaint", ""))
    return "", _without_titles(audio, every) if every else audio


def _number(header: str) -> int:
    return int(header) if re.fullmatch(r"[0-9]{1,20}", header.strip()) else 0


def _without_titles(body: Iterator[bytes], every: int) -> Iterator[bytes]:
    """After `every` bytes of audio, Shoutcast puts a length in sixteens and then that much text."""
    audio_left, text_left = every, 0
    for data in body:
        while data:
            if text_left:
                data, text_left = data[text_left:], max(text_left - len(data), 0)
            elif audio_left:
                yield data[:audio_left]
                data, audio_left = data[audio_left:], max(audio_left - len(data), 0)
            else:
                data, text_left, audio_left = data[1:], data[0] * 16, every


def _links(text: str) -> list[str]:
    if "#EXT-X-STREAM-INF" in text:
        links = hls.variants(text)
    elif "[playlist]" in text.lower():
        links = re.findall(r"(?im)^\s*file\d+\s*=[ \t]*(\S.*)", text)
    elif "#EXT-X-TARGETDURATION" in text:
        raise FeedError("its playlist has no audio yet")
    else:
        links = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not links:
        raise FeedError("its playlist is empty")
    return links
