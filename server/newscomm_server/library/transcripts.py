"""Transcripts, and the recordings that still lack one."""

import json
import re
from collections.abc import Iterable, Sequence

from newscomm_server.library import jobs, media
from newscomm_server.library.database import Library
from newscomm_server.words import matching
from newscomm_server.words.transcript import Sentence, Word, sentences
from newscomm_shared.structure import Turn

LACKING = "FROM recordings WHERE removed IS NULL AND id NOT IN (SELECT recording_id FROM transcripts)"


def outstanding(library: Library) -> str:
    """Return a sentence on what a search cannot see yet, or nothing."""
    if not (count := library.value(f"SELECT count(*) {LACKING}")):
        return ""
    lack = f"{count} recording{' has' if count == 1 else 's have'} no transcript"
    if not library.home.settings.whisper:
        return f"{lack}: transcription is off in server.toml."
    return f"{lack} yet. A running server makes them, and so does `newscomm server scan --all`."


def has_transcript(library: Library, recording_id: str) -> bool:
    """True also of a recording in which nothing is said."""
    return bool(library.value("SELECT 1 FROM transcripts WHERE recording_id = ?", recording_id))


def save(library: Library, recording_id: str, words: Iterable[Word], turns: Sequence[Turn]) -> None:
    with library.change():
        audio = media.files_of(library, recording_id)["audio"].name
        library.run("DELETE FROM transcripts WHERE recording_id = ?", recording_id)
        library.run("INSERT INTO transcripts VALUES (?, ?)", recording_id, audio)
        for sentence, run in sentences(words, turns):
            values = (recording_id, *sentence, json.dumps(run, ensure_ascii=False, separators=(",", ":")))
            line = library.run("INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values).lastrowid
            library.run("INSERT INTO sentence_index (rowid, text) VALUES (?, ?)", line, spaced(sentence.text))
        jobs.redo_annotations(library, recording_id)


def spaced(text: str) -> str:
    """Let the index find a word in a language that is written without spaces."""
    return re.sub(f"[{matching.UNSPACED}]", " \\g<0> ", text)


def sentences_of(library: Library, recording_id: str) -> list[Sentence]:
    query = "SELECT start_s, end_s, speaker, text FROM sentences WHERE recording_id = ? ORDER BY id"
    return library.records(Sentence, query, recording_id)


def words_of(library: Library, recording_id: str) -> list[Word]:
    rows = library.run("SELECT words FROM sentences WHERE recording_id = ? ORDER BY id", recording_id)
    return [Word(*word) for row in rows for word in json.loads(row[0])]
