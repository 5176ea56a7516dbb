"""Blocks of 16 kHz samples, from a microphone or a sound file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from newscomm_device.audio import portaudio
from newscomm_device.voice.endpoint import RATE, Block
from newscomm_shared.errors import NewsCommError

BLOCK_S = 0.04
BUFFER_S = 0.5  # The card holds what is said while the recogniser is busy.


@contextmanager
def microphone(device: str | None) -> Iterator[Iterator[Block]]:
    """Open the microphone with `device` in its name, or the default one, for as long as the block lasts."""
    import sounddevice

    def read() -> Iterator[NDArray[np.float32]]:
        while True:
            yield stream.read(frames)[0]

    with portaudio.in_use:
        try:
            rate = round(sounddevice.query_devices(device, "input")["default_samplerate"])
            frames = round(rate * BLOCK_S)
            stream = sounddevice.InputStream(
                rate, frames, device, channels=1, dtype="float32", latency=BUFFER_S
            )
        except (sounddevice.PortAudioError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise NewsCommError(f"no microphone ({cause}); `python -m sounddevice` lists them") from None
        try:
            stream.start()
            yield _converted(read(), rate)
        except sounddevice.PortAudioError as error:
            raise NewsCommError(f"the microphone stopped: {error}") from None
        finally:
            stream.close()


def blocks_of(path: Path) -> Iterator[Block]:
    try:
        with Path(path).open("rb") as stream, soundfile.SoundFile(stream) as file:
            frames = round(file.samplerate * BLOCK_S)
            yield from _converted(file.blocks(frames, dtype="float32", always_2d=True), file.samplerate)
    except OSError as error:
        raise NewsCommError(f"{path}: {error.strerror}") from None
    except soundfile.SoundFileError:
        raise NewsCommError(f"{path} cannot be read as sound; use WAV, FLAC, Ogg or MP3") from None


def _converted(blocks: Iterable[NDArray[np.float32]], rate: int) -> Iterator[Block]:
    import soxr

    resampler = soxr.ResampleStream(rate, RATE, 1, quality="MQ")
    for block in blocks:
        yield _whole(resampler.resample_chunk(block.mean(axis=1)))
    yield _whole(resampler.resample_chunk(np.zeros(0, np.float32), last=True))


def _whole(samples: NDArray[np.float32]) -> Block:
    return (samples * 32768).round().clip(-32768, 32767).astype(np.int16)
