"""A stage that finds one box's words in one recording's transcript, for the whole and for its summary."""

from collections.abc import Iterable

from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.manager.wording import Wording
from newscomm_server.words.store import has_transcript, occurrences
from newscomm_server.work.worker import Task
from newscomm_shared.annotations import Annotations
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.structure import Span, Structure, join_spans
from newscomm_shared.toc import MediaFile


def work(task: Task) -> None:
    library, (recording_id, box) = task.library, task.job.subject.rsplit(" ", 1)
    boxes = {row["name"]: Wording.of(row) for row in library.rows("SELECT * FROM boxes")}
    versions = _versions(library, recording_id)
    if box in boxes and versions and has_transcript(library, recording_id):
        wording, made = boxes[box], {}
        bleeps = (
            occurrences(library, recording_id, wording.bleeps, exact_edges=True) if wording.bleeps else []
        )
        mentions = {
            word: occurrences(library, recording_id, [word], exact_edges=False) for word in wording.interests
        }
        for files in versions:
            structure = Structure.load(library.home.media / files["structure"].name)
            starts_s = {word: _sentences_s(structure, spans) for word, spans in mentions.items()}
            marks = Annotations(
                bleeps=_within(structure, bleeps), mentions_s={k: v for k, v in starts_s.items() if v}
            )
            (draft := task.scratch / "marks.json").write_bytes(marks.to_bytes())
            made[wording.role(files["audio"])] = media.store(library, draft)
        with library.change():
            if _versions(library, recording_id) == versions:
                media.attach(library, recording_id, made)
                media.keep_marks(
                    library, recording_id, {one.role(f["audio"]) for one in boxes.values() for f in versions}
                )
    # Planning asks again if the list changed meanwhile, and it asks only when no such job is open.
    with library.change():
        library.run("DELETE FROM jobs WHERE id = ?", task.job.id)


def _versions(library: Library, recording_id: str) -> list[dict[str, MediaFile]]:
    both = media.whole_files(library, recording_id), media.summary_files(library, recording_id)
    return [{role: files[role] for role in ("audio", "structure")} for files in both if files]


def _sentences_s(structure: Structure, words: Iterable[Span]) -> tuple[float, ...]:
    return tuple(
        sorted({sentence_start_s(structure, word.start_s + 0.2) for word in _within(structure, words)})
    )


def _within(structure: Structure, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Move spans from the whole's timeline to this one's, which for a summary is made of excerpts."""
    if not structure.excerpts:
        return join_spans(spans)
    return join_spans(
        Span(round(max(a, start_s) - start_s + at_s, 3), round(min(b, end_s) - start_s + at_s, 3))
        for a, b in spans
        for at_s, start_s, end_s in structure.excerpts
    )
