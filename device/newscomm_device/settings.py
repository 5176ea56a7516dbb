"""The box's device.toml."""

import json
from dataclasses import dataclass, field

from newscomm_device.player.messages import Key
from newscomm_device.sync.settings import SyncSettings
from newscomm_shared.shapes import ShapeError

# BCM numbers, clear of I2C (0-3), SPI (7-11), the UART (14, 15) and I2S (18-21).
DEFAULT_PINS: dict[str, int] = {
    Key.PLAY: 17,
    Key.RESTART: 27,
    Key.FINE_BACK: 22,
    Key.FINE_FORWARD: 23,
    Key.COARSE_BACK: 24,
    Key.COARSE_FORWARD: 25,
    Key.PREVIOUS: 5,
    Key.NEXT: 6,
    Key.KEEP: 12,
    Key.DROP: 13,
}


@dataclass(frozen=True, kw_only=True)
class AudioSettings:
    device: str | None = None
    latency_s: float = 0.05

    def __post_init__(self) -> None:
        if not 0.01 <= self.latency_s <= 1:
            raise ShapeError(f"is {self.latency_s}; use seconds from 0.01 to 1", "latency_s")


@dataclass(frozen=True, kw_only=True)
class DisplaySettings:
    bus: int = 1
    address: int = 0x27

    def __post_init__(self) -> None:
        if not 0x03 <= self.address <= 0x77:
            raise ShapeError(f"is {self.address:#x}; use an I2C address such as 0x27 or 0x3f", "address")


@dataclass(frozen=True, kw_only=True)
class Settings:
    sync: SyncSettings
    audio: AudioSettings = field(default_factory=AudioSettings)
    display: DisplaySettings = field(default_factory=DisplaySettings)
    buttons: dict[str, int] = field(default_factory=DEFAULT_PINS.copy)

    def __post_init__(self) -> None:
        owners = {2: "the display", 3: "the display"}
        for key, pin in self.buttons.items():
            if key not in list(Key):
                raise ShapeError(f"is not a key; use one of {', '.join(Key)}", "buttons", key)
            if not 0 <= pin <= 27:
                raise ShapeError(f"is {pin}; use a BCM pin number from 0 to 27", "buttons", key)
            if owners.setdefault(pin, key) != key:
                raise ShapeError(f"is {pin}, the pin of {owners[pin]}; use a free pin", "buttons", key)


def first_settings(server: str) -> str:
    pins = "\n".join(f"{key} = {pin}" for key, pin in DEFAULT_PINS.items())
    return f"""\
# This box's settings. NewsComm never rewrites this file. Restart the player after a change.
version = 1

[sync]
# Any rsync location: the box's folder on the server, or user@host:
server = {json.dumps(server, ensure_ascii=False)}

[audio]
# Part of a name from `python -m sounddevice`. Without it, the system's default card plays.
# device = "USB"
# More rides out a busy processor; less answers a press sooner.
# latency_s = {AudioSettings.latency_s}

[display]
# A 16x2 LCD with a PCF8574 backpack. `i2cdetect -y 1` shows its address.
# bus = {DisplaySettings.bus}
# address = {DisplaySettings.address:#x}

[buttons]
# BCM pin numbers. Each button joins its pin to ground. Delete the line of a key that is not wired.
{pins}
"""
