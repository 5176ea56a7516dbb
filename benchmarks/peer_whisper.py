"""The peer for transcription: faster-whisper's batched pipeline, with the same weights in 8 bits."""

import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from faster_whisper import BatchedInferencePipeline, WhisperModel
from threadpoolctl import threadpool_limits

from benchmarks.peer_whisper_model import convert
from newscomm_server import models
from newscomm_server.audio.decode import decode
from newscomm_server.audio.frames import RATE
from newscomm_server.audio.tape import blank_tape


@cache
def _pipeline() -> BatchedInferencePipeline:
    with TemporaryDirectory() as folder:
        convert(models.published_whisper("base"), Path(folder))
        return BatchedInferencePipeline(WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=1))


def faster_whisper_cpu_s(path: Path, *, word_times: bool) -> float:
    """Processor time from a file to its text, on one thread, with the model loaded. It decodes greedily."""
    pipeline = _pipeline()
    with threadpool_limits(1, "blas"):
        began = time.process_time()
        with blank_tape(RATE) as tape:  # Its own reader calls PyAV in a way that PyAV 19 refuses.
            decode(path, tape, lambda share: None)
            samples = tape.read(0, tape.length)
        segments, _ = pipeline.transcribe(
            samples, beam_size=1, temperature=0, batch_size=8, word_timestamps=word_times
        )
        if not list(segments):
            raise ValueError(f"faster-whisper heard nothing in {path}")
        return time.process_time() - began
