"""A structure in words for people, and in fields for programs."""

from bisect import bisect_right
from collections import defaultdict

from newscomm_server.titles import plain_text
from newscomm_shared.jumps import COARSE, FINE, landings_s
from newscomm_shared.structure import Structure, Turn, holding_the_floor
from newscomm_shared.times import clock

MOST_PLOTTED = 20
_MOST_VOICES = 8


def fields(structure: Structure) -> dict[str, object]:
    return {
        "duration_s": round(structure.duration_s, 3),
        "chapters": [chapter._asdict() for chapter in structure.chapters],
        "stories": [vars(story) for story in structure.stories],
        "stressed": structure.stressed,
        "pauses": structure.pauses,
        "turns": structure.turns,
        "points": structure.points,
        "coarse_jumps_s": [round(time_s, 3) for time_s in landings_s(structure, COARSE)],
        "fine_jumps_s": [round(time_s, 3) for time_s in landings_s(structure, FINE)],
    }


def talk_times_s(structure: Structure) -> dict[str, float]:
    """Return how long each voice talks, the longest first."""
    times_s: dict[str, float] = defaultdict(float)
    for start_s, end_s, speaker in structure.turns:
        times_s[speaker] += end_s - start_s
    return dict(sorted(times_s.items(), key=lambda item: -item[1]))


def summary(title: str, structure: Structure) -> str:
    lines = [f"{title} ({clock(structure.duration_s)})"]
    if voices := talk_times_s(structure):
        counts = _many(len(voices), "voice"), _many(len(structure.turns), "turn")
        talk = [f"{speaker} {clock(time_s)}" for speaker, time_s in voices.items()]
        if len(talk) > _MOST_VOICES:
            talk[_MOST_VOICES:] = [f"and {len(talk) - _MOST_VOICES} more"]
        lines.append(f"  {', '.join(counts)}, {_many(len(structure.pauses), 'pause')}")
        lines.append(f"  Talk time: {', '.join(talk)}")
    else:
        lines.append("  No speech found")
    if structure.stories:
        lines.append("  Stories:")
        lines += [f"  {clock(one.start_s):>9}  {one.headline}".rstrip() for one in structure.stories]
    elif structure.chapters:
        lines.append("  Chapters:")
        lines += [
            f"  {clock(start_s):>9}  {plain_text(name)}".rstrip() for start_s, name in structure.chapters
        ]
    if structure.stressed:
        lines.append("  Stressed passages:")
        lines += [f"  {clock(start_s):>9}  {end_s - start_s:.0f} s" for start_s, end_s in structure.stressed]
    if fine_s := landings_s(structure, FINE):
        every_s = structure.duration_s / (len(fine_s) + 1)
        lines.append(f"  Fine jumps: {len(fine_s)}, about every {every_s:.0f} s")
    if coarse_s := landings_s(structure, COARSE):
        lines.append("  Coarse jumps:")
        turns = holding_the_floor(structure.turns)
        lines += [f"  {clock(time_s):>9}  {_next_voice(turns, time_s)}".rstrip() for time_s in coarse_s]
    return "\n".join(lines)


def _next_voice(turns: list[Turn], time_s: float) -> str:
    index = bisect_right(turns, time_s + 0.1, key=lambda turn: turn.end_s)
    return "".join(f"{turn.speaker} speaks" for turn in turns[index : index + 1] if turn.start_s < time_s + 1)


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
