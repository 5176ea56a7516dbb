"""When each recording is transcribed, and when its stories are found."""

import json
import logging
from collections.abc import Sequence
from typing import NamedTuple

from newscomm_server.library import jobs, notes, published, transcripts
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id

log = logging.getLogger(__name__)


class Unchecked(NamedTuple):
    name: str
    duration_s: float
    has_transcript: bool
    progress: float  # Of its transcript.
    obstacle: str | None


def unchecked(library: Library, recording_ids: Sequence[str]) -> list[Unchecked]:
    """Return how these recordings stand, in the same order."""
    return library.records(
        Unchecked,
        """SELECT s.name || ': ' || title, duration_s, t.recording_id NOT NULL,
            iif(state = 'working', progress, 0), iif(state = 'working', NULL, reason)
        FROM json_each(?) asked JOIN recordings r ON r.id = asked.value JOIN sources s ON s.id = source_id
        LEFT JOIN transcripts t ON t.recording_id = r.id
        LEFT JOIN jobs ON stage = 'transcribe' AND subject = r.id ORDER BY asked.key""",
        json.dumps(recording_ids),
    )


def stop_hurrying(library: Library) -> None:
    """For when a box's words have changed. The next plans hurry what the boxes still wait for."""
    query = "SELECT subject FROM jobs WHERE stage = ? AND state = 'waiting' AND priority IN (?, ?)"
    for recording_id in library.column(query, Stage.TRANSCRIBE, Priority.NEWS_WORDS, Priority.BOX_WORDS):
        ask_for(library, recording_id)


def ask_for(library: Library, recording_id: str) -> None:
    """For a recording with no transcript. Its stories follow that, unless its publisher gave the words."""
    jobs.cancel(library, Stage.FIND_STORIES, recording_id)
    if not (library.home.settings.whisper and (recording := recording_by_id(library, recording_id))):
        return
    is_news, is_published = recording.kind == "news", bool(published.sentences_of(library, recording_id))
    if is_published:
        jobs.enqueue(
            library, Stage.FIND_STORIES, recording_id, Priority.NEWS_STORIES if is_news else Priority.EXTRAS
        )
    priority = Priority.NEWS_STORIES if is_news and not is_published else Priority.WORDS
    jobs.enqueue(library, Stage.TRANSCRIBE, recording_id, priority, rank=recording.duration_s)
    if is_news:  # A bulletin that another has replaced must not hold up anything that will be heard.
        library.run(
            """UPDATE jobs SET priority = ?1 WHERE state = 'waiting' AND priority = ?2 AND subject IN (
                SELECT id FROM recordings WHERE source_id = ?3 AND removed IS NULL
                ORDER BY published DESC, arrival DESC LIMIT -1 OFFSET 1)""",
            *(Priority.OLD_NEWS_STORIES, Priority.NEWS_STORIES, recording.source_id),
        )


def follow_kind(library: Library, source_id: int) -> None:
    """A source's kind says how urgent its words are, and how short its stories may be."""
    query = "SELECT id FROM recordings WHERE source_id = ? AND removed IS NULL"
    for recording_id in library.column(query, source_id):
        if jobs.state_of(library, Stage.TRANSCRIBE, recording_id) == "waiting":
            ask_for(library, recording_id)
        else:
            redo_stories(library, recording_id)


def redo_stories(library: Library, recording_id: str) -> None:
    """For a structure that has been made again from the sound."""
    jobs.cancel(library, Stage.FIND_STORIES, recording_id)
    has_words = transcripts.has_transcript(library, recording_id) or published.sentences_of(
        library, recording_id
    )
    if has_words and library.home.settings.whisper:
        jobs.enqueue(library, Stage.FIND_STORIES, recording_id, Priority.REDO, rank=-2)


def follow_setting(library: Library) -> None:
    """At start-up: transcription may have been switched on or off."""
    with library.transaction():
        if not library.home.settings.whisper:
            log.info(
                "Transcription is off in server.toml, so stories are guessed from the sound, "
                "and interests match only by word."
            )
            for stage in (Stage.TRANSCRIBE, Stage.FIND_STORIES, Stage.TRANSCRIBE_NOTE):
                jobs.cancel_all(library, stage)
            return
        notes.ask_for_texts(library)
        unasked = "NOT IN (SELECT subject FROM jobs WHERE stage = ?)"
        for recording_id in library.column(
            f"SELECT id {transcripts.LACKING} AND id {unasked}", Stage.TRANSCRIBE
        ):
            ask_for(library, recording_id)
        # One that awaits a new analysis gets its stories after that.
        for recording_id in library.column(
            f"""SELECT recording_id FROM transcripts WHERE recording_id {unasked}
            AND recording_id NOT IN (SELECT subject FROM jobs WHERE stage = ? AND state = 'waiting')""",
            *(Stage.FIND_STORIES, Stage.ANALYZE),
        ):
            redo_stories(library, recording_id)
