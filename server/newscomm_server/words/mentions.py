"""Where an interest is said. Unlike a bleep, a match must be sure: a wrong one is worse than none."""

from collections import defaultdict
from collections.abc import Sequence

from newscomm_server.words import matching
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Span

_SHORTEST_S = 0.01  # Whisper gives some words no length.


def by_word(said: Sequence[Word], interests: Sequence[str]) -> dict[str, list[Span]]:
    spans = defaultdict(list)
    for interest, first, last in matching.find_each([word.text for word in said], interests):
        start_s = said[first].start_s
        spans[interest].append(Span(start_s, max(said[last].end_s, start_s + _SHORTEST_S)))
    return dict(spans)
