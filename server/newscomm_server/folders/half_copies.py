"""Know a half-copied file again when it is whole, by samples of what had been written."""

import os
import zlib
from pathlib import Path

SAMPLES, SAMPLE_BYTES = 64, 16_384
HEADER_BYTES = 4096  # Recorders go back and mend the header.
_UNWRITTEN = bytes(256)  # Some copiers make the whole file first, and fill it in any order.


def checksums_of(path: Path) -> str:
    size = path.stat().st_size
    places = range(min(HEADER_BYTES, size // 2), size, size // SAMPLES + 1)
    with path.open("rb") as file:
        samples = {at: os.pread(file.fileno(), min(SAMPLE_BYTES, places.step), at) for at in places}
    return " ".join(
        f"{at}:{len(sample)}:{zlib.crc32(sample)}"
        for at, sample in samples.items()
        if _UNWRITTEN not in sample and sample == sample.strip(b"\0")
    )


def continues(path: Path, checksums: str | None) -> bool:
    """Whether a file still has everything that was sampled."""
    if not checksums:
        return False
    samples = (map(int, sample.split(":")) for sample in checksums.split())
    with path.open("rb") as file:
        return all(zlib.crc32(os.pread(file.fileno(), size, at)) == crc for at, size, crc in samples)
