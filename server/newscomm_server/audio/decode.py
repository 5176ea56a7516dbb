"""Reading audio files: samples, tags and chapters."""

import errno
import hashlib
import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path

import av
import ftfy
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from newscomm_server.audio import cue_sheets, markers
from newscomm_server.audio.sealed import PROTECTED, is_sold_protected, why_sealed
from newscomm_server.audio.tape import Floats, Tape
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Chapter
from newscomm_shared.terminal import harmless

LONGEST_HOURS = 48
_LOUDEST = 1000.0  # Float files may pass full scale, and damaged ones may hold anything.
_MEASURE_AFTER_S = 1800  # Most recordings end sooner, and need no second pass.
_SAMPLE_EVERY = 199  # Packets. A prime keeps out of step with any pattern in their lengths.
_SEARCH_BYTES = 1 << 16
_TRIAL_PACKETS = 100
_UNREADABLE = "not audio, or too damaged to read"
_ASIDE = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
# These last until the file or its path is changed. Any other error is the machine's, and may pass.
_LASTING = (
    errno.ENOENT,
    errno.EACCES,
    errno.EPERM,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)

type _Packet = "av.Packet[av.AudioStream]"


class AudioError(NewsCommError):
    """The file itself is at fault. The message is the cause, without the path."""


class _TooLong(AudioError):
    def __init__(self) -> None:
        super().__init__(f"longer than {LONGEST_HOURS} hours; split it into parts")


class _Reader(io.BufferedReader):
    """Remembers a failed read, which FFmpeg would take for damage or for the end of the file."""

    failure: OSError | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        with self._watching():
            return b"" if self.failure else super().read(size)
        return b""

    def seek(self, offset: int, whence: int = 0, /) -> int:
        with self._watching():
            return super().seek(offset, whence)
        return -1

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno == errno.EINVAL:  # A damaged index can point outside any file.
                raise
            self.failure = OSError(error.errno, error.strerror, self.name)


@dataclass(frozen=True, kw_only=True)
class Tags:
    title: str = ""
    album: str = ""
    disc: int | None = None
    track: int | None = None


def read_tags(path: Path) -> Tags:
    """Return the tags, without decoding. Absent or hopelessly garbled text is empty."""
    with _open(path) as container:
        tags = {key: text for key, value in _tags(container) if (text := _readable(value))}
    return Tags(
        title=tags.get("title", ""),
        album=tags.get("album", ""),
        disc=_number(tags.get("disc", "")),
        track=_number(tags.get("track", "")),
    )


def read_chapters(path: Path, duration_s: float) -> tuple[Chapter, ...]:
    """Return a cue sheet's chapters or the file's own, less those that are empty or start past the end."""
    with _open(path) as container:
        tags = dict(_tags(container))
        own = [
            Chapter(float(chapter["start"] * chapter["time_base"]), _title(chapter["metadata"]))
            for chapter in container.chapters()
            if chapter["time_base"] and chapter["end"] != chapter["start"]
        ]
    offers = []
    for listed in (cue_sheets.chapters_beside(path), own, markers.parse_markers(tags.get(markers.TAG, ""))):
        titles = {round(start_s, 3): _readable(title) for start_s, title in listed}
        offers.append(tuple(Chapter(at_s, titles[at_s]) for at_s in sorted(titles) if 0 <= at_s < duration_s))
    return max(offers, key=lambda chapters: min(len(chapters), 2))  # The first that divides the file.


def audio_hash(path: Path) -> str:
    """Return the SHA-256 of the audio packets, which retagging leaves alone."""
    digest = hashlib.sha256()
    for packet in _within_limit(_packets(path)):
        if packet.size:
            digest.update(memoryview(packet))
    return digest.hexdigest()


