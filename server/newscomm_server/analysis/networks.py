"""What the three networks share: their sessions, and the means to spread their work over threads."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnxruntime

from newscomm_server import models
from newscomm_server.audio.tape import Floats


class Spread(Protocol):
    """Like `map`, perhaps on several threads."""

    def __call__[Slice, Result](
        self, work: Callable[[Slice], Result], slices: Sequence[Slice], /
    ) -> Iterator[Result]: ...


@cache
def _session(model: Callable[[], Path]) -> Any:
    # Threads share out whole slices instead, so the result does not depend on their number.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model(), options, providers=["CPUExecutionProvider"])


@cache
def load() -> None:
    """Load the models, once a process."""
    models.fetch_models()
    for model in (models.speech_detector, models.segmenter_body, models.voice_encoder):
        _session(model)


def run(model: Callable[[], Path], **inputs: np.ndarray) -> Floats:
    return np.asarray(_session(model).run(None, inputs)[0])
