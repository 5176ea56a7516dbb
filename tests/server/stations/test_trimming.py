from itertools import accumulate

import numpy as np
import pytest
import soundfile

from newscomm_server.repeats.fingerprint import levels_of
from newscomm_server.stations import jingles
from newscomm_server.stations.schedule import Window
from newscomm_server.stations.trimming import bulletin_in
from newscomm_shared.structure import Span, Structure, Turn
from tests.keeping.family import json_in
from tests.server.stations.test_stations import captured
from tests.server.test_repeats import babble


def kept(programme):
    """Five minutes of news are due 30 s into the programme."""
    parts = [(part.split()[0], float(part.split()[1])) for part in programme.split(", ")]
    ends_s = accumulate(length_s for _, length_s in parts)
    spans = [
        (what, Span(end_s - length_s, end_s)) for (what, length_s), end_s in zip(parts, ends_s, strict=True)
    ]
    pauses = ("music", "jingle", "silence")
    structure = Structure(
        duration_s=spans[-1][1].end_s,
        turns=tuple(Turn(*span, what) for what, span in spans if what not in pauses),
        pauses=tuple(span for what, span in spans[1:-1] if what in pauses),
        silences=tuple(span for what, span in spans if what == "silence"),
    )
    return bulletin_in(structure, 30, Window(0, 300), lambda span: ("jingle", span) in spans)


@pytest.mark.parametrize(
    ("programme", "start_s", "end_s"),
    [
        ("music 50, reader 280, music 90", 49, 331.5),
        ("dj 10, music 40, reader 200, music 160, dj 10", 49, 251.5),
        ("dj 50, jingle 5, reader 290, jingle 5, dj 70", 54, 346.5),
        ("dj 40, music 25, reader 355", 64, 420),
        ("dj 20, music 11, note 0.25, music 8.75, reader 380", 39, 420),
        # It overruns, with stings between its stories.
        ("music 30, reader 270, jingle 3, reader 60, music 57", 29, 364.5),
        # Each of these leaves doubt.
        ("dj 50, music 5, reader 290, music 5, dj 70", 0, 420),
        ("dj 30, reader 20, jingle 4, reader 366", 0, 420),
        ("dj 50, silence 25, reader 345", 0, 420),
        ("reader 150, music 60, reader 210", 0, 420),
        ("music 100, dj 20, music 300", 0, 420),
        ("music 420", 0, 420),
    ],
)
def test_a_bulletin_is_trimmed_only_where_its_ends_are_clear(programme, start_s, end_s):
    assert kept(programme) == (start_s, end_s)


def test_a_jingle_is_known_from_an_earlier_capture():
    jingle = babble(1, 3)
    earlier = [levels_of([np.concatenate([babble(2, 20)[99:], jingle / 2, babble(3, 5)])])]
    levels = levels_of([np.concatenate([babble(4, 4), jingle, babble(5, 3), 0 * jingle])])
    spans = Span(4, 7), Span(7, 10), Span(10, 13)
    assert [jingles.recurs(levels, earlier, span) for span in spans] == [True, False, False]


def test_the_music_around_real_speech_is_cut(family, add, generated, tmp_path):
    add(minutes=0.25)
    (tune, rate), (speech, _) = (soundfile.read(generated / name) for name in ("tune.flac", "host.flac"))
    sound = np.concatenate([tune[-8 * rate :], speech[: 14 * rate], tune[5 * rate : 17 * rate]])
    soundfile.write(tmp_path / "capture.wav", sound, rate)
    captured(family, 1, ((tmp_path / "capture.wav").read_bytes(), 30))
    family.admin("scan")
    assert json_in(family.admin("list", "--json"))[0]["duration_s"] == pytest.approx(16.5, abs=1)
