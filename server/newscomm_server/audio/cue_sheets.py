"""Cue sheets: the chapters of an audio file, in a text file beside it.

Books break a CD's rules, with hundreds of tracks in an MP3, so only the four commands that matter are read.
"""

import logging
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import read_typed_file
from newscomm_shared.structure import Chapter

log = logging.getLogger(__name__)
LARGEST_BYTES = 1_000_000
_FRAMES_PER_S = 75
_TIME = re.compile(r"(\d{1,5}):([0-5]?\d):([0-6]?\d|7[0-4])")
_FILE_TYPE = re.compile(r"(?i)\s(wave|mp[34]|m4[ab]|aiff|flac|ogg|aac|binary|motorola)$")


class CueError(NewsCommError):
    """The message is the cause, without the path."""


class Track(NamedTuple):
    file: str
    start_s: float
    title: str


def is_sheet(name: str) -> bool:
    return name.lower().endswith(".cue")


def read_sheet(path: Path) -> list[Track]:
    if path.stat().st_size > LARGEST_BYTES:
        raise CueError(f"a cue sheet may have up to {LARGEST_BYTES // 10**6} MB")
    try:
        return parse_sheet(read_typed_file(path))
    except NewsCommError as error:
        raise CueError(f"this cue sheet gives no chapters: {str(error).removeprefix(f'{path}: ')}") from None


def parse_sheet(text: str) -> list[Track]:
    file, titles = "", list[str]()
    starts: dict[int, tuple[str, float]] = {}  # By the count of TRACK lines so far.
    for number, line in enumerate(text.splitlines(), 1):
        command, *words = line.split() or [""]
        match command.upper(), words:
            case "FILE", _:
                file = PureWindowsPath(_unquoted(_FILE_TYPE.sub("", " ".join(words)))).name
            case "TRACK", _:
                titles.append("")
            case "TITLE", _ if titles:
                titles[-1] = _unquoted(" ".join(words))
            case "INDEX", ["01" | "1", *time] if titles:
                if not (found := _TIME.fullmatch(" ".join(time))):
                    raise CueError(
                        f"line {number}: write {' '.join(time)!r:.30} as minutes:seconds:frames (0 to 74)"
                    )
                minutes, seconds, frames = map(int, found.groups())
                starts[len(titles)] = file, 60 * minutes + seconds + frames / _FRAMES_PER_S
    if text.strip() and not titles:
        raise CueError("it has no TRACK line")
    if lacking := [count for count in range(1, len(titles) + 1) if count not in starts]:
        raise CueError(f"track {lacking[0]} has no INDEX 01 line")
    return [Track(*starts[count], title) for count, title in enumerate(titles, 1)]


def chapters_for(audio: Path, sheet: Path, tracks: Sequence[Track]) -> list[Chapter]:
    """A sheet often names the WAV that a file was made from, or a name that the file no longer has."""
    files = {track.file for track in tracks}
    own = {file for file in files if _key(file) == _key(audio.name)}
    own = own or {file for file in files if _key(Path(file).stem) == _key(audio.stem)}
    if not own and len(files) == 1 and _is_named_after(sheet, audio):
        with suppress(OSError):
            own = {file for file in files if not (audio.parent / file).is_file()}
    return [Chapter(start_s, title) for file, start_s, title in tracks if file in own]


def chapters_beside(audio: Path) -> list[Chapter]:
    """Return the chapters from the first sheet that has any for a file. A bad sheet never stops the audio."""
    sheets = audio.parent.glob("[!.]*.cue", case_sensitive=False)
    for sheet in sorted(sheets, key=lambda sheet: (not _is_named_after(sheet, audio), sheet)):
        try:
            if sheet.is_file() and (chapters := chapters_for(audio, sheet, read_sheet(sheet))):
                return chapters
        except (CueError, OSError) as error:
            log.warning("Passed over %r: %s", str(sheet), error)
    return []


def _is_named_after(sheet: Path, audio: Path) -> bool:
    """As Emma.cue, Emma.mp3.cue and Emma.wav.cue are after Emma.mp3."""
    return _key(audio.stem) in (_key(sheet.stem), _key(Path(sheet.stem).stem))


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _unquoted(text: str) -> str:
    return text[1:-1] if text.startswith(('"', "\u201c")) and text.endswith(('"', "\u201d")) else text
