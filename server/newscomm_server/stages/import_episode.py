"""Make a downloaded episode into a playable recording."""

import logging
from dataclasses import replace

from newscomm_server.analysis.prepare import loudness_of
from newscomm_server.analysis.salience import grade_points
from newscomm_server.audio.decode import AudioError, audio_hash
from newscomm_server.delivery.preferences import send_fetched
from newscomm_server.feeds import selection
from newscomm_server.feeds.catalogue import alias_of
from newscomm_server.library import episodes, jobs, published, recordings, words_work
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.feeds import feed_by_id
from newscomm_server.library.recordings import Description
from newscomm_server.stages.admit import Prepared, admit, prepare_in_scratch
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_server.words.captions import load_captions
from newscomm_server.words.fit import misfit
from newscomm_server.words.transcript import Sentence
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Chapter, Structure, holding_the_floor

log = logging.getLogger(__name__)


def work(task: Task) -> None:
    library, episode_id = task.library, int(task.job.subject)
    path = selection.download_path(library, episode_id)
    if not (episode := _still_wanted(task)):
        return
    if not path.exists():  # As after a restore from backup.
        selection.want(library, feed_by_id(library, episode.feed_id), episode.id)
        return
    try:
        alias, prepared = audio_hash(path), None
        recording_id = episode.recording_id or recordings.known_as(library, alias)
        if episode.recording_id or not recording_id:
            prepared = prepare_in_scratch(task, path)
            _add_chapters(task, prepared, episode.chapters_within(prepared.duration_s))
    except AudioError as error:
        selection.discard_download(library, episode_id)
        raise Refused(str(error)) from None
    sentences = _fitting_sentences(task, episode, prepared) if prepared else []
    with library.change():
        if episode := _still_wanted(task):
            if prepared:
                recording_id = _admit(task, episode, prepared, alias)
                if sentences:
                    published.save(library, recording_id, sentences)
                    words_work.ask_for(library, recording_id)
            if recording_id and episode.guid:
                guid = alias_of(episode.feed_id, episode.guid, episode.published)
                recordings.add_alias(library, recording_id, guid)
            episodes.link(library, episode.id, recording_id)
            jobs.finish(library, task.job)  # With the rest, so that a crash cannot admit it twice.
            if recording := recordings.recording_by_id(library, recording_id):
                send_fetched(library, episode.id, recording)
        # Before the commit: a crash may cost a download, but leaves no litter.
        selection.discard_download(library, episode_id)


def _still_wanted(task: Task) -> StoredEpisode | None:
    is_current = jobs.is_current(task.library, task.job)
    return episodes.episode_by_id(task.library, int(task.job.subject)) if is_current else None


def _admit(task: Task, episode: StoredEpisode, prepared: Prepared, alias: str) -> str:
    description = Description(
        source_id=feed_by_id(task.library, episode.feed_id).source_id,
        title=episode.title,
        name_key=episode.name_key,
        track_key=None,
    )
    date = min(episode.believed_date, episode.seen)
    return admit(
        task.library, prepared, description, alias=alias, published=date, revises=episode.recording_id
    )


def _fitting_sentences(task: Task, episode: StoredEpisode, prepared: Prepared) -> list[Sentence]:
    """Return the publisher's transcript, if there is one and its times are those of this audio."""
    if not (path := selection.transcript_path(task.library, episode.id)).exists():
        return []
    try:
        sentences = load_captions(path)
    except (FormatError, OSError) as error:
        log.warning("%s goes without its publisher's transcript: %s", episode.title, error)
        return []
    if cause := misfit(sentences, Structure.load(prepared.outline)):
        log.info("%s goes without its publisher's transcript: %s", episode.title, cause)
        return []
    return sentences


def _add_chapters(task: Task, prepared: Prepared, chapters: tuple[Chapter, ...]) -> None:
    """Grade the jumps again by the feed's chapters. The file's own win, since adverts shift the feed's."""
    structure = Structure.load(prepared.outline)
    if structure.chapters or not chapters:
        return
    loudness_db = loudness_of(prepared.audio, lambda _: task.report(1))
    points = grade_points(structure.pauses, holding_the_floor(structure.turns), chapters, loudness_db)
    prepared.outline.write_bytes(replace(structure, chapters=chapters, points=points).to_bytes())
