import numpy as np
import pytest

from newscomm_server.analysis.segmenter import Votes
from newscomm_server.analysis.speakers import LONGEST_PIECE, cut_pieces, label_pieces
from newscomm_server.audio.frames import unit

NO_VOTES = Votes(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def test_a_change_cuts_a_phrase_at_the_nearest_lull_unless_a_pause_is_near():
    change, activity = np.zeros(500, np.float32), np.ones(500, np.float32)
    change[[100, 260]], activity[105] = 1, 0
    pieces = cut_pieces(np.array([[0, 200], [250, 400]]), change, activity)
    assert pieces.tolist() == [[0, 105], [105, 200], [250, 400]]


def test_endless_speech_is_cut_into_short_pieces():
    pieces = cut_pieces(np.array([[0, 500_000]]), np.zeros(500_000), np.ones(500_000))
    assert np.diff(pieces).sum() == 500_000
    assert np.diff(pieces).max() <= LONGEST_PIECE


@pytest.mark.parametrize("turns", [1, 6, 1000])
@pytest.mark.parametrize("change_score", [0.9, 0], ids=["heard by the segmenter", "missed by it"])
def test_voices_keep_their_names_however_long_the_recording(turns, change_score):
    noise = np.random.default_rng(1)
    truth = np.repeat(np.arange(turns) % 3, 4)
    prints = unit(unit(noise.normal(size=(3, 256)))[truth] + noise.normal(0, 0.03, (len(truth), 256)))
    pieces = np.arange(len(truth))[:, None] * 200 + [0, 170]
    change = np.zeros(pieces.max(), np.float32)
    change[pieces[::4, 0]] = change_score
    assert label_pieces(pieces, prints, change, NO_VOTES).tolist() == truth.tolist()
