"""Tells whether two stories are about the same event."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from newscomm_server.audio.frames import unit
from newscomm_server.stories.meaning import Meanings
from newscomm_server.stories.novelty import is_all_known
from newscomm_server.stories.overlap import overlap
from newscomm_server.stories.routines import are_idents, is_routine
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story

AKIN = 0.45  # Stories whose subjects are less alike than this are not worth comparing.
DAY_S = 86400
# A logistic regression on `clues`, as `python -m training.events` prints it.
_WEIGHTS, _BIAS = np.array([5.3, 3.4, 4.2, -0.7]), -6.4
_SURE = 0.7
_UNDATED_DAYS, _MOST_DAYS = 3, 30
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
    # An ident counts only in a story that has nothing else.
    weights = np.minimum(meanings.lengths / 25, 1) * np.where(
        are_idents(meanings.topics, meanings.lengths), 0.05, 1
    )
    parts = np.split(meanings.topics * weights[:, None], firsts)[1:]
    subjects = unit(np.array([_FADING ** np.arange(len(part)) @ part for part in parts]))
    texts = np.split(np.array([one.text for one in sentences], object), firsts)[1:]
    return [Gist(subject, "\n".join(text)) for subject, text in zip(subjects, texts, strict=True)]


def same_event(story: Gist, candidates: Sequence[Candidate]) -> dict[int, float]:
    """Return the indexes of the candidates that tell of its event, each with how surely, from 0 to 1.

    A recording gives its best story at most.
    """
    if is_routine(story.subject):
        return {}
    chances = [float(expit(_WEIGHTS @ clues(story, one) + _BIAS)) for one in candidates]
    best: dict[str, int] = {}
    for index in sorted(range(len(candidates)), key=chances.__getitem__):
        if chances[index] >= _SURE and not is_routine(candidates[index].gist.subject):
            best[candidates[index].recording] = index
    return {index: chances[index] for index in sorted(best.values())}


def clues(story: Gist, other: Candidate) -> list[float]:
    days = _UNDATED_DAYS if other.apart_s is None else abs(other.apart_s) / DAY_S
    likeness = float(story.subject @ other.gist.subject)
    return [likeness, *overlap(story.text, other.gist.text), log(min(max(days, 1), _MOST_DAYS))]


def adds_nothing(story: Gist, heard: Gist) -> bool:
    """Say whether whoever has heard one telling of an event would learn nothing from another."""
    return is_all_known(story.text, heard.text)
