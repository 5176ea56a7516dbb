"""Edits the practice programmes into kinds that they have too few of."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf

from newscomm_shared.structure import Span
from training.programmes import Programme

_REPORT_S = 15  # Anything shorter is a clip.


def brisk(programme: Programme) -> Programme:
    """On many stations a reporter has the last word of a story: the presenter adds no closing line."""
    if programme.publisher != "practice" or programme.is_talk:
        return programme
    turns = [list(turn) for _, turn in groupby(programme.sentences, lambda sentence: sentence.speaker)]
    closing, left_s = set(), 0.0
    for turn in (one for one in turns if one[0].speaker == turns[0][0].speaker):
        next_s = min(
            (one.start_s for one in programme.stories if one.start_s >= turn[0].start_s), default=inf
        )
        if turn[0].start_s - left_s > _REPORT_S and next_s <= turn[-1].start_s:
            closing |= {sentence for sentence in turn if sentence.start_s < next_s}
        left_s = turn[-1].end_s
    return replace(programme, sentences=[one for one in programme.sentences if one not in closing])


def joined(programmes: Sequence[Programme]) -> Iterator[Programme]:
    """Join the openings of one-topic reports. Else their style would mean no cuts, whatever the subject."""
    reports = [one for one in programmes if one.style == "report" and one.language == "en"]
    for report in reports[::4]:  # More of such easy cuts would make it miss the hard ones.
        chance = random.Random(report.name)
        sentences, stories, now_s = [], [], 0.5
        for part in (report, *chance.sample([one for one in reports if one is not report], 2)):
            story_s = part.stories[0].end_s
            opening = [one for one in part.sentences if one.start_s >= story_s][
                : chance.choice([2, 4, 8, 16])
            ]
            stories.append(Span(now_s, now_s))
            by_s = now_s - story_s
            sentences += [one._replace(start_s=one.start_s + by_s, end_s=one.end_s + by_s) for one in opening]
            now_s = sentences[-1].end_s + 0.4
        yield Programme(f"{report.name}-joined", "practice", "joined", "en", sentences, stories)
