"""Store a recording's stories, and link them to the library's other tellings of the same events."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from newscomm_server.library import stories
from newscomm_server.library.database import Library
from newscomm_server.library.stories import SUBJECT_TYPE, Content, NewStory
from newscomm_server.stories.events import AKIN, Candidate, Gist, same_event
from newscomm_shared.structure import Structure

# The likest stories are taken from each of these spans of time, and from podcasts. Otherwise a story that is
# told every hour would crowd out its own latest telling, and its longer treatments.
_SPANS_S, _LIKEST = (3 * 3600, 7 * 86400, np.inf), 20
# A story makes at most this many links of each sort, so links grow no faster than the library.
_BEFORE, _AFTER, _PODCASTS, _SUREST = 5, 2, 3, 2
MOST_LINKS = _BEFORE + _AFTER + _PODCASTS + _SUREST


def rows_of(structure: Structure, gists: Sequence[Gist]) -> list[NewStory]:
    ends_s = [*(one.start_s for one in structure.stories), structure.duration_s][1:]
    return [
        NewStory(
            *(one.start_s, one.opening_end_s, end_s, one.headline, gist.text),
            gist.subject.astype(SUBJECT_TYPE).tobytes() if gist.text else b"",
        )
        for one, end_s, gist in zip(structure.stories, ends_s, gists, strict=True)
    ]


def gist_of(content: Content) -> Gist:
    return Gist(np.frombuffer(content.subject, SUBJECT_TYPE).astype(np.float32), content.text)


def link(library: Library, recording_id: str) -> None:
    """Its stories must be stored first, so that of two that are linked at once, one sees the other."""
    ours = stories.contents_of(library, [one.id for one in stories.stories_of(library, recording_id)])
    ours = {story_id: one for story_id, one in ours.items() if one.subject and one.kind != "book"}
    if not (ours and (rows := stories.sketches(library, but_for=recording_id))):
        return
    ids, sketches, published, is_news = zip(*rows, strict=True)
    bits = np.frombuffer(b"".join(sketches), np.uint64).reshape(len(ids), -1)
    apart_s = np.abs(np.array(published) - next(iter(ours.values())).published)
    nearest = np.argsort(apart_s)  # Of those that are equally like, the nearest in time come first.
    pools = [nearest[apart_s[nearest] <= span_s] for span_s in _SPANS_S]
    pools.append(nearest[~np.array(is_news, bool)[nearest]])
    links = []
    for story_id, story in ours.items():
        sketch = np.frombuffer(stories.sketch_of(story.subject), np.uint64)
        unlikeness = np.bitwise_count(bits ^ sketch).sum(axis=1, dtype=np.uint16)
        likest = {ids[i] for pool in pools for i in pool[unlikeness[pool].argsort(kind="stable")[:_LIKEST]]}
        others = stories.contents_of(library, likest)
        sureness = _tellings(story, others)
        links += [(story_id, other, sureness[other]) for other in set(_few(story, others, sureness))]
    stories.save_links(library, links)


def _tellings(story: Content, others: Mapping[int, Content]) -> dict[int, float]:
    """Return the ids of those that tell of its event, each with how surely."""
    gist = gist_of(story)
    akin = {
        other_id: Candidate(theirs, abs(other.published - story.published), other.recording_id)
        for other_id, other in others.items()
        if (theirs := gist_of(other)).subject @ gist.subject >= AKIN
    }
    ids = list(akin)
    return {ids[index]: float(surely) for index, surely in same_event(gist, list(akin.values())).items()}


def _few(story: Content, others: Mapping[int, Content], sureness: Mapping[int, float]) -> Iterator[int]:
    nearest = sorted(sureness, key=lambda one: abs(others[one].published - story.published))
    surest = sorted(nearest, key=lambda one: -sureness[one])
    yield from [one for one in nearest if others[one].published <= story.published][:_BEFORE]
    yield from [one for one in nearest if others[one].published > story.published][:_AFTER]
    yield from [one for one in surest if others[one].kind == "podcast"][:_PODCASTS]
    yield from surest[:_SUREST]
