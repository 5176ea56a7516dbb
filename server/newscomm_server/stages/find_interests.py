"""Look through the library for the boxes' interests, by word or by meaning, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from newscomm_server.library import jobs, media, mentions, stories, transcripts
from newscomm_server.library.database import Library
from newscomm_server.library.mentions import Mention, Way
from newscomm_server.models import ModelError
from newscomm_server.stages.annotate import within
from newscomm_server.stages.workers.task import Task
from newscomm_server.words.mentions import by_word
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Span, Structure

BATCH = 50  # Recordings. What is found is kept after each batch, and the other way gets its turn.


def work(task: Task) -> None:
    library, way = task.library, Way(task.job.subject)
    batch, found = mentions.next_batch(library, way, BATCH), {}
    for done, recording_id in enumerate(batch.recordings.values()):
        (heartbeat := partial(task.report, done / len(batch.recordings)))()
        if way is Way.WORD:
            spans = by_word(transcripts.words_of(library, recording_id), batch.interests)
        else:
            try:
                spans = _by_meaning(library, recording_id, batch.interests, heartbeat)
            except ModelError as error:
                raise ModelError(f"interests match only by word, because {error}") from error
        found[recording_id] = _mentions(library, recording_id, spans)
    # Planning asks only when no such job is open, so this must see what came meanwhile.
    with library.transaction():
        mentions.save(library, batch, found)
        if mentions.is_behind(library, way):
            jobs.repeat(library, task.job, delay_s=0)
        else:
            jobs.finish(library, task.job)


def _by_meaning(
    library: Library, recording_id: str, interests: Sequence[str], heartbeat: Callable[[], object]
) -> dict[str, list[Span]]:
    from newscomm_server.stories.interests import SURE, Told, akin, by_meaning  # Words need no encoder.

    subjects = dict(stories.subjects_of(library, recording_id))
    told = [
        Told(Span(one.start_s, one.end_s), np.frombuffer(subject, stories.SUBJECT_TYPE))
        for one in stories.stories_of(library, recording_id)
        if (subject := subjects.get(one.id))
    ]
    spans = defaultdict(list)
    if pairs := list(akin(told, interests)):
        named = by_word(transcripts.words_of(library, recording_id), interests)
        sentences = transcripts.sentences_of(library, recording_id)
        for interest, span, sureness in by_meaning(pairs, sentences, named, heartbeat):
            if sureness >= SURE:
                spans[interest].append(span)
    return spans


def _mentions(library: Library, recording_id: str, spans: Mapping[str, Sequence[Span]]) -> list[Mention]:
    summary = None
    if spans and (file := media.summary_files(library, recording_id).get("structure")):
        with suppress(NewsCommError, OSError):  # Once it is made again, so is this.
            summary = Structure.load(library.home.media / file.name)
    return [Mention(name, bool(summary and within(summary, some)), some) for name, some in spans.items()]
