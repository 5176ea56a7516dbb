"""Mend a recording from the backup. Else its audio is made again, or its structure found again."""

from newscomm_server.delivery.mending import mend_from
from newscomm_server.delivery.recovery import bring_back
from newscomm_server.library import episodes, jobs, media, removal
from newscomm_server.library.backup import latest_backup
from newscomm_server.library.database import Library
from newscomm_server.library.integrity import is_intact
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.stages.analyze import analyze_again
from newscomm_server.stages.chapters import chapters_of_originals
from newscomm_server.stages.workers.task import Task
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Chapter


def work(task: Task) -> None:
    library, recording_id, backup = task.library, task.job.subject, latest_backup(task.library)
    damaged = {
        role
        for role, file in media.files_of(library, recording_id).items()
        if role in media.ESSENTIAL
        and not is_intact(library.home.media / file.name, file)
        and not (backup and mend_from(library, file, [backup.media]))
    }
    if "audio" in damaged:
        with library.transaction():
            if recording_id not in removal.sure_to_return(library):
                raise NewsCommError("its audio is damaged or missing, and no original, feed or backup has it")
            removal.remove(library, recording_id, "returning")
            bring_back(library, recording_id)
        return
    if damaged:
        analyze_again(task, _chapters_of(library, recording_id))
    with library.change():
        jobs.retry_for(library, recording_id)
        jobs.forget(library, task.job)


def _chapters_of(library: Library, recording_id: str) -> tuple[Chapter, ...]:
    """The stored audio has none, so they come from wherever it did."""
    duration_s = recording.duration_s if (recording := recording_by_id(library, recording_id)) else 0
    if chapters := chapters_of_originals(library, recording_id):
        return chapters
    episode = episodes.offering(library, recording_id)
    return episode.chapters_within(duration_s) if episode else ()
