"""Shorten long pauses, by having a take pass over their middles."""

from newscomm_shared.structure import Span, Structure
from newscomm_shared.toc import Entry

# A long pause keeps this much, half at each end, and a little of the rest, so that it still sounds longer.
PAUSE_KEPT_S, SHARE_KEPT, MOST_KEPT_S = 0.5, 0.25, 1.0


def skips_for(entry: Entry, structure: Structure) -> tuple[Span, ...]:
    if not entry.shorten_pauses:
        return ()
    skips = []
    for start_s, end_s in structure.silences:
        kept_s = min(PAUSE_KEPT_S + SHARE_KEPT * (end_s - start_s - PAUSE_KEPT_S), MOST_KEPT_S)
        if end_s - start_s - kept_s > 0.1:
            skips.append(Span(start_s + kept_s / 2, end_s - kept_s / 2))
    return tuple(skips)
