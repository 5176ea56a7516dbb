"""Gives talk that has few stories its stressed passages, for a skim or a summary to play."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from newscomm_server.analysis.pitch import pitch_of
from newscomm_server.analysis.salience import CHAPTER, STORY
from newscomm_server.analysis.stress import stressed_passages
from newscomm_server.settings import SourceKind
from newscomm_server.words.stops import ends_sentence
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span, Structure

_LONG_STORY_S, _VERY_LONG_STORY_S = 150, 300
_LONGEST_BULLETIN_S = 20 * 60
_LONGEST_SENTENCE_S = 30


def with_stressed(
    structure: Structure,
    audio: Path,
    kind: SourceKind,
    sentences: Sequence[Sentence] = (),
    progress: Callable[[float], object] = lambda share: None,
) -> Structure:
    """`sentences` are those that its stories were found in. Most news is not even listened to."""
    if not (stories := long_stories(structure, kind)):
        return replace(structure, stressed=())
    pitch, starts_s = pitch_of(audio, progress), sentence_starts_s(sentences)
    return replace(structure, stressed=stressed_passages(structure, pitch, stories, starts_s))


def still_stressed(structure: Structure, kind: SourceKind) -> tuple[Span, ...]:
    """Return those of its passages that may serve beside new stories, until better ones are found."""
    stories = long_stories(structure, kind)
    return tuple(
        one
        for one in structure.stressed
        if any(start_s <= one.start_s and one.end_s <= end_s for start_s, end_s in stories)
    )


def long_stories(structure: Structure, kind: SourceKind) -> list[Span]:
    """Return what follows the opening in each story that is too long to be skimmed by that alone."""
    if structure.stories:
        openings = [Span(story.start_s, story.opening_end_s) for story in structure.stories]
    elif not structure.turns or (kind == "news" and structure.duration_s <= _LONGEST_BULLETIN_S):
        return []  # One newsreader's stories all sound alike, so only the words can show that they are few.
    else:
        least = STORY if kind == "news" else CHAPTER  # Outside news, most guesses from the sound are wrong.
        openings = [Span(0, 0), *(Span(s, s) for s, salience in structure.points if salience >= least)]
    ends_s = [*(one.start_s for one in openings[1:]), structure.duration_s]
    rests = [Span(one.end_s, end_s) for one, end_s in zip(openings, ends_s, strict=True)]
    long = [one for one in rests if one.end_s - one.start_s > _LONG_STORY_S]
    # One longish story does not make a bulletin a lecture.
    is_usual = sum(end_s - start_s for start_s, end_s in long) > 2 / 3 * structure.duration_s
    return [one for one in long if is_usual or one.end_s - one.start_s > _VERY_LONG_STORY_S]


def sentence_starts_s(sentences: Sequence[Sentence]) -> list[float]:
    """Leave out the cuts that were made at a mere pause, except where the words have no stops for long."""
    starts_s = [one.start_s for one in sentences[:1]]
    stopped_s = 0.0
    for last, one in pairwise(sentences):
        before, word = ["", "", *last.text.split()][-2:]
        if is_stop := ends_sentence(before, word, one.text.partition(" ")[0]):
            stopped_s = one.start_s
        if is_stop or one.start_s - stopped_s > _LONGEST_SENTENCE_S:
            starts_s.append(one.start_s)
    return starts_s
