import numpy as np
import pytest

from newscomm_server.analysis.frames import unit
from newscomm_server.analysis.speakers import cut_pieces, label_pieces


def test_a_change_cuts_a_phrase_unless_a_pause_is_near():
    change = np.zeros(1000, np.float32)
    change[[200, 510]] = 1
    assert cut_pieces(np.array([[0, 400], [500, 900]]), change).tolist() == [[0, 200], [200, 400], [500, 900]]


@pytest.mark.parametrize("turns", [1, 6, 1000])
def test_voices_keep_their_names_however_long_the_recording(turns):
    noise = np.random.default_rng(1)
    truth = np.repeat(np.arange(turns) % 3, 4)
    prints = unit(unit(noise.normal(size=(3, 256)))[truth] + noise.normal(0, 0.02, (len(truth), 256)))
    pieces = np.arange(len(truth))[:, None] * 350 + [0, 300]
    change = np.zeros(pieces.max(), np.float32)
    change[pieces[::4, 0]] = 0.9
    assert label_pieces(pieces, prints, change).tolist() == truth.tolist()
