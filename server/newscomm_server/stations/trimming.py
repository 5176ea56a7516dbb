"""Find a bulletin's ends in a capture. Losing news is worse than keeping chatter, so doubt keeps all."""

from collections import Counter
from collections.abc import Callable

from newscomm_server.stations.schedule import Window
from newscomm_shared.structure import Span, Structure

MUSIC_S = 2.0
SONG_S = 20.0  # No bulletin pauses for this much music.
LEAD_S, TAIL_S = 1.0, 1.5  # Of the music, what is left before the first word and after the last.
BLIP_S, CLEAR_S = 0.55, 0.8  # Between two clear pauses, so short a "word" is only a note.
SHORTEST = 0.4  # Of its stated length.

type Recurs = Callable[[Span], bool]


def bulletin_in(structure: Structure, due_s: float, window: Window, recurs: Recurs) -> Span:
    """`due_s` is the place that came at the scheduled time. The bulletin may be later, but not sooner."""
    whole = Span(0, structure.duration_s)
    if not structure.turns:
        return whole
    music = _music(structure)
    opening = _opening(structure, music, due_s, window, recurs)
    start_s = opening.end_s if opening else 0
    closing = _closing(structure, music, max(start_s, due_s), window, recurs)
    found = Span(
        max(start_s - LEAD_S, 0), min(closing.start_s + TAIL_S, whole.end_s) if closing else whole.end_s
    )
    return found if found.end_s - found.start_s >= SHORTEST * window.length_s else whole


def _music(structure: Structure) -> list[Span]:
    first_s, last_s = structure.turns[0].start_s, max(turn.end_s for turn in structure.turns)
    pauses = [Span(0, first_s), *structure.pauses, Span(last_s, structure.duration_s)]
    return [
        pause
        for pause in _bridged(pauses)
        if _length_s(pause) - sum(_shared_s(pause, *one) for one in structure.silences) >= MUSIC_S
    ]


def _bridged(pauses: list[Span]) -> list[Span]:
    """Return the clear pauses, joined wherever only blips come between them."""
    clear: list[Span] = []
    is_joined, before_s = False, 0.0
    for pause in pauses:
        is_joined, before_s = is_joined and pause.start_s - before_s < BLIP_S, pause.end_s
        if _length_s(pause) >= CLEAR_S:
            clear.append(Span(clear.pop().start_s, pause.end_s) if is_joined else pause)
            is_joined = True
    return clear


def _opening(
    structure: Structure, music: list[Span], due_s: float, window: Window, recurs: Recurs
) -> Span | None:
    """What was said before its time is not the bulletin. To drop any later talk takes more evidence."""
    sure = next((one for one in reversed(music) if one.start_s <= due_s), None)
    if sure and sure.end_s >= due_s:
        return sure
    for one in music:
        if due_s < one.start_s and one.end_s <= due_s + min(window.late_s, window.length_s / 2):
            # A sting after the headlines recurs too, but its newsreader is heard on both sides.
            reader = _main_voice(structure, Span(one.end_s, one.end_s + window.length_s / 2))
            is_new = reader not in _voices(structure, Span(due_s, one.start_s))
            if is_new and (_length_s(one) >= SONG_S or recurs(one)):
                return one
            if not is_new or recurs(one):
                break
    return sure


def _closing(
    structure: Structure, music: list[Span], start_s: float, window: Window, recurs: Recurs
) -> Span | None:
    stated_end_s = start_s + window.length_s
    reader = _main_voice(structure, Span(start_s, stated_end_s))
    for one in (one for one in music if one.start_s > start_s):
        later = _voices(structure, Span(one.end_s, structure.duration_s))
        if one.end_s >= structure.duration_s or (_length_s(one) >= SONG_S and one.end_s >= stated_end_s):
            return one
        if one.end_s >= stated_end_s - min(window.length_s / 5, 60) and reader not in later and recurs(one):
            return one
    return None


def _voices(structure: Structure, span: Span) -> Counter[str]:
    """Return who speaks there, and for how many whole seconds."""
    voices = Counter[str]()
    for start_s, end_s, speaker in structure.turns:
        voices[speaker] += round(_shared_s(span, start_s, end_s))
    return +voices


def _main_voice(structure: Structure, span: Span) -> str | None:
    return next((voice for voice, _ in _voices(structure, span).most_common(1)), None)


def _length_s(span: Span) -> float:
    return span.end_s - span.start_s


def _shared_s(span: Span, start_s: float, end_s: float) -> float:
    return max(min(span.end_s, end_s) - max(span.start_s, start_s), 0)
