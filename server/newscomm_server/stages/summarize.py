"""Cut a recording's summary from its stored audio."""

from soundfile import LibsndfileError

from newscomm_server.analysis.summary import choose_passages
from newscomm_server.audio.splice import splice
from newscomm_server.library import media
from newscomm_server.stages.workers.task import Refused, Task
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Structure


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    if not (files := media.files_of(library, recording_id)):
        return
    audio, outline = task.scratch / "summary.opus", task.scratch / "summary.json"
    try:
        whole = Structure.load(library.home.media / files["structure"].name)
        if not (passages := choose_passages(whole)):
            return
        summary = splice(library.home.media / files["audio"].name, whole, passages, audio, task.report)
    except (FormatError, LibsndfileError) as error:
        raise Refused(f"the stored recording cannot be read: {error}") from None
    outline.write_bytes(summary.to_bytes())
    with library.change():
        if media.files_of(library, recording_id).get("audio") != files["audio"]:
            return  # It was removed meanwhile, or revised and queued again.
        stored = media.store(library, audio), media.store(library, outline)
        media.attach_summary(library, recording_id, *stored, summary.duration_s)
