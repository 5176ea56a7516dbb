"""When each recording is transcribed, and when its stories are found."""

import logging

from newscomm_server.library import jobs, notes, published, transcripts
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id

log = logging.getLogger(__name__)


def ask_for(library: Library, recording_id: str) -> None:
    """For new audio. Its stories follow its transcript."""
    jobs.cancel(library, Stage.FIND_STORIES, recording_id)
    if not (library.home.settings.whisper and (recording := recording_by_id(library, recording_id))):
        return
    if recording.kind != "news":
        jobs.enqueue(library, Stage.TRANSCRIBE, recording_id, Priority.WORDS, rank=recording.duration_s)
        return
    jobs.enqueue(library, Stage.TRANSCRIBE, recording_id, Priority.NEWS_STORIES, rank=recording.duration_s)
    # A bulletin that another has replaced must not hold up anything that will be heard.
    library.run(
        """UPDATE jobs SET priority = ?1 WHERE state = 'waiting' AND priority = ?2 AND subject IN (
            SELECT id FROM recordings WHERE source_id = ?3 AND removed IS NULL
            ORDER BY published DESC, arrival DESC LIMIT -1 OFFSET 1)""",
        *(Priority.OLD_NEWS_STORIES, Priority.NEWS_STORIES, recording.source_id),
    )


def use_published(library: Library, recording_id: str) -> None:
    """With the publisher's transcript, the stories need not wait for Whisper's, nor hurry it."""
    if library.home.settings.whisper and (recording := recording_by_id(library, recording_id)):
        priority = Priority.NEWS_STORIES if recording.kind == "news" else Priority.EXTRAS
        jobs.enqueue(library, Stage.FIND_STORIES, recording_id, priority)
        jobs.enqueue(library, Stage.TRANSCRIBE, recording_id, Priority.WORDS, rank=recording.duration_s)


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
            log.info("Transcription is off in server.toml, so stories are guessed from the sound.")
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
