"""The chapters within a book's file, as a box shows and says them."""

import json
from functools import lru_cache
from pathlib import Path

from newscomm_server.delivery.announce import has_words
from newscomm_server.delivery.cleaning import cleaned, shared_opening, without_opening
from newscomm_server.delivery.shortening import shortened
from newscomm_server.delivery.word_lists import WordLists
from newscomm_shared.shapes import build
from newscomm_shared.structure import Chapter

MOST_CHAPTERS, MOST_SPOKEN = 1000, 150  # Of one file.
LONGEST_TITLE = 80


def chapters_in(structure: Path, book: str, lists: WordLists) -> tuple[Chapter, ...]:
    try:
        return _chapters(structure, book, lists)
    except OSError, ValueError:
        return ()  # Laying out the file will find the damage, and have it mended.


@lru_cache(maxsize=4096)  # A stored file never changes.
def _chapters(structure: Path, book: str, lists: WordLists) -> tuple[Chapter, ...]:
    # The rest, 99% of it, is not parsed. Inside a string the quotes would be escaped.
    rest = structure.read_bytes().rpartition(b'"chapters":')[2]
    listed = build(tuple[Chapter, ...], json.JSONDecoder().raw_decode(rest.decode())[0])[:MOST_CHAPTERS]
    titles = tuple(lists.masked(title) for _, title in listed)
    opening, chapters = shared_opening(titles, book), []
    for number, ((start_s, _), title) in enumerate(zip(listed, titles, strict=True), 1):
        own = shortened(without_opening(cleaned(title, book), opening), LONGEST_TITLE)
        chapters.append(Chapter(start_s, lists.shown(own if has_words(own) else f"Chapter {number}")))
    return tuple(chapters)
