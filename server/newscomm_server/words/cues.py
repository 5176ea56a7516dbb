"""The timed lines of a WebVTT, SRT or Podcasting 2.0 JSON file, with their markup still in them."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from newscomm_shared.errors import FormatError
from newscomm_shared.times import parse_clock

_TIME = r"((?:\d{1,3}:)?\d{1,3}:\d\d?(?:[.,]\d{1,9})?)"
_TIMING = re.compile(rf"{_TIME}\s*+--?>\s*+{_TIME}(?!\S)")
_MEANT_AS_TIMING = re.compile(r"-->|-?\d++:\S*?\s*+-->")
_ASIDE = re.compile(r"NOTE(\s|$)|(STYLE|REGION)$")
_LATEST_S = 1000 * 3600


class Cue(NamedTuple):
    start_s: float
    end_s: float
    lines: list[str]
    speaker: str = ""


def looks_like_cues(opening: str) -> bool:
    opening = opening.lstrip("\ufeff \t\r\n")
    if opening.startswith("{"):
        return '"segments"' in opening
    return opening.startswith("WEBVTT") or any(_TIMING.match(one.strip()) for one in opening.splitlines()[:5])


def read_cues(text: str) -> list[Cue]:
    """Return the cues in order of time. Raises FormatError."""
    text = text.lstrip("\ufeff")
    cues = _from_json(text) if text.lstrip().startswith("{") else _from_lines(text)
    return sorted((cue._replace(end_s=max(cue[:2])) for cue in cues), key=lambda cue: cue.start_s)


def _from_lines(text: str) -> Iterator[Cue]:
    lines = [line.strip() for line in re.split(r"\r\r?\n|[\r\n]", text)]
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timings: list[tuple[int, float, float]] = []
    in_note = False
    for index, line in enumerate(lines):
        if found := _TIMING.match(line):
            start_s, end_s = (parse_clock(time.replace(",", ".")) for time in found.groups())
            timings.append((index, start_s, end_s))
        elif _MEANT_AS_TIMING.match(line) and not in_note:
            raise FormatError(f"line {index + 1}: the times are not like 00:01:02.500 --> 00:01:04.000")
        in_note = bool(line and not found and (in_note or _ASIDE.match(line)))
    if not timings and not is_webvtt:
        raise FormatError("not WebVTT, SRT or a JSON transcript: no line has a cue's times")
    for (index, start_s, end_s), (following, _, _) in pairwise([*timings, (len(lines), 0.0, 0.0)]):
        body = lines[index + 1 : following]
        if following < len(lines) and _ends_with_id(body):
            body.pop()
        blocks = [list(block) for filled, block in groupby(body, bool) if filled]
        said = blocks[:1] if body and body[0] else []
        said += [block for block in blocks[len(said) :] if not (is_webvtt and _ASIDE.match(block[0]))]
        yield Cue(start_s, end_s, [line for block in said for line in block])


def _ends_with_id(body: list[str]) -> bool:
    return len(body) > 1 and (body[-1].isdecimal() or not body[-2])


def _from_json(text: str) -> Iterator[Cue]:
    try:
        segments = json.loads(text).get("segments")
    except json.JSONDecodeError as error:
        raise FormatError(f"line {error.lineno}: damaged JSON ({error.msg})") from None
    except ValueError, RecursionError:
        raise FormatError("damaged JSON: a number is too long, or the nesting too deep") from None
    if not isinstance(segments, list):
        raise FormatError('not a JSON transcript: it has no list of "segments"')
    for number, segment in enumerate(segments, 1):
        try:
            start_s = _seconds(segment["startTime"])
            end_s = _seconds(segment.get("endTime") or start_s)
            speaker = segment.get("speaker")
            yield Cue(start_s, end_s, segment["body"].splitlines(), "" if speaker is None else str(speaker))
        except KeyError, TypeError, ValueError, AttributeError, OverflowError:
            raise FormatError(f'segment {number}: needs "body" as text, and its times in seconds') from None


def _seconds(value: Any) -> float:
    if not 0 <= (time_s := float(value)) < _LATEST_S:
        raise ValueError
    return time_s
