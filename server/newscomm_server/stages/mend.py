"""Mend a recording's audio or structure: from the backup, else from its original or its feed."""

from newscomm_server.delivery.mending import mend_from
from newscomm_server.delivery.recovery import bring_back
from newscomm_server.library import jobs, media, removal
from newscomm_server.library.backup import latest_backup
from newscomm_server.library.integrity import is_intact
from newscomm_server.stages.workers.task import Task
from newscomm_shared.errors import NewsCommError


def work(task: Task) -> None:
    library, recording_id, backup = task.library, task.job.subject, latest_backup(task.library)
    damaged = {
        role
        for role, file in media.files_of(library, recording_id).items()
        if role in media.ESSENTIAL
        and not is_intact(library.home.media / file.name, file)
        and not (backup and mend_from(library, file, [backup.media]))
    }
    with library.transaction():
        if damaged and recording_id in removal.sure_to_return(library):
            removal.remove(library, recording_id, "returning")
            bring_back(library, recording_id)
            return
    if "audio" in damaged:
        raise NewsCommError("its audio is damaged or missing, and no original, feed or backup has it")
    if damaged:
        from newscomm_server.stages.analyze import analyze_again

        analyze_again(task, chapters=())
    with library.change():
        jobs.retry_for(library, recording_id)
        jobs.forget(library, task.job)
