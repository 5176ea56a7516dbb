"""Follow a live HLS playlist, and fetch its segments."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import m3u8

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError, resolve

LARGEST_LIST_BYTES, LARGEST_SEGMENT_BYTES = 4_000_000, 20_000_000
FETCH_S = 30
STALE_S = 30  # With three segments' time more, a playlist that has not grown is looked for afresh.


class Unusable(FeedError):
    """The address leads to something that can never be recorded."""


class Chunk(NamedTuple):
    data: bytes
    is_first: bool  # It does not go on from the one before, and is decoded afresh.


class _Part(NamedTuple):
    link: str
    span: str | None = None  # Its bytes, as in a Range header.


class _Segment(NamedTuple):
    number: int
    part: _Part
    header: _Part | None
    duration_s: float
    follows_break: bool


def variants(text: str) -> list[str]:
    """Return a master playlist's links: sound without pictures first, and nearest to 128 kbit/s."""
    master = _parse(text)
    renditions = [one for one in master["media"] if one.get("type") == "AUDIO" and one.get("uri")]
    renditions.sort(key=lambda one: one.get("default") != "YES")
    streams = sorted(
        master["playlists"],
        key=lambda one: ("resolution" in (info := one["stream_info"]), abs(info.get("bandwidth", 0) - 128e3)),
    )
    return [one["uri"] for one in renditions + streams]


def follow(text: str, address: str, access: web.Access, *, since: float, until: float) -> Iterator[Chunk]:
    """It ends only by raising FeedError."""
    last: _Segment | None = None
    grew, base = time.monotonic(), address
    while time.time() < until:
        playlist = _parse(text)
        if playlist["is_endlist"] and not last:
            raise Unusable("the address is a finished programme, not a live stream")
        segments = list(_segments(playlist))
        if last and segments and segments[-1].number < last.number - len(segments):
            raise FeedError("the stream began again")
        new = [one for one in segments if one.number > last.number] if last else _back_to(since, segments)
        for segment in new:
            try:
                data = _fetch(segment.part, base, access)
            except FeedError:
                if segment is new[-1]:
                    raise
                continue  # The oldest may be gone already.
            goes_on = last and (last.number + 1, last.header) == (segment.number, segment.header)
            is_first = segment.follows_break or not goes_on
            header = _fetch(segment.header, base, access) if is_first and segment.header else b""
            yield Chunk(header + data, is_first)
            last, grew = segment, time.monotonic()
        step_s = min(max(segments[-1].duration_s if segments else 0, 1), 20)
        if playlist["is_endlist"] or time.monotonic() - grew > STALE_S + 3 * step_s:
            raise FeedError("the stream stopped")
        time.sleep(step_s / 2)
        with web.get(address, access, {}, limit_s=FETCH_S) as answer:
            text = b"".join(answer.chunks(LARGEST_LIST_BYTES)).decode("utf-8-sig", "replace")
            base = answer.address
    raise FeedError("the stream took too long to answer")


def _parse(text: str) -> Any:
    try:
        return m3u8.parse(text)
    except ValueError, LookupError, TypeError, AttributeError, OverflowError:
        raise FeedError("its playlist is garbled") from None


def _segments(playlist: Any) -> Iterator[_Segment]:
    offset = 0
    listed = (one for one in playlist["segments"] if one.get("uri"))
    for number, one in enumerate(listed, playlist.get("media_sequence") or 0):
        if (one.get("key") or {}).get("method", "NONE") != "NONE":
            raise Unusable("the stream is encrypted")
        span, offset = _span(one.get("byterange"), offset)
        start = one.get("init_section") or {}
        header = _Part(start["uri"], _span(start.get("byterange"), 0)[0]) if start.get("uri") else None
        is_break = bool(one.get("discontinuity"))
        yield _Segment(number, _Part(one["uri"], span), header, one.get("duration") or 0, is_break)


def _span(byterange: str | None, offset: int) -> tuple[str | None, int]:
    """Read LENGTH[@OFFSET]. Also returns where the next begins if it does not say."""
    if not byterange:
        return None, 0
    length, _, start = byterange.partition("@")
    try:
        first = int(start or offset)
        return f"{first}-{first + int(length) - 1}", first + int(length)
    except ValueError:
        raise FeedError("its playlist is garbled") from None


def _back_to(since: float, segments: Sequence[_Segment]) -> Sequence[_Segment]:
    """Return those that have come since, and two more: a fetch may have lagged, and a join needs one."""
    wanted_s = time.time() - since
    for place in range(len(segments) - 1, 0, -1):
        if (wanted_s := wanted_s - max(0.1, segments[place].duration_s)) < 0:
            return segments[max(place - 2, 0) :]
    return segments


def _fetch(part: _Part, base: str, access: web.Access) -> bytes:
    headers = {"Range": f"bytes={part.span}"} if part.span else {}
    with web.get(resolve(base, part.link), access, headers, limit_s=FETCH_S) as answer:
        if answer.response.status != (206 if part.span else 200):
            raise FeedError("its server did not send the part that was asked for")
        return b"".join(answer.chunks(LARGEST_SEGMENT_BYTES))
