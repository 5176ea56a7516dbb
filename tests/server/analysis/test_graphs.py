"""The rebuilt models give the answers of the published ones."""

import numpy as np
import pytest
import soundfile

from newscomm_server import models
from newscomm_server.analysis import networks
from newscomm_server.analysis.segmenter import WINDOW, filter_bands
from newscomm_server.analysis.speech import silero


@pytest.fixture
def talk(real_or_generated):
    path = real_or_generated("meetings/ami_dev00.flac", "host.flac")
    return soundfile.read(path, WINDOW, 2 * WINDOW // 3, dtype="float32")[0]


def test_silero(talk):
    frames, state = talk[: 200 * 576].reshape(200, 576), np.zeros((1, 1, 128), np.float32)
    published = networks.run(models.published_speech_detector, input=frames, h=state, c=state)
    assert np.ptp(published) > 0.5
    assert silero(frames) == pytest.approx(published, abs=1e-4)


def test_the_segmenter(talk):
    published = np.exp(networks.run(models.published_segmenter, input_values=talk[None, None]))
    ours = np.exp(networks.run(models.segmenter_body, bands=filter_bands(talk)[None]))
    assert np.abs(ours - published).mean() < 0.01
