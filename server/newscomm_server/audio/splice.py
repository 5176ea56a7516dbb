"""Joins passages of a prepared recording into a recording of their own."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import windows

from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.tape import Floats
from newscomm_shared.jumps import COARSE
from newscomm_shared.structure import Excerpt, Point, Span, Story, Structure, Turn
from newscomm_shared.toc import AUDIO_RATE

_FADE_S = 0.03
_SEPARATOR_S = 0.8
_BRUSH_S = 0.5  # A passage that runs no further than this into the next story has none of its words.


def splice(
    opus: Path,
    whole: Structure,
    passages: Sequence[Span],
    out: Path,
    progress: Callable[[float], object] = lambda share: None,
) -> Structure:
    """Write the passages to `out`, and return its structure, in which a coarse jump goes to the next one."""
    write_opus(_sounds(opus, passages, progress), out)
    points: list[Point] = []
    pauses: list[Span] = []
    turns: list[Turn] = []
    excerpts: list[Excerpt] = []
    written = 0
    for passage in passages:
        if written:
            pauses.append(Span(written / AUDIO_RATE, written / AUDIO_RATE + _SEPARATOR_S))
            written += _frame(_SEPARATOR_S)
            points.append(Point(round(written / AUDIO_RATE, 3), 1))
        part = _excerpt(whole, passage, written / AUDIO_RATE)
        excerpts.append(Excerpt(written / AUDIO_RATE, *passage))
        points += part.points
        pauses += part.pauses
        turns += part.turns
        written += _frame(passage.end_s) - _frame(passage.start_s)
    return Structure(
        duration_s=written / AUDIO_RATE,
        points=tuple(points),
        pauses=tuple(pauses),
        turns=tuple(turns),
        stories=tuple(_stories(whole.stories, excerpts)),
        excerpts=tuple(excerpts),
    )


def _stories(stories: Sequence[Story], excerpts: Sequence[Excerpt]) -> Iterator[Story]:
    """Yield each story whose opening is heard, from the first excerpt that has some of it."""
    for story in stories:
        index = bisect_right(excerpts, story.start_s + _BRUSH_S, key=lambda excerpt: excerpt.end_s)
        if index < len(excerpts) and excerpts[index].start_s < story.opening_end_s:
            at_s, start_s, end_s = excerpts[index]
            begins_s, ends_s = max(story.start_s, start_s), min(story.opening_end_s, end_s)
            yield Story(
                round(begins_s - start_s + at_s, 3), round(ends_s - start_s + at_s, 3), story.headline
            )


def _frame(time_s: float) -> int:
    return round(time_s * AUDIO_RATE)


def _excerpt(whole: Structure, passage: Span, at_s: float) -> Structure:
    """Return what lies inside a passage, moved so that the passage starts at `at_s`."""
    start_s, end_s = passage

    def moved(time_s: float) -> float:
        return round(min(max(time_s, start_s), end_s) - start_s + at_s, 3)

    def starting_inside(items: Sequence[Point] | Sequence[Span] | Sequence[Turn]) -> slice:
        return slice(*(bisect_right(items, s, key=lambda item: item[0]) for s in (start_s, end_s - _FADE_S)))

    turns = starting_inside(whole.turns)
    return Structure(
        duration_s=moved(end_s),
        points=tuple(
            Point(moved(time_s), min(salience, COARSE.threshold - 0.01))
            for time_s, salience in whole.points[starting_inside(whole.points)]
        ),
        pauses=tuple(
            Span(moved(a), moved(b)) for a, b in whole.pauses[starting_inside(whole.pauses)] if b < end_s
        ),
        turns=tuple(
            Turn(moved(a), moved(b), who)
            for a, b, who in whole.turns[max(turns.start - 1, 0) : turns.stop]
            if b > start_s
        ),
    )


def _sounds(opus: Path, passages: Sequence[Span], progress: Callable[[float], object]) -> Iterator[Floats]:
    with soundfile.SoundFile(opus) as file:
        for count, (start_s, end_s) in enumerate(passages):
            progress(count / len(passages))
            if count:
                yield _separator()
            file.seek(_frame(start_s))
            samples = file.read(_frame(end_s) - _frame(start_s), "float32", fill_value=0)
            samples *= windows.tukey(len(samples), 2 * _FADE_S / (end_s - start_s))
            yield samples


def _separator() -> Floats:
    """Return one soft note between two silences, some 15 dB under the speech."""
    time_s = np.arange(_frame(_SEPARATOR_S)) / AUDIO_RATE
    since_s = (time_s - 0.2).clip(0)
    swell = (1 - np.exp(-since_s / 0.01)) * np.exp(-since_s / 0.08)
    return np.asarray(0.08 * swell * np.sin(2 * np.pi * 660 * time_s), np.float32)
