"""Read a publisher's captions as whole sentences."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from newscomm_server.words.cues import Cue, looks_like_cues, read_cues
from newscomm_server.words.matching import UNSPACED
from newscomm_server.words.stops import CLOSERS, WIDE_STOPS, ends_sentence, has_stop
from newscomm_server.words.transcript import Sentence
from newscomm_shared.errors import FormatError
from newscomm_shared.terminal import harmless

LARGEST_BYTES = 20_000_000  # Ten hours of JSON with a segment for each word take 12 MB.
_GAP_S, _LONGEST_S = 3.0, 40.0  # Past either, a sentence ends with its cue.
_BARE_GAP_S, _BARE_LONGEST_S = 0.4, 5.0  # The same, in captions without punctuation.
_LONGEST_NAME = 60

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>")
_TAG = re.compile(r"<rt>[^<]*+|</?[A-Za-z][^<>]*+>|<\d[\d:.]*+>|\{\\[^{}]*+\}")
_SOUND = re.compile(
    r"^(?:>> ?|- ?)?(?:\[[^][]*+\]|\(\w++(?: \w++){0,2}\)|[\u266a-\u266c].*)$"
    r"|[\[(](?:music|applause|laughter|laughs|inaudible|crosstalk)[\])]|[\u266a-\u266c]",
    re.IGNORECASE,
)
_NAME = re.compile(r"\[?([^\W\d][\w.'\u2019-]{0,24}(?: [\w.'\u2019-]{1,25}){0,3})\]?:(?: |$)")
_NEW_VOICE = re.compile(r"(?:^| )>>++ ?|^- ?(?=[A-Z])")
_CLOSERS = re.escape(CLOSERS.replace("\u201c", ""))  # In Chinese that one opens.
_WORD = re.compile(rf"[^ {WIDE_STOPS}]*+[{WIDE_STOPS}]++[{_CLOSERS}]*+|[^ ]++(?: \u00bb(?!\w))?")
_NO_SPACE = re.compile(rf"[{UNSPACED}\u3000-\u303f\uff00-\uff65]{{2}}")


class _Line(NamedTuple):
    voice: str | None  # Set where someone begins to speak, and empty if they have no name.
    text: str


class _Piece(NamedTuple):
    """A word, or what stands between stops in a language without spaces."""

    start_s: float
    end_s: float
    text: str
    speaker: str
    opens_turn: bool
    opens_cue: bool


def is_captions(path: Path) -> bool:
    """Tell captions from audio. A damaged file is known by its name, so that its fault can be reported."""
    if path.suffix.lower() in (".vtt", ".srt"):
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            opening = file.read(4096)
    except OSError:
        return False
    return looks_like_cues(opening.decode(json.detect_encoding(opening), "ignore"))


def load_captions(path: Path) -> list[Sentence]:
    """Raises OSError, or FormatError without the file's name."""
    with path.open("rb") as file:
        return read_captions(decoded(file.read(LARGEST_BYTES + 1)))


def decoded(content: bytes) -> str:
    _check_size(len(content))
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FormatError(f"line {line}: not UTF-8; save the file as UTF-8") from None


def read_captions(text: str) -> list[Sentence]:
    """Return the sentences of WebVTT, SRT or a Podcasting 2.0 JSON transcript. Raises FormatError."""
    _check_size(len(text))
    cues = list(_spoken(read_cues(text)))
    pieces = list(_pieces(cues, _names([line for _, lines in cues for line in lines])))
    return sorted(map(_sentence, _runs(pieces)), key=lambda sentence: sentence.start_s)


def _check_size(size: int) -> None:
    if size > LARGEST_BYTES:
        raise FormatError(f"larger than the limit of {LARGEST_BYTES // 1_000_000} MB for captions")


def _spoken(cues: Sequence[Cue]) -> Iterator[tuple[Cue, list[_Line]]]:
    """Leave out sounds, and the lines that rolling captions show again."""
    shown: list[_Line] = []
    shown_until_s = 0.0
    for cue in cues:
        lines = fresh = list(_lines(cue))
        if cue.start_s - shown_until_s < 0.1:
            # A whole cue that comes twice was said twice, unless it is only a flash.
            most = min(len(lines) - (cue.end_s - cue.start_s > 0.05), 3)
            fresh = lines[next((n for n in range(most, 0, -1) if lines[:n] == shown[-n:]), 0) :]
        shown, shown_until_s = lines, cue.end_s
        if fresh:
            yield cue, fresh


