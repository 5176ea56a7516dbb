"""Transcripts in the library. Importing this loads no model."""

import json
import re
from collections.abc import Iterable, Sequence

from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.words import matching
from newscomm_server.words.transcript import Sentence, Word, sentences
from newscomm_shared.structure import Span, Turn


def has_transcript(library: Library, recording_id: str) -> bool:
    """True also of a recording in which nothing is said."""
    return library.row("SELECT 1 FROM transcripts WHERE recording_id = ?", recording_id) is not None


def save(library: Library, recording_id: str, words: Iterable[Word], turns: Sequence[Turn]) -> None:
    with library.change():
        audio = media.files_of(library, recording_id)["audio"].name
        library.run("DELETE FROM transcripts WHERE recording_id = ?", recording_id)
        library.run("INSERT INTO transcripts VALUES (?, ?)", recording_id, audio)
        for sentence, run in sentences(words, turns):
            values = (recording_id, *sentence, json.dumps(run, ensure_ascii=False, separators=(",", ":")))
            key = library.run("INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values).lastrowid
            library.run("INSERT INTO sentence_index (rowid, text) VALUES (?, ?)", key, spaced(sentence.text))


def spaced(text: str) -> str:
    """Let the index find a word in a language that is written without spaces."""
    return re.sub(f"[{matching.UNSPACED}]", " \\g<0> ", text)


def sentences_of(library: Library, recording_id: str) -> list[Sentence]:
    query = "SELECT start_s, end_s, speaker, text FROM sentences WHERE recording_id = ? ORDER BY id"
    return [Sentence(*row) for row in library.run(query, recording_id)]


def words_of(library: Library, recording_id: str) -> list[Word]:
    rows = library.run("SELECT words FROM sentences WHERE recording_id = ? ORDER BY id", recording_id)
    return [Word(*word) for row in rows for word in json.loads(row[0])]


def occurrences(
    library: Library, recording_id: str, words: Sequence[str], *, exact_edges: bool
) -> list[Span]:
    """Return where listed words are said, in order.

    With `exact_edges` they are re-aligned, padded and merged, ready to bleep. That takes a worker's time.
    """
    said = words_of(library, recording_id)
    matches = list(matching.find([word.text for word in said], words))
    file = media.files_of(library, recording_id).get("audio")  # None if it has just been removed.
    if not (matches and exact_edges and file):
        return [Span(said[match.first].start_s, said[match.last].end_s) for match in matches]

    from newscomm_server.words import edges, sound

    with sound.stored(library.home.media / file.name) as audio:
        return list(edges.covering([edges.realigned(audio, said, m) for m in matches], audio.duration_s))


def recordings_saying(library: Library, words: Sequence[str]) -> set[str]:
    """Return the recordings that have any of the words, as a search for each would."""
    query = """SELECT DISTINCT recording_id FROM sentences
        WHERE id IN (SELECT rowid FROM sentence_index WHERE sentence_index MATCH ?)"""
    return {row[0] for row in library.run(query, " OR ".join(map(as_phrase, words)))} if words else set()


def as_phrase(text: str) -> str:
    """Quote text for FTS5, so that none of it is an operator. Only a star at its end keeps a meaning."""
    plain = re.sub(r'["\0\ud800-\udfff]', " ", spaced(text))
    return f'"{plain}"' + "*" * bool(re.search(r"\w\*$", text))
