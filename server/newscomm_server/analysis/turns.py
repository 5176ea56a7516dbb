"""The usual method: from level 16 kHz samples to pauses and turns."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from scipy import ndimage

from newscomm_server.analysis.embeddings import voice_embeddings
from newscomm_server.analysis.networks import Spread
from newscomm_server.analysis.segmenter import segment
from newscomm_server.analysis.speakers import cut_pieces, label_pieces
from newscomm_server.analysis.speech import find_phrases, speech_chance
from newscomm_server.audio.frames import HOP, Indices, Spans, gaps, runs, seconds
from newscomm_server.audio.tape import Floats, Tape
from newscomm_shared.structure import Span, Turn

_LONGEST_GAP_S = 3.0  # A longer silence or a piece of music ends a turn, even if the same voice goes on.
_OVERLAP, _SHORTEST_OVERLAP_S = 0.45, 0.3


def find_pauses_and_turns(
    tape: Tape, loudness_db: Floats, step: Callable[[float], Spread]
) -> tuple[Sequence[Span], Sequence[Turn]]:
    """`step(share)` gives the means to run a step that is that share of the whole work."""
    if tape.length < HOP:
        return (), ()
    speech = speech_chance(tape, step(0.1))
    heard = segment(tape, step(0.55))
    phrases = find_phrases(speech, heard.talk, loudness_db)
    pieces = cut_pieces(phrases, heard.change, ndimage.uniform_filter1d(loudness_db, 9) + 20 * speech)
    labels = label_pieces(
        pieces, voice_embeddings(tape, pieces, step(0.35)), heard.change, heard.votes(pieces)
    )
    turns = list(_turns(pieces, labels))
    pauses = [Span(seconds(start), seconds(stop)) for start, stop in gaps(phrases)]
    return pauses, sorted([*turns, *_interjections(turns, runs(heard.overlap > _OVERLAP))])


def _turns(pieces: Spans, labels: Indices) -> Iterator[Turn]:
    turn = None
    for (start, stop), label in zip(pieces, labels, strict=True):
        piece = Turn(seconds(start), seconds(stop), f"S{label + 1}")
        if turn and turn.speaker == piece.speaker and piece.start_s - turn.end_s < _LONGEST_GAP_S:
            turn = turn._replace(end_s=piece.end_s)
            continue
        if turn:
            yield turn
        turn = piece
    if turn:
        yield turn


def _interjections(turns: Sequence[Turn], overlaps: Spans) -> Iterator[Turn]:
    """Yield a second voice inside a turn. It is too mixed to embed, so it is given to the nearest other."""
    for start_s, end_s in (map(seconds, overlap) for overlap in overlaps):
        index = bisect_right(turns, start_s, key=lambda turn: turn.start_s) - 1
        if index < 0 or start_s == (host := turns[index]).start_s:
            continue
        nearby = turns[max(index - 5, 0) : index + 6]
        others = [
            (max(t.start_s - start_s, start_s - t.end_s), t.speaker)
            for t in nearby
            if t.speaker != host.speaker
        ]
        distance_s, speaker = min(others, default=(_LONGEST_GAP_S, "S2" if host.speaker == "S1" else "S1"))
        # Close to the other's own turn, this is only the handover.
        if distance_s >= 1 and min(end_s, host.end_s) - start_s >= _SHORTEST_OVERLAP_S:
            yield Turn(start_s, min(end_s, host.end_s), speaker)
