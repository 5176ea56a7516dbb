"""A story's headline is its own first words."""

from collections.abc import Sequence

from newscomm_server.words.stops import has_stop
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Story
from newscomm_shared.terminal import harmless

_SHORTEST_S = 3.0  # "Sport now" says too little.
_LONGEST_S, _LONGEST = 30.0, 600  # For words that have no stops, in seconds and characters.


def story_from(start_s: float, sentences: Sequence[Sentence], title: str = "") -> Story:
    """`sentences` are the story's own, and `title` is the publisher's. A chapter of music has no sentence."""
    opening, end_s = "", start_s
    for sentence in sentences:
        is_whole = has_stop(opening) and not sentence.text[:1].islower()
        if opening and end_s - sentences[0].start_s >= (_SHORTEST_S if is_whole else _LONGEST_S):
            break
        opening += f" {sentence.text}"
        end_s = sentence.end_s
    headline = " ".join(harmless(": ".join(filter(None, (title, opening)))).split())
    return Story(round(start_s, 3), round(max(end_s, start_s), 3), _shortened(headline))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}\u2026"
