"""Put sounds in a media folder, and listen to a renderer."""

import numpy as np
import soundfile

from newscomm_device.audio.renderer import BLOCK_S
from newscomm_shared.toc import AUDIO_RATE, Entry, MediaFile


def tone(pitch_hz, duration_s, level=0.4):
    return level * np.cos(2 * np.pi * pitch_hz * np.arange(round(duration_s * AUDIO_RATE)) / AUDIO_RATE)


def new_name(media):
    return f"{len(list(media.iterdir())):064x}.opus"


def put(media, samples, rate=AUDIO_RATE):
    soundfile.write(media / (name := new_name(media)), samples, rate, format="OGG", subtype="OPUS")
    return name


def entry_for(name, duration_s):
    files = dict.fromkeys(("audio", "structure"), MediaFile(name, 0))
    return Entry(id=name, source="Radio", kind="series", title="Test", duration_s=duration_s, files=files)


def recording(media, samples):
    return entry_for(put(media, samples), len(samples) / AUDIO_RATE)


def listen(renderer, seconds):
    return np.concatenate([renderer.render() for _ in range(round(seconds / BLOCK_S))])


def to_the_end(renderer, play):
    """Return the sound, and what was reported after each block."""
    renderer.wanted, blocks, reports = play, [], []
    while not reports or reports[-1].status not in ("ended", "failed"):
        blocks.append(renderer.render())
        reports.append(renderer.heard)
        assert len(blocks) < 5000
    return np.concatenate(blocks), reports


def pitch_hz(samples, rate=AUDIO_RATE):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)))).argmax() * rate / len(samples)


def steepest(samples):
    """A click is a step far steeper than any in a low tone."""
    return np.abs(np.diff(samples, prepend=0, append=0)).max()
