"""The fast path: from level 16 kHz samples to pauses and turns."""

from collections.abc import Callable, Iterator, Sequence

from newscomm_server.analysis import networks
from newscomm_server.analysis.frames import HOP, Indices, Spans, gaps, seconds
from newscomm_server.analysis.speakers import cut_pieces, label_pieces
from newscomm_server.analysis.speech import find_phrases
from newscomm_server.audio.tape import Tape
from newscomm_shared.structure import Span, Turn

_LONGEST_GAP_S = 3.0  # A longer silence or a piece of music ends a turn, even if the same voice goes on.


def find_pauses_and_turns(
    tape: Tape, stage: Callable[[float], networks.Spread]
) -> tuple[Sequence[Span], Sequence[Turn]]:
    """`stage(share)` gives the means to run a step that is that share of the whole work."""
    if tape.length < HOP:
        return (), ()
    speech = networks.speech_chance(tape, stage(0.15))
    talk, change = networks.talk_and_change(tape, stage(0.5))
    phrases = find_phrases(speech, talk, networks.loudness_db(tape))
    pieces = cut_pieces(phrases, change)
    labels = label_pieces(pieces, networks.voice_prints(tape, pieces, stage(0.35)), change)
    return [Span(seconds(start), seconds(stop)) for start, stop in gaps(phrases)], list(
        _turns(pieces, labels)
    )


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
