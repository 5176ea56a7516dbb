"""Transcribe a recording from its stored audio."""

from newscomm_server.library import jobs, media, transcripts
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_server.words import sound
from newscomm_server.words.whisper import transcribe
from newscomm_server.words.windows import phrases_of
from newscomm_shared.structure import Structure


def work(task: Task) -> None:
    library, recording_id, settings = task.library, task.job.subject, task.library.home.settings
    if not (files := media.files_of(library, recording_id)):
        return
    structure = Structure.load(stored_path(library, files["structure"]))
    with sound.stored(stored_path(library, files["audio"])) as audio:
        phrases, threads = phrases_of(structure), task.allowed_cores
        words = transcribe(audio, phrases, size=settings.whisper, threads=threads, progress=task.report)
    with library.change():
        # Otherwise it was removed meanwhile, or revised and queued again.
        if media.files_of(library, recording_id).get("audio") == files["audio"]:
            transcripts.save(library, recording_id, words, structure.turns)
            # A box may be waiting for the next transcript, and can play this one without its stories.
            is_news = (recording := recording_by_id(library, recording_id)) and recording.kind == "news"
            jobs.follow(
                library, task.job, Stage.FIND_STORIES, no_sooner=Priority.NEWS if is_news else Priority.EXTRAS
            )
