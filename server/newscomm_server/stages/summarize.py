"""Find a recording's stressed passages, and cut its summary. The recording itself waits for neither."""

from collections.abc import Mapping

from newscomm_server.analysis.summary import choose_passages
from newscomm_server.audio.splice import splice
from newscomm_server.library import jobs, media, published, transcripts
from newscomm_server.library.boxes import is_in_use
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.settings import SourceKind
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_server.stories.pieces import pieces
from newscomm_server.stories.skimming import long_stories, with_stressed
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Structure
from newscomm_shared.toc import MediaFile, entry_id_of

_STRESS = 0.8  # Its share of the work.


def work(task: Task) -> None:
    library, recording_id = task.library, task.job.subject
    files, summary_id = media.files_of(library, recording_id), entry_id_of(recording_id, summary=True)
    if not (files and (recording := recording_by_id(library, recording_id))):
        return
    if not (whole := _add_stressed(task, files, recording.kind)):
        return
    # A place in a summary belongs to its sound, so one that is in use is not made anew.
    if media.SUMMARY_AUDIO in files and is_in_use(library, summary_id, added=recording.added):
        return
    audio, outline = task.scratch / "summary.opus", task.scratch / "summary.json"
    if not (passages := choose_passages(whole)):
        return
    opus = stored_path(library, files["audio"])
    summary = splice(opus, whole, passages, audio, lambda share: task.report(_STRESS + (1 - _STRESS) * share))
    outline.write_bytes(summary.to_bytes())
    with library.change():
        if media.files_of(library, recording_id).get("audio") != files["audio"]:
            return  # It was removed meanwhile, or revised and queued again.
        stored = media.store(library, audio), media.store(library, outline)
        media.attach_summary(library, recording_id, *stored, summary.duration_s)


def _add_stressed(task: Task, files: Mapping[str, MediaFile], kind: SourceKind) -> Structure | None:
    """Return the structure as it is now stored, or None if it was replaced meanwhile."""
    library, recording_id = task.library, task.job.subject
    before, said = Structure.load(stored_path(library, files["structure"])), list[Sentence]()
    if before.stories and long_stories(before, kind):
        words = transcripts.words_of(library, recording_id)
        said = published.sentences_of(library, recording_id) or pieces(words, before)
    opus = stored_path(library, files["audio"])
    structure = with_stressed(before, opus, kind, said, lambda share: task.report(_STRESS * share))
    if structure != before:
        (draft := task.scratch / "structure.json").write_bytes(structure.to_bytes())
        stored = media.store(library, draft)
        with library.change():
            now = media.files_of(library, recording_id)
            if any(now.get(role) != files[role] for role in media.ESSENTIAL):
                jobs.repeat(library, task.job, delay_s=0)
                return None
            media.attach(library, recording_id, {"structure": stored})
    return structure
