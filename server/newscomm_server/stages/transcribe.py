"""Transcribe a recording from its stored audio."""

from newscomm_server.library import media, transcripts
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_server.words import sound
from newscomm_server.words.whisper import transcribe
from newscomm_server.words.windows import phrases_of
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Structure


def work(task: Task) -> None:
    library, recording_id, settings = task.library, task.job.subject, task.library.home.settings
    if not (files := media.files_of(library, recording_id)):
        return
    try:
        structure = Structure.load(library.home.media / files["structure"].name)
        with sound.stored(library.home.media / files["audio"].name) as audio:
            words = transcribe(
                audio,
                phrases_of(structure),
                size=settings.whisper,
                threads=task.job.threads,
                progress=task.report,
            )
    except FormatError as error:
        raise Refused(f"the stored recording cannot be read: {error}") from None
    with library.change():
        # Otherwise it was removed meanwhile, or revised and queued again.
        if media.files_of(library, recording_id).get("audio") == files["audio"]:
            transcripts.save(library, recording_id, words, structure.turns)
