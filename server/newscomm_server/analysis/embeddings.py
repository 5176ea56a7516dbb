"""Voice embeddings, from the GE2E encoder."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from newscomm_server import models
from newscomm_server.analysis import networks
from newscomm_server.audio.frames import HOP, Indices, Spans, unit
from newscomm_server.audio.tape import Floats, Tape

# The encoder learnt on 1.6 s. A short piece is looped, or all short pieces would sound like one voice.
_FEWEST_FRAMES = 120
_RMS, _BATCH = 0.05, 16
_HANN = signal.get_window("hann", 400).astype(np.float32)


def voice_embeddings(tape: Tape, pieces: Spans, spread: networks.Spread) -> Floats:
    """Return a unit vector for each piece of speech. Those of one voice point the same way."""
    lengths = np.maximum(pieces[:, 1] - pieces[:, 0], _FEWEST_FRAMES).astype(np.int32)

    def embed(batch: Indices) -> Floats:
        power = np.zeros((lengths[batch].max(), len(batch), len(_HANN) // 2 + 1), np.float32)
        for column, ((start, stop), length) in enumerate(zip(pieces[batch], lengths[batch], strict=True)):
            samples = tape.read(start * HOP, (stop - 1) * HOP + len(_HANN))
            window = _HANN * np.float32(_RMS / (samples.std() + 1e-6))
            spectrum = np.abs(fft.rfft(sliding_window_view(samples, len(_HANN))[::HOP] * window))
            power[:length, column] = np.square(spectrum).take(np.arange(-length, 0), axis=0, mode="wrap")
        return unit(networks.run(models.voice_encoder, power=power, lengths=lengths[batch]))

    order = np.argsort(lengths, kind="stable")  # Pieces of like length waste little of a batch.
    batches = [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]
    embeddings = np.zeros((len(pieces), 256), np.float32)
    for batch, vectors in zip(batches, spread(embed, batches), strict=True):
        embeddings[batch] = vectors
    return embeddings
