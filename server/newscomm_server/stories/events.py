"""Tells whether two stories are about the same event."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newscomm_server.audio.frames import unit
from newscomm_server.stories.meaning import Meanings
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story

AKIN = 0.45  # Stories whose subjects are less alike than this are not worth comparing.
_SAME = 0.62
_FADING = 0.9  # A story says what happened first, and drifts afterwards.


class Gist(NamedTuple):
    """What is kept of a story, to compare it with others."""

    subject: np.ndarray  # A unit vector.
    text: str  # A sentence a line.


class Candidate(NamedTuple):
    gist: Gist
    apart_s: float | None  # Between the two recordings' publication, if that is known.
    recording: str


def gists(stories: Sequence[Story], sentences: Sequence[Sentence], meanings: Meanings) -> list[Gist]:
    middles_s = [(one.start_s + one.end_s) / 2 for one in sentences]
    firsts = np.searchsorted(middles_s, [story.start_s for story in stories])
    parts = np.split(meanings.topics * np.minimum(meanings.lengths / 25, 1)[:, None], firsts)[1:]
    subjects = unit(np.array([_FADING ** np.arange(len(part)) @ part for part in parts]))
    texts = np.split(np.array([one.text for one in sentences], object), firsts)[1:]
    return [Gist(subject, "\n".join(text)) for subject, text in zip(subjects, texts, strict=True)]


def same_event(story: Gist, candidates: Sequence[Candidate]) -> dict[int, float]:
    """Return the indexes of the candidates that tell of its event, each with how surely, from 0 to 1."""
    likeness = (float(story.subject @ one.gist.subject) for one in candidates)
    return {index: one for index, one in enumerate(likeness) if one > _SAME}


def adds_nothing(story: Gist, heard: Gist) -> bool:
    """Say whether whoever has heard one telling of an event would learn nothing from another."""
    return set(story.text.splitlines()) <= set(heard.text.splitlines())