def decode(path: Path, tape: Tape, progress: Callable[[float], object]) -> None:
    """Append all of a file's sound to `tape`, as mono. Headers are never trusted for the length."""
    polarity, done, is_measured = 1.0, 0.0, False

    def report(share: float) -> None:
        nonlocal done
        progress(done := share)

    for channels in resampled(decoded_frames(path, report), tape.rate):
        mono, polarity = _mix(np.nan_to_num(channels).clip(-_LOUDEST, _LOUDEST), polarity)
        tape.append(mono)
        if tape.duration_s > LONGEST_HOURS * 3600:
            raise _TooLong
        if tape.duration_s > _MEASURE_AFTER_S and not is_measured:
            for _ in _within_limit(_packets(path, lambda _: progress(done))):
                pass
            is_measured = True
    if not tape.length:
        raise AudioError("damaged: none of its audio can be decoded")


def _within_limit(packets: Iterator[_Packet]) -> Iterator[_Packet]:
    """Pass packets on until they are surely too long, at a small part of the cost of decoding them all.

    A packet's stated length may be wrong or missing, and a decoded sample of them is only an estimate.
    So both must pass the limit, or the estimate must pass it by far.
    """
    limit_s = LONGEST_HOURS * 3600
    stated_s = heard_s = tick_s = each_s = 0.0
    for count, packet in enumerate(packets):
        if count % _SAMPLE_EVERY == 0:
            tick_s, each_s = float(packet.time_base or 0), 0.0
            with suppress(av.FFmpegError):
                each_s = sum(frame.samples / frame.sample_rate for frame in packet.decode())
        stated_s += (packet.duration or 0) * tick_s
        heard_s += each_s
        if heard_s > limit_s and (stated_s > limit_s or heard_s > 1.1 * limit_s):
            raise _TooLong
        yield packet


@contextmanager
def _reading(path: Path) -> Iterator[_Reader]:
    try:
        file = _Reader(io.FileIO(os.fspath(path)))
    except OSError as error:
        if error.errno not in _LASTING:
            raise
        raise AudioError(f"cannot be read: {error.strerror}") from None
    with file:
        try:
            yield file
        finally:
            if file.failure:  # It is the cause of whatever else went wrong.
                raise file.failure


@contextmanager
def _open(path: Path, offset: int = 0) -> Iterator[InputContainer]:
    with _reading(path) as file:
        head = file.read(512)
        if cause := why_sealed(file, head, path.name):
            raise AudioError(cause)
        if is_sold_protected(head, path.name) and not _decodes(file, head):
            raise AudioError(PROTECTED)
        try:
            container = _container(file, offset)
        except av.FFmpegError, OSError:
            raise AudioError(_what_instead(head)) from None
        with container:
            if not container.streams.audio:
                raise AudioError("has no audio track")
            if (decoder := _track(container).codec_context) is None:
                raise AudioError("its audio is in a format that cannot be decoded")
            decoder.thread_count = 1
            yield container


def _container(file: _Reader, offset: int = 0) -> InputContainer:
    file.seek(0)
    # FFmpeg gets this one open file and no protocols, so a playlist can lead it nowhere.
    options = {"protocol_whitelist": "none", "skip_initial_bytes": str(offset)}
    return av.open(file, "r", container_options=options)


def _decodes(file: _Reader, head: bytes) -> bool:
    """Whether it starts without a fault. An empty file or a web page passes, to be refused as what it is."""
    try:
        with _container(file) as container:
            return len(list(islice(container.decode(_track(container)), _TRIAL_PACKETS))) > 0
    except av.FFmpegError, OSError, ValueError:
        return _what_instead(head) != _UNREADABLE


def _track(container: InputContainer) -> av.AudioStream:
    """Return the track that a player would choose. Among equals, a commentary comes last."""

    def rank(track: av.AudioStream) -> tuple[bool, ...]:
        is_aside = bool(track.disposition & _ASIDE) or "commentary" in _title(track.metadata).lower()
        return track.codec_context is None, not track.disposition & Disposition.default, is_aside

    return min(container.streams.audio, key=rank)


def _tags(container: InputContainer) -> Iterator[tuple[str, str]]:
    """Ogg keeps its tags on the stream. The file's own come last, and so prevail."""
    tracks = container.streams.audio
    # Among several tracks, a title such as "English" names the track and not the recording.
    found = chain(tracks[0].metadata.items() if len(tracks) == 1 else (), container.metadata.items())
    return ((key.lower(), value) for key, value in found)


