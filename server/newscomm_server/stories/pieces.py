"""Where in Whisper's words a story might begin: at any sentence, and where it may have run two together."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from newscomm_server.words.transcript import Sentence, Word, as_sentence, sentences
from newscomm_shared.structure import Structure

_SHORTEST_PAUSE_S, _SHORTEST_S = 0.25, 1.0
_SIGN_OFF_S = 5.0


def pieces(words: Sequence[Word], structure: Structure) -> list[Sentence]:
    """Whisper often joins a sign-off to the next story with a comma, though the speaker paused."""
    runs = list(sentences(words, structure.turns))
    ends_s = [pause.end_s for pause in structure.pauses]

    def pause_s(last: Word, word: Word) -> float:
        index = bisect_right(ends_s, word.start_s + 0.1) - 1
        is_between = index >= 0 and ends_s[index] > last.end_s
        return ends_s[index] - structure.pauses[index].start_s if is_between else 0

    at_stops_s = [0, *(pause_s(before[-1], run[0]) for (_, before), (_, run) in pairwise(runs))]
    short_s, usual_s = np.percentile(at_stops_s, [25, 60]).clip(_SHORTEST_PAUSE_S)
    found = []
    for (sentence, run), before_s in zip(runs, at_stops_s, strict=False):
        cuts = [0]
        for index, (last, word) in enumerate(pairwise(run), 1):
            has_comma, has_capital = not last.text[-1:].isalnum(), not word.text.lstrip()[:1].islower()
            said_s, left_s = last.end_s - run[cuts[-1]].start_s, run[-1].end_s - word.start_s
            if said_s < _SIGN_OFF_S:
                # A lead-in such as "In India," is nearer in time to what follows it than to what came before.
                is_marked, least_s = has_comma or has_capital, max(short_s, 0.7 * min(before_s, 1.5))
            else:
                is_marked, least_s = has_capital, usual_s
            if is_marked and min(said_s, left_s) >= _SHORTEST_S and pause_s(last, word) >= least_s:
                cuts.append(index)
        found += [as_sentence(run[first:stop], sentence.speaker) for first, stop in pairwise([*cuts, None])]
    return found
