"""Analyse a recording's stored audio again. The audio stays as it is, so places hold and no box refetches."""

from dataclasses import replace

from newscomm_server.analysis.prepare import analyze
from newscomm_server.library import jobs, media, transcripts, words_work
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.recordings import recording_by_id
from newscomm_server.stages.chapters import chapters_of_originals
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_shared.structure import Chapter, Point, Structure


def work(task: Task) -> None:
    if files := media.files_of(task.library, task.job.subject):
        stored = Structure.load(stored_path(task.library, files["structure"])).chapters
        analyze_again(task, chapters_of_originals(task.library, task.job.subject) or stored)


def analyze_again(task: Task, chapters: tuple[Chapter, ...]) -> None:
    library, recording_id = task.library, task.job.subject
    audio = media.files_of(library, recording_id).get("audio")
    if not (audio and (recording := recording_by_id(library, recording_id))):
        return
    path = stored_path(library, audio)
    found = analyze(path, chapters=chapters, threads=task.allowed_cores, progress=task.report)
    points = tuple(Point(min(time_s, recording.duration_s), salience) for time_s, salience in found.points)
    structure = replace(found, duration_s=recording.duration_s, points=points)
    (draft := task.scratch / "structure.json").write_bytes(structure.to_bytes())
    stored = media.store(library, draft)
    with library.change():
        if media.files_of(library, recording_id).get("audio") != audio:
            return  # It was removed meanwhile, or revised.
        media.attach(library, recording_id, {"structure": stored})
        if transcripts.has_transcript(library, recording_id):  # Its sentences name the voices.
            transcripts.save(library, recording_id, transcripts.words_of(library, recording_id), found.turns)
        jobs.enqueue(library, Stage.SUMMARIZE, recording_id, Priority.REDO, rank=-1)
        words_work.redo_stories(library, recording_id)