def _what_instead(head: bytes) -> str:
    text = head.decode("utf-8-sig", "replace").strip().lower()
    if not head:
        return "an empty file"
    if re.match(r"(<\?xml.*)?<(!doctype html|html|head|body)", text, re.DOTALL):
        return "a web page, not audio"
    if re.match(r"#extm3u|\[playlist\]|ffconcat|\w+://", text):
        return "a playlist, not audio"
    return _UNREADABLE


def _packets(path: Path, progress: Callable[[float], object] = lambda share: None) -> Iterator[_Packet]:
    offset = 0
    while offset >= 0:
        with _open(path, offset) as container:
            try:
                for count, packet in enumerate(container.demux(_track(container))):
                    offset = packet.pos or offset
                    if count % 1000 == 0:
                        progress(offset / (container.size or 1))
                    yield packet
            except av.InvalidDataError, av.EOFError:
                pass  # A file that was cut off ends here.
            except av.FFmpegError as error:
                if container.format.name != "ogg":
                    raise AudioError(f"cannot be read to its end: {error.strerror}") from None
            else:
                return
            # FFmpeg gives up on a chained Ogg file where its codec or channels change.
            offset = _next_ogg_link(path, offset) if container.format.name == "ogg" else -1


def _next_ogg_link(path: Path, offset: int) -> int:
    """Return where the next stream's first page begins, or -1."""
    mark = b"OggS\x00\x02"
    with _reading(path) as file:  # Not mapped into memory, where a failed read would kill the process.
        for start in range(offset + 1, path.stat().st_size, _SEARCH_BYTES):
            file.seek(start)
            if (found := file.read(_SEARCH_BYTES + len(mark)).find(mark)) >= 0:
                return start + found
    return -1


def decoded_frames(path: Path, progress: Callable[[float], object]) -> Iterator[av.AudioFrame]:
    for packet in _packets(path, progress):
        try:
            yield from packet.decode()
        except av.FFmpegError:
            continue  # One bad packet, such as a tag between joined MP3s.


def resampled(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[Floats]:
    """Yield about a second at a time, as (one or two channels, samples). The format may change part-way."""
    for _, run in groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)):
        first = next(run)
        layout = "mono" if first.layout.nb_channels == 1 else "stereo"
        resampler = av.AudioResampler("fltp", layout, rate, frame_size=rate)
        try:
            for frame in chain([first], run, [None]):
                if frame is not None:
                    frame.pts = None
                for block in resampler.resample(frame):
                    yield np.asarray(block.to_ndarray(), np.float32)
        except av.FFmpegError as error:
            raise AudioError(f"its audio cannot be converted: {error.strerror}") from None


def _mix(channels: Floats, polarity: float) -> tuple[Floats, float]:
    """Mix to mono, turning over a channel that would cancel the other. Returns its polarity too."""
    if len(channels) == 1:
        return channels[0], polarity
    left, right = channels
    shared, total = (left * right).sum(), (channels**2).sum() / 2
    wanted = float(np.sign(shared)) if abs(shared) > total / 2 else polarity
    # Turning over within 10 ms avoids a click.
    turn = np.interp(np.arange(len(right)), [0, 240], [polarity, wanted]) if wanted != polarity else wanted
    return np.asarray((left + right * turn) / 2, np.float32), wanted


def _title(metadata: Mapping[str, str]) -> str:
    return next((_readable(value) for key, value in metadata.items() if key.lower() == "title"), "")


def _readable(tag: str) -> str:
    text = " ".join(harmless(ftfy.fix_text(tag, uncurl_quotes=False)).split())
    return "" if "\N{REPLACEMENT CHARACTER}" in text or not text.strip("? ") else text


def _number(tag: str) -> int | None:
    """Read the 3 in `3` or `03/12`."""
    match = re.match(r"\d{1,6}", tag)
    return int(match[0]) if match else None
