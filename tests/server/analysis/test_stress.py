from dataclasses import replace

import numpy as np
import pytest
import soundfile

from newscomm_server.analysis.pitch import FRAME_S, pitch_of
from newscomm_server.analysis.stress import stressed_passages
from newscomm_server.analysis.summary import choose_passages
from newscomm_server.stories.skimming import long_stories, sentence_starts_s, still_stressed
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span, Story
from tests.server.analysis.programmes import graded

LECTURE = graded("a:5.5 " * 100)  # Sentences start every 6 s.


def intonation(structure, *rises):
    """A man's pitch, unless the speaker is `her`. Each rise is a start, an end and its semitones."""
    time_s = np.arange(round(structure.duration_s / FRAME_S)) * FRAME_S
    pitch = 80 + 2 * np.sin(9 * time_s) + np.random.default_rng(0).normal(0, 0.3, len(time_s))
    for start_s, end_s, rise in [*rises, *((a, b, 12) for a, b, who in structure.turns if who == "her")]:
        pitch[(start_s <= time_s) & (time_s < end_s)] += rise
    return pitch.astype(np.float32)


def stressed(structure, pitch, starts_s=()):
    return stressed_passages(structure, pitch, long_stories(structure, "podcast"), starts_s)


def plays(passages, time_s):
    return any(start_s < time_s < end_s for start_s, end_s in passages)


def told(structure, *starts_s):
    return replace(structure, stories=tuple(Story(s, s + 5.5, "") for s in starts_s))


def test_the_tracker_follows_a_low_and_a_high_voice_across_its_blocks(tmp_path):
    hz = np.repeat([90, 0, 240], 15 * 16_000)
    buzz = sum(np.sin(2 * np.pi * n * np.cumsum(hz) / 16_000) / n for n in range(1, 12)) * (hz > 0)
    soundfile.write(tmp_path / "buzz.wav", 0.1 * buzz, 16_000)
    low, quiet, high = (part[5:-5] for part in np.array_split(pitch_of(tmp_path / "buzz.wav"), 3))
    assert np.allclose(2 ** (low / 12), 90, rtol=0.03)
    assert np.isnan(quiet).all()
    assert np.allclose(2 ** (high / 12), 240, rtol=0.03)


def test_a_tenth_is_played_in_whole_sentences_with_every_stressed_place():
    places_s = [80, 200, 330, 470]
    passages = stressed(LECTURE, intonation(LECTURE, *((s, s + 2, 3) for s in places_s)))
    assert all(plays(passages, s + 1) for s in places_s)
    assert 50 < np.diff(passages).sum() < 70
    assert np.allclose(np.array(passages) % 6, (5.9, 5.65))
    assert (np.diff(np.ravel(passages)) > 5).all()


def test_a_lively_beginning_does_not_take_it_all():
    passages = stressed(LECTURE, intonation(LECTURE, *((s, s + 1, 1) for s in range(2, 200, 6))))
    assert np.diff([0, *np.ravel(passages), 600]).max() < 200


def test_each_speaker_is_judged_by_their_own_range():
    talk = graded(("him:5.5 " * 10 + "her:5.5 " * 10) * 5)
    passages = stressed(talk, intonation(talk, (146, 148, 3), (326, 328, 3)))
    assert plays(passages, 147)
    assert plays(passages, 327)


def test_a_raised_voice_that_was_taken_for_another_still_counts():
    talk = graded("a:5.5 " * 50 + "b:3 " + "a:5.5 " * 50)
    cut = talk.turns[0]._replace(end_s=299.9), *talk.turns[1:]
    assert plays(stressed(replace(talk, turns=cut), intonation(talk, (300, 303, 4))), 301)


@pytest.mark.parametrize("fault", ["octave errors", "held notes", "a whistle"])
def test_what_is_high_but_no_stress_is_not_chosen(fault):
    pitch = intonation(LECTURE, *((s, s + 1, 3) for s in range(50, 600, 60)))
    part = pitch[round(324 / FRAME_S) : round(329 / FRAME_S)]
    if fault == "octave errors":
        part[::3] += 12
    else:
        part[:] = 86 if fault == "held notes" else part + 22
    assert not plays(stressed(LECTURE, pitch), 326)


def test_music_and_whispers_have_none():
    assert stressed(graded("music:600"), intonation(LECTURE)) == ()
    assert stressed(LECTURE, intonation(LECTURE) * np.nan) == ()


def test_once_the_words_are_known_a_pause_inside_a_sentence_is_no_place_to_start_or_stop():
    said = [Sentence(s, s + 5.5, "a", "ends here." if s % 12 else "It begins,") for s in range(0, 600, 6)]
    passages = stressed(LECTURE, intonation(LECTURE, (200, 202, 3)), sentence_starts_s(said))
    assert plays(passages, 201)
    assert np.allclose(np.array(passages) % 12, (11.9, 11.65))


@pytest.mark.parametrize(
    ("structure", "kind", "expected"),
    [
        (LECTURE, "news", []),
        (LECTURE, "podcast", [(0, 600)]),
        (graded("a:5.5 " * 20), "podcast", []),
        (graded("a:5.5 " * 100, range(0, 600, 120)), "podcast", []),
        (told(LECTURE, 0), "news", [(5.5, 600)]),
        (told(LECTURE, 0, 60, 260, 360, 480), "news", []),
        (told(LECTURE, 0, 60, 420, 480), "news", [(65.5, 420)]),
    ],
)
def test_only_long_stories_are_searched(structure, kind, expected):
    assert long_stories(structure, kind) == expected


def test_an_opening_is_never_played_twice():
    pitch = intonation(LECTURE, (200, 202, 3), (302, 304, 3))
    before = replace(LECTURE, stressed=stressed(LECTURE, pitch))
    assert plays(before.stressed, 303)
    after = told(before, 0, 299.9)
    for passages in still_stressed(after, "podcast"), stressed(after, pitch):
        assert plays(passages, 201)
        assert not plays(passages, 303)


def test_a_summary_is_the_openings_and_the_stressed_passages_within_its_limit():
    few = (Span(101.9, 107.65), Span(401.9, 413.65))
    assert choose_passages(replace(LECTURE, stressed=few)) == [(0, 5.65), *few]
    many = tuple(Span(s - 0.1, s + 11.65) for s in range(30, 600, 30))
    passages = choose_passages(replace(LECTURE, stressed=many))
    assert 75 < np.diff(passages).sum() <= 90
    assert np.diff(np.ravel(passages)).max() < 100
