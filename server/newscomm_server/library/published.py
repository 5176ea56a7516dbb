"""A publisher's own transcript of a recording. Search and bleeps never rely on it."""

import json
from collections.abc import Sequence

from newscomm_server.library import media
from newscomm_server.library.database import Library
from newscomm_server.words.transcript import Sentence


def save(library: Library, recording_id: str, sentences: Sequence[Sentence]) -> None:
    """They are kept for as long as the recording has its present audio."""
    audio = media.files_of(library, recording_id)["audio"].name
    text = json.dumps(sentences, ensure_ascii=False, separators=(",", ":"))
    library.run("REPLACE INTO published_transcripts VALUES (?, ?, ?)", recording_id, audio, text)


def sentences_of(library: Library, recording_id: str) -> list[Sentence]:
    """Return none unless a feed gave a transcript whose times fit the audio."""
    text = library.value("SELECT sentences FROM published_transcripts WHERE recording_id = ?", recording_id)
    return [Sentence(*one) for one in json.loads(text or "[]")]
