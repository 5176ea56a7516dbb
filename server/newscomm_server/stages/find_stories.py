"""Find a recording's stories from its words. Only its structure changes, so no audio is sent again."""

from newscomm_server.analysis.prepare import loudness_of
from newscomm_server.library import jobs, media, published, stories, transcripts
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.stages import linking
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_server.stories.events import gists
from newscomm_server.stories.pieces import pieces
from newscomm_server.stories.telling import read, with_stories
from newscomm_shared.structure import Structure


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    files, recording = media.files_of(library, recording_id), recording_by_id(library, recording_id)
    if not (files and recording):
        return
    before = Structure.load(stored_path(library, files["structure"]))
    words = transcripts.words_of(library, recording_id)
    said = published.sentences_of(library, recording_id) or pieces(words, before)
    if not (meanings := read(said, lambda share: task.report(share / 2))):
        return
    loudness_db = loudness_of(
        stored_path(library, files["audio"]), lambda share: task.report((1 + share) / 2)
    )
    structure = with_stories(before, loudness_db, said, meanings, recording.kind)
    (draft := task.scratch / "structure.json").write_bytes(structure.to_bytes())
    stored = media.store(library, draft)
    told = gists(structure.stories, said, meanings) if structure.stories else []
    with library.change():
        now = media.files_of(library, recording_id)
        if any(now.get(role) != files[role] for role in media.ESSENTIAL):
            # It got its stressed passages meanwhile. After any other change this job is gone or queued anew.
            jobs.repeat(library, task.job, delay_s=0)
            return
        stories.save_stories(library, recording_id, linking.rows_of(structure, told))
        if stored != files["structure"]:
            media.attach(library, recording_id, {"structure": stored})
            jobs.redo_annotations(library, recording_id)
            jobs.enqueue(library, Stage.SUMMARIZE, recording_id, Priority.EXTRAS, rank=recording.duration_s)
    linking.link(library, recording_id)
