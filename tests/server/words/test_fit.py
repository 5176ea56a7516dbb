import random

import pytest

from newscomm_server.words.fit import misfit
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span, Structure, Turn


def programme(seed, count=300, *, advert_before=None, advert_s=30):
    """Return the sentences as the publisher timed them, and the structure of what was downloaded."""
    chance, sentences, pauses = random.Random(seed), [], []
    at_s, shift_s = 1.0, 0.0
    for index in range(count + 1):
        if index == advert_before:
            pauses += [Span(at_s + one, at_s + one + 0.4) for one in range(3, advert_s - 1, 4)]
            shift_s = advert_s
        if index < count:
            length_s, gap_s = chance.uniform(3, 12), chance.uniform(0.3, 1)
            sentences.append(Sentence(at_s + chance.gauss(0, 0.15), at_s + length_s, "", "Words."))
            breath_s, end_s = at_s + shift_s + length_s / 2, at_s + shift_s + length_s
            pauses.append(Span(breath_s, breath_s + chance.uniform(0.15, 0.5)))
            pauses += [Span(end_s, end_s + gap_s)] * (chance.random() < 0.85)
            at_s += length_s + gap_s
    end_s = at_s + shift_s
    return sentences, Structure(duration_s=end_s, pauses=tuple(pauses), turns=(Turn(1, end_s, "S1"),))


@pytest.mark.parametrize("count", [20, 300, 4500])
def test_true_times_fit(count):
    assert not misfit(*programme(1, count))


def test_an_advert_after_the_end_shifts_nothing():
    """It leaves room for doubt when the last sentences happen to miss their pauses."""
    assert sum(not misfit(*programme(seed, advert_before=300)) for seed in range(20)) >= 14


@pytest.mark.parametrize("advert_s", [15, 60])
@pytest.mark.parametrize("before", [0, 150, 280, 293])
def test_an_advert_anywhere_else_is_noticed(before, advert_s):
    assert misfit(*programme(1, advert_before=before, advert_s=advert_s))


def test_a_shift_that_is_made_up_later_is_noticed():
    sentences, structure = programme(1)
    sentences[100:140] = [one._replace(start_s=one.start_s + 2) for one in sentences[100:140]]
    assert "pauses" in misfit(sentences, structure)


def test_what_is_in_doubt_is_not_used():
    sentences, structure = programme(1)
    assert "pauses" in misfit(programme(2, 280)[0], structure)
    assert "leaves out" in misfit(sentences[:200], structure)
    assert "longer" in misfit(programme(1, 310)[0], structure)
    assert "pauses" in misfit(*programme(1, 2))
    assert "no speech" in misfit([], structure)
    assert "no speech" in misfit(sentences, Structure(duration_s=3000))
