"""Cut a recording's summary from its stored audio."""

from newscomm_server.analysis.summary import choose_passages
from newscomm_server.audio.splice import splice
from newscomm_server.library import media
from newscomm_server.library.boxes import is_in_use
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_shared.structure import Structure
from newscomm_shared.toc import entry_id_of


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    files, summary_id = media.files_of(library, recording_id), entry_id_of(recording_id, summary=True)
    if not (files and (recording := recording_by_id(library, recording_id))):
        return
    # A place in a summary belongs to its sound, so one that is in use is not made anew.
    if media.SUMMARY_AUDIO in files and is_in_use(library, summary_id, added=recording.added):
        return
    audio, outline = task.scratch / "summary.opus", task.scratch / "summary.json"
    whole = Structure.load(stored_path(library, files["structure"]))
    if not (passages := choose_passages(whole)):
        return
    summary = splice(stored_path(library, files["audio"]), whole, passages, audio, task.report)
    outline.write_bytes(summary.to_bytes())
    with library.change():
        if media.files_of(library, recording_id).get("audio") != files["audio"]:
            return  # It was removed meanwhile, or revised and queued again.
        stored = media.store(library, audio), media.store(library, outline)
        media.attach_summary(library, recording_id, *stored, summary.duration_s)
