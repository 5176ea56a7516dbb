"""The audio that a box gets: mono Ogg Opus."""

from collections.abc import Iterable
from pathlib import Path

import av

from newscomm_server.audio.tape import Floats
from newscomm_shared.toc import AUDIO_RATE

BIT_RATE = 24_000
_EFFORT = 3  # Of 10. At 5 and above, encoding costs as much as the whole analysis.


def write_opus(blocks: Iterable[Floats], path: Path) -> None:
    """Encode samples at AUDIO_RATE. They keep their times and count, and equal input gives equal bytes."""
    # Without `bitexact`, each Ogg stream gets a random serial number.
    with (
        path.open("wb") as file,
        av.open(file, "w", format="ogg", container_options={"fflags": "+bitexact"}) as container,
    ):
        options = {"b": str(BIT_RATE), "compression_level": str(_EFFORT), "vbr": "constrained"}
        stream = container.add_stream("libopus", AUDIO_RATE, options, layout="mono", format="flt")
        written = 0
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts = AUDIO_RATE, written
            container.mux(stream.encode(frame))
            written += len(block)
        container.mux(stream.encode(None))
