"""The [audio] table of device.toml."""

from dataclasses import dataclass

from newscomm_shared.shapes import ShapeError


@dataclass(frozen=True, kw_only=True)
class AudioSettings:
    device: str | None = None
    latency_s: float = 0.08

    def __post_init__(self) -> None:
        if not 0.01 <= self.latency_s <= 1:
            raise ShapeError(f"is {self.latency_s}; use seconds from 0.01 to 1", "latency_s")
