"""Small audio files, made on the spot."""

import av
import numpy as np

from newscomm_server.audio.decode import decode
from newscomm_server.audio.tape import blank_tape
from newscomm_shared.toc import AUDIO_RATE

CODECS = {".mp3": "libmp3lame", ".wav": "pcm_s16le", ".ogg": "libopus", ".mka": "flac", ".flac": "flac"}


def tone(hz, seconds, rate=48_000):
    return 0.3 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def save(path, samples, rate=48_000, *, tags=None, chapters=(), muxer=None):
    """Write mono samples, or a pair of channels. Chapters are (start, end, title) in seconds."""
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(path, "w", container_options=muxer or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(CODECS[path.suffix], rate, {"b": "64000"}, layout=layout)
        ms = av.AVRational(1, 1000)
        container.set_chapters(
            [
                {"id": n, "start": a * 1000, "end": b * 1000, "time_base": ms, "metadata": {"title": title}}
                for n, (a, b, title) in enumerate(chapters, 1)
            ]
        )
        for start in range(0, channels.shape[1], 4096):
            frame = av.AudioFrame.from_ndarray(channels[:, start : start + 4096].copy(), "fltp", layout)
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def samples_of(path):
    with blank_tape(AUDIO_RATE) as tape:
        decode(path, tape, lambda share: None)
        return tape.read(0, tape.length)


def pitch_hz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * AUDIO_RATE / len(samples)


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-12)
