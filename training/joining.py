"""Makes programmes of long stories, by joining the openings of one-topic reports.

Without these, a model would learn that a report's style means no cuts, and not look at its subject.
"""

import random
from collections.abc import Iterator, Sequence

from newscomm_shared.structure import Span
from training.programmes import Programme


def joined(programmes: Sequence[Programme]) -> Iterator[Programme]:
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
