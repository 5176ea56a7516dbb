"""From a recording's sentences to its stories, each with a place to land and a headline."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from newscomm_server.analysis.onsets import VERY_START_S, Onset, find_onsets, landing_s
from newscomm_server.analysis.salience import CHAPTER, grade, grade_points
from newscomm_server.analysis.story_sounds import story_odds
from newscomm_server.audio.frames import seconds
from newscomm_server.audio.tape import Floats
from newscomm_server.settings import SourceKind
from newscomm_server.stories import meaning
from newscomm_server.stories.cuts import GREETING_S, find_cuts
from newscomm_server.stories.evidence import Clues
from newscomm_server.stories.headlines import story_from
from newscomm_server.stories.skimming import still_stressed
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story, Structure, holding_the_floor

# A word beside a pause is sometimes timed on the wrong side of it.
_LATE_S, _EARLY_S = 0.7, 0.35


def read(
    sentences: Sequence[Sentence], progress: Callable[[float], object] = lambda share: None
) -> meaning.Meanings | None:
    """The slow part. With no sentences, no model is needed."""
    return meaning.read([one.text for one in sentences], progress) if sentences else None


def stories_in_text(
    sentences: Sequence[Sentence],
    meanings: meaning.Meanings | None,
    kind: SourceKind,
) -> tuple[Story, ...]:
    if not meanings:
        return ()
    firsts = find_cuts(sentences, Clues(sentences, meanings), kind).firsts
    return tuple(
        story_from(sentences[first].start_s, sentences[first:stop])
        for first, stop in pairwise([*firsts, len(sentences)])
    )


def with_stories(
    structure: Structure,
    loudness_db: Floats,
    sentences: Sequence[Sentence],
    meanings: meaning.Meanings | None,
    kind: SourceKind,
) -> Structure:
    """Return the structure with its stories, and its points graded by the words."""
    turns = holding_the_floor(structure.turns)
    if not (meanings and turns):
        return structure
    heard = find_onsets(structure.pauses, turns, loudness_db)
    last_s = min(structure.duration_s, seconds(len(loudness_db))) - 0.2
    starts = [_onset_of(min(one.start_s, last_s), heard) for one in sentences]
    onsets = sorted({*heard, *starts})
    sound = dict(zip(onsets, story_odds(onsets, turns), strict=True))
    sound_odds = np.array([sound[start] for start in starts])
    chances, firsts = find_cuts(sentences, Clues(sentences, meanings), kind, sound_odds)

    grades = {
        start: grade(float(chance), is_story=False) for start, chance in zip(starts, chances, strict=True)
    }
    grades |= {starts[first]: grade(float(chances[first]), is_story=True) for first in firsts}
    if starts[0].time_s <= VERY_START_S and not starts[0].pause_s:
        grades[starts[0]] = 0  # The recording's own start serves.
    points = grade_points(structure.pauses, turns, structure.chapters, loudness_db, grades)
    structure = replace(structure, points=points)
    landings_s = [round(landing_s(one, loudness_db), 3) if one.time_s > VERY_START_S else 0 for one in starts]
    if titles := dict(_chapter_titles(structure)):
        # They need not fall on a sentence, nor cover the beginning.
        firsts_at = {at_s: bisect_left(landings_s, at_s - 0.05) for at_s in titles}
        if min(titles) > landings_s[firsts[0]] + GREETING_S:
            firsts_at = {0.0: firsts[0], **firsts_at}
    else:
        firsts_at = {landings_s[first]: first for first in reversed(firsts)}
    places = [*sorted(firsts_at.items()), (structure.duration_s, len(sentences))]
    stories = (
        story_from(at_s, sentences[first:stop], titles.get(at_s, ""))
        for (at_s, first), (_, stop) in pairwise(places)
    )
    ended = (replace(one, opening_end_s=min(one.opening_end_s, structure.duration_s)) for one in stories)
    structure = replace(structure, stories=tuple(ended))
    return replace(structure, stressed=still_stressed(structure, kind))


def _onset_of(start_s: float, onsets: Sequence[Onset]) -> Onset:
    """Return the end of the pause that a sentence follows, or its own start if no pause was heard."""

    def distance_s(onset: Onset) -> float:
        return max(start_s - onset.time_s, onset.time_s - onset.pause_s - start_s, 0)

    first = bisect_left(onsets, (start_s - _LATE_S,))
    near = [one for one in onsets[first : first + 4] if one.time_s - one.pause_s <= start_s + _EARLY_S]
    # Between two, a pause that the sentence touches wins; else the longer.
    return max(near, key=lambda one: min(one.pause_s, 1) - 4 * distance_s(one), default=Onset(start_s, 0))


def _chapter_titles(structure: Structure) -> Iterator[tuple[float, str]]:
    """Yield each chapter by the point that it was moved to. A lone one at the start divides nothing."""
    points_s = [point.time_s for point in structure.points if point.salience == CHAPTER]
    for listed_s, title in structure.chapters if points_s else ():
        index = bisect_right(points_s, listed_s)
        nearest_s = min(points_s[max(index - 1, 0) : index + 1], key=lambda s: abs(s - listed_s))
        yield nearest_s if listed_s > VERY_START_S else 0.0, title