def _lines(cue: Cue) -> Iterator[_Line]:
    voice = _plain(cue.speaker) or None
    for line in cue.lines:
        for index, part in enumerate(_VOICE.split(line)):
            if index % 2:
                voice = _plain(part)
                continue
            for turn, text in enumerate(_NEW_VOICE.split(_SOUND.sub("", _plain(part)))):
                voice = voice or "" if turn else voice
                if text := " ".join(text.split()):
                    yield _Line(voice, text)
                    voice = None


def _plain(markup: str) -> str:
    text = _TAG.sub("", re.sub(r"<br ?/?>", " ", markup))
    text = re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text)
    return " ".join(harmless(text).encode(errors="replace").decode().split())  # JSON may hold half a pair.


def _names(lines: Sequence[_Line]) -> set[str]:
    """Return what stands before a colon as a speaker's name, and not as in "Breaking: ..."."""
    found = [(line, name[1]) for line in lines if not line.voice and (name := _NAME.match(line.text))]
    counts = Counter(name for _, name in found)
    from_the_start = bool(found) and found[0][0] is lines[0]

    def is_name(line: _Line, name: str) -> bool:
        signs = [line.voice == "", name.isupper(), counts[name] > 1, from_the_start]
        has_capitals = all(word[0].isupper() or word.isdecimal() for word in name.split())
        return any(signs) if has_capitals else counts[name] > 1 and from_the_start

    return {name for line, name in found if is_name(line, name)}


def _pieces(cues: Sequence[tuple[Cue, list[_Line]]], names: set[str]) -> Iterator[_Piece]:
    """A speaker holds the floor until another is named. A cue's time is shared out by characters."""
    speaker, opens_turn = "", False
    for cue, lines in cues:
        words: list[tuple[str, str, bool]] = []
        for voice, text in lines:
            if not voice and (name := _NAME.match(text)) and name[1] in names:
                voice, text = name[1], text[name.end() :]
            if voice is not None:
                opens_turn |= not voice or voice[:_LONGEST_NAME] != speaker
                speaker = voice[:_LONGEST_NAME]
            for word in _WORD.findall(text):
                words.append((word, speaker, opens_turn))
                opens_turn = False
        start_s, done, total = cue.start_s, 0, sum(len(word) + 1 for word, *_ in words)
        for index, word in enumerate(words):
            done += len(word[0]) + 1
            end_s = round(cue.start_s + (cue.end_s - cue.start_s) * done / total, 3)
            yield _Piece(start_s, max(end_s, start_s), *word, opens_cue=not index)
            start_s = max(end_s, start_s)


def _runs(pieces: Sequence[_Piece]) -> Iterator[Sequence[_Piece]]:
    by_cue = _is_sentence_a_cue(pieces)
    is_bare = sum(has_stop(piece.text) for piece in pieces) * 1000 < sum(len(piece.text) for piece in pieces)
    gap_s, longest_s = (_BARE_GAP_S, _BARE_LONGEST_S) if is_bare else (_GAP_S, _LONGEST_S)
    first, has_words = 0, False
    for index, (piece, after) in enumerate(pairwise(pieces)):
        has_words = has_words or any(map(str.isalpha, piece.text))
        before = pieces[index - 1].text if index else ""
        ends = after.opens_turn or (has_words and ends_sentence(before, piece.text, after.text))
        if after.opens_cue:
            ends |= by_cue and not (piece.text.endswith(",") and after.text.islower())
            ends |= after.start_s - piece.end_s >= gap_s or piece.end_s - pieces[first].start_s >= longest_s
        if ends:
            yield pieces[first : index + 1]
            first, has_words = index + 1, False
    if pieces:
        yield pieces[first:]


def _is_sentence_a_cue(pieces: Sequence[_Piece]) -> bool:
    """Most cues end with a stop, and nearly all the rest are headlines and the like: a capital follows."""
    joins = [(piece.text, after.text) for piece, after in pairwise(pieces) if after.opens_cue]
    unstopped = [after for text, after in joins if not has_stop(text) and not text.endswith(":")]
    running_on = [after for after in unstopped if not after.lstrip('"\u201c')[:1].isupper()]
    return len(unstopped) <= 0.35 * len(joins) and len(running_on) <= 0.1 * len(joins)


def _sentence(run: Sequence[_Piece]) -> Sentence:
    rest = (
        after.text if _NO_SPACE.match(piece.text[-1] + after.text[0]) else f" {after.text}"
        for piece, after in pairwise(run)
    )
    end_s = max(piece.end_s for piece in run)
    return Sentence(run[0].start_s, end_s, run[0].speaker, run[0].text + "".join(rest))
