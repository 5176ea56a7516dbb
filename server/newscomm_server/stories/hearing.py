"""All the way from an audio file to its stories, as the server's stages go, but with no library."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from newscomm_server.analysis.prepare import Method, Progress, analysed
from newscomm_server.analysis.speech import voice_band_db
from newscomm_server.settings import SourceKind, usable_cores
from newscomm_server.stories.meaning import Meanings
from newscomm_server.stories.pieces import pieces
from newscomm_server.stories.telling import read, with_stories
from newscomm_server.words.spotting import listen
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Structure


class Heard(NamedTuple):
    structure: Structure
    sentences: list[Sentence]
    meanings: Meanings | None


def hear(
    path: Path,
    kind: SourceKind,
    *,
    size: str = "base",
    method: Method = "fast",
    threads: int | None = None,
    progress: Progress = lambda share: None,
) -> Heard:
    """Raises AudioError, or ModelError."""

    def part(start: float, end: float) -> Callable[[float], object]:
        return lambda share: progress(start + share * (end - start))

    with analysed(path, method=method, threads=threads, progress=part(0, 0.2)) as (structure, tape):
        words = listen(
            tape, structure, size=size, threads=lambda: usable_cores(threads), progress=part(0.2, 0.95)
        )
        loudness_db = voice_band_db(tape)
    said = pieces(words, structure)
    meanings = read(said, part(0.95, 1))
    return Heard(with_stories(structure, loudness_db, said, meanings, kind), said, meanings)
