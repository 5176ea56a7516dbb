"""The work that follows a recording's new audio."""

from newscomm_server.library import jobs, words_work
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage


def queue_extras(library: Library, recording_id: str, duration_s: float) -> None:
    jobs.cancel(library, Stage.MEND, recording_id)
    jobs.record_done(library, Stage.ANALYZE, recording_id)
    for stage in (Stage.FINGERPRINT, Stage.SUMMARIZE):
        jobs.enqueue(library, stage, recording_id, Priority.EXTRAS, rank=duration_s)
    words_work.ask_for(library, recording_id)
