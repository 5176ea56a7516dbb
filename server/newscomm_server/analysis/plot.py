"""A picture of each recording's timeline: who talks, and where the jump keys land."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from newscomm_server.analysis.report import talk_times_s
from newscomm_shared.jumps import COARSE, FINE, landings_s
from newscomm_shared.structure import Structure
from newscomm_shared.times import clock

_MOST_ROWS = 16
_TICKS_S = (1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600)


def draw(recordings: Sequence[tuple[str, Structure]], path: Path) -> None:
    figure = Figure(figsize=(13, 5 * len(recordings)), layout="constrained")
    panels = figure.subfigures(len(recordings), squeeze=False)[:, 0]
    for panel, (title, structure) in zip(panels, recordings, strict=True):
        voices, jumps = panel.subplots(2, sharex=True, height_ratios=(2, 1))
        voices.set_title(title, loc="left", parse_math=False)
        _draw_voices(voices, structure)
        _draw_jumps(jumps, structure)
        for axes in (voices, jumps):
            axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _draw_voices(axes: Axes, structure: Structure) -> None:
    speakers = list(talk_times_s(structure))
    rows = {speaker: min(row, _MOST_ROWS) for row, speaker in enumerate(speakers)}
    names = speakers[:_MOST_ROWS] + ["others"] * (len(speakers) > _MOST_ROWS)
    for row in range(len(names)):
        bars = [(start_s, end_s - start_s) for start_s, end_s, who in structure.turns if rows[who] == row]
        axes.broken_barh(bars, (row - 0.4, 0.8), color=f"C{row}", linewidth=0)
    for time_s in landings_s(structure, COARSE):
        axes.axvline(time_s, color="0.8", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.set(ylabel="Voice", ylim=(max(len(names), 3) - 0.4, -0.6))


def _draw_jumps(axes: Axes, structure: Structure) -> None:
    points = structure.points
    axes.vlines([p.time_s for p in points], 0, [p.salience for p in points], "0.55", linewidth=0.8)
    for name, reach, height, style in (("coarse", COARSE, 1.2, "vC3"), ("fine", FINE, 1.07, "|C0")):
        times_s = landings_s(structure, reach)
        axes.plot(times_s, [height] * len(times_s), style, label=f"{name} jump lands")
    if starts_s := [chapter.start_s for chapter in structure.chapters]:
        axes.plot(starts_s, [0] * len(starts_s), "^C2", label="chapter", clip_on=False)
    if bars := [(start_s, end_s - start_s) for start_s, end_s in structure.stressed]:
        axes.broken_barh(bars, (0, 1), color="C1", alpha=0.3, linewidth=0, label="stressed")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=4, frameon=False)
    axes.set(ylabel="Salience", xlim=(0, structure.duration_s), ylim=(0, 1.3), yticks=(0, 0.5, 1))
    axes.xaxis.set_major_locator(MultipleLocator(next(s for s in _TICKS_S if structure.duration_s / s < 13)))
    axes.xaxis.set_major_formatter(lambda time_s, _: clock(time_s))
