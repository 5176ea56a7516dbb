"""Structures of programmes that are written down rather than heard."""

import numpy as np

from newscomm_server.analysis.salience import grade_points
from newscomm_server.analysis.scoring import read_rttm_by_name
from newscomm_shared.structure import Chapter, Span, Structure, Turn


def graded(script, marks_s=()):
    """`script` is words such as `host:8` (a phrase of 8 s), `music:2` and `quiet:1`, each 0.5 s apart."""
    now_s, turns, pauses, levels_db = 0.0, [], [], []
    for word in script.split():
        who, length = word.split(":")
        end_s = now_s + float(length)
        levels_db += [-70 if who == "quiet" else -20] * round(float(length) * 100) + [-70] * 50
        if who not in ("music", "quiet"):
            if turns:
                pauses.append(Span(turns[-1].end_s, now_s))
            goes_on = turns and turns[-1].speaker == who and now_s - turns[-1].end_s < 3
            turns.append(Turn(turns.pop().start_s if goes_on else now_s, end_s, who))
        now_s = end_s + 0.5
    chapters = [Chapter(mark_s, "") for mark_s in marks_s]
    points = grade_points(pauses, turns, chapters, np.array(levels_db, np.float32))
    return Structure(duration_s=now_s, points=points, pauses=tuple(pauses), turns=tuple(turns))


def read_rttm(text):
    return [turn for turns in read_rttm_by_name(text).values() for turn in turns]
