"""Find one box's words in one recording's transcript, for the whole and for its summary."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from newscomm_server.delivery.word_lists import WordLists
from newscomm_server.library import jobs, media, mentions, transcripts
from newscomm_server.library.boxes import all_boxes
from newscomm_server.library.database import Library
from newscomm_server.stages.stored import stored_path
from newscomm_server.stages.workers.task import Task
from newscomm_server.words import matching
from newscomm_server.words.mentions import by_word
from newscomm_server.words.transcript import Word
from newscomm_shared.annotations import Annotations
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.structure import Span, Structure, join_spans
from newscomm_shared.toc import MediaFile


def work(task: Task) -> None:
    library, (recording_id, box) = task.library, task.job.subject.rsplit(" ", 1)
    boxes = {one.name: WordLists.of(one) for one in all_boxes(library)}
    versions = _versions(library, recording_id)
    if box in boxes and versions and transcripts.has_transcript(library, recording_id):
        lists, said, made = boxes[box], transcripts.words_of(library, recording_id), {}
        bleeps = spans_to_bleep(stored_path(library, versions[0]["audio"]), said, lists.bleeps)
        named, meant = by_word(said, lists.interests), mentions.by_meaning(library, recording_id)
        for files in versions:
            structure = Structure.load(stored_path(library, files["structure"]))
            starts_s = {
                word: _sentences_s(structure, [*named.get(word, ()), *meant.get(word, ())])
                for word in lists.interests
            }
            annotations = Annotations(
                bleeps=within(structure, bleeps),
                mentions_s={k: v for k, v in starts_s.items() if v},
                stories=lists.masked_stories(structure.stories),
            )
            (draft := task.scratch / "annotations.json").write_bytes(annotations.to_bytes())
            made[lists.role(files["audio"])] = media.store(library, draft)
        with library.change():
            if _versions(library, recording_id) == versions:
                media.attach(library, recording_id, made)
                roles = {one.role(files["audio"]) for one in boxes.values() for files in versions}
                media.keep_annotations(library, recording_id, roles)
            else:  # Those from before may seem ready, so planning would not ask again.
                jobs.repeat(library, task.job, delay_s=0)
    # Planning asks again if the list changed meanwhile, and it asks only when no such job is open.
    with library.change():
        jobs.finish(library, task.job)


def spans_to_bleep(opus: Path, said: Sequence[Word], words: Sequence[str]) -> tuple[Span, ...]:
    """Return where the words are said: re-aligned, padded and joined."""
    if not (matches := list(matching.find([word.text for word in said], words))):
        return ()
    from newscomm_server.words import edges, sound  # Most recordings need no aligner.

    with sound.stored(opus) as audio:
        return edges.covering([edges.realigned(audio, said, match) for match in matches], audio.duration_s)


def _versions(library: Library, recording_id: str) -> list[dict[str, MediaFile]]:
    both = media.whole_files(library, recording_id), media.summary_files(library, recording_id)
    return [{role: files[role] for role in ("audio", "structure")} for files in both if files]


def _sentences_s(structure: Structure, words: Iterable[Span]) -> tuple[float, ...]:
    return tuple(
        sorted({sentence_start_s(structure, word.start_s + 0.2) for word in within(structure, words)})
    )


def within(structure: Structure, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Move spans from the whole's timeline to this one's, which for a summary is made of excerpts."""
    if not structure.excerpts:
        return join_spans(spans)
    return join_spans(
        Span(round(max(a, start_s) - start_s + at_s, 3), round(min(b, end_s) - start_s + at_s, 3))
        for a, b in spans
        for at_s, start_s, end_s in structure.excerpts
    )
