"""The box's device.toml."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from newscomm_device.player.messages import Key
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
TALK_PIN = 4  # With voice on, unless talk has another pin or this one is in use.
I2C_PINS = {0: (0, 1), 1: (2, 3)}  # By bus.


@dataclass(frozen=True, kw_only=True)
class SyncSettings:
    server: str
    # A pair of restricted ssh keys, which the server confines to the outbox and the inbox.
    read_key: str | None = None
    write_key: str | None = None
    known_hosts: str | None = None  # Learns the server's host key on first use, unless it has it already.
    ssh_options: tuple[str, ...] = ()
    timeout_s: int = 20

    def __post_init__(self) -> None:
        if not self.server.strip():
            raise ShapeError("is empty; use the box's exchange folder, or user@host:", "server")
        if bool(self.read_key) != bool(self.write_key):
            missing = "write_key" if self.read_key else "read_key"
            raise ShapeError("is missing; set both keys, or neither", missing)
        for option in self.ssh_options:
            if re.match(r"\s*StrictHostKeyChecking\W+(no|off|false)\b", option, re.IGNORECASE):
                raise ShapeError(f"has {option!r}, which trusts any server; remove it", "ssh_options")
        if self.timeout_s < 1:
            raise ShapeError(f"is {self.timeout_s}; use 1 or more", "timeout_s")


@dataclass(frozen=True, kw_only=True)
class AudioSettings:
    device: str | None = None
    latency_s: float = 0.033

    def __post_init__(self) -> None:
        if not 0.01 <= self.latency_s <= 1:
            raise ShapeError(f"is {self.latency_s}; use seconds from 0.01 to 1", "latency_s")


@dataclass(frozen=True, kw_only=True)
class DisplayPins:
    rs: int = 7
    e: int = 8
    d4: int = 9
    d5: int = 10
    d6: int = 11
    d7: int = 4
    backlight: int | None = None


@dataclass(frozen=True, kw_only=True)
class DisplaySettings:
    wiring: Literal["i2c", "parallel", "none"] = "i2c"
    bus: int = 1
    address: int = 0x27
    pins: DisplayPins | None = None
    backlight_s: float = 0.0

    def __post_init__(self) -> None:
        if not 0x03 <= self.address <= 0x77:
            raise ShapeError(f"is {self.address:#x}; use an I2C address such as 0x27 or 0x3f", "address")
        if self.backlight_s < 0:
            raise ShapeError(f"is {self.backlight_s:g}; use seconds, or 0 to keep it on", "backlight_s")
        if self.pins and self.wiring == "i2c":
            raise ShapeError('is for a display without a backpack; also set wiring = "parallel"', "pins")

    @property
    def parallel_pins(self) -> dict[str, int]:
        pins = vars(self.pins or DisplayPins()) if self.wiring == "parallel" else {}
        return {name: pin for name, pin in pins.items() if pin is not None}


@dataclass(frozen=True, kw_only=True)
class MediaKeySettings:
    folder: str = "/dev/input"
    jump: Literal["coarse", "fine"] = "coarse"


@dataclass(frozen=True, kw_only=True)
class IgnitionSettings:
    sense_pin: int
    on_level: Literal["low", "high"] = "low"
    hold_pin: int | None = None
    crank_s: float = 8.0
    sync_s: float = 90.0
    shutdown: tuple[str, ...] = ("systemctl", "poweroff")

    def __post_init__(self) -> None:
        for name, least, most in (("crank_s", 0.5, 600), ("sync_s", 0, 3600)):
            if not least <= (seconds := getattr(self, name)) <= most:
                raise ShapeError(f"is {seconds:g}; use seconds from {least} to {most}", name)
        if not (self.shutdown and self.shutdown[0]):
            raise ShapeError('is empty; use a command such as ["systemctl", "poweroff"]', "shutdown")


@dataclass(frozen=True, kw_only=True)
class VoiceSettings:
    enabled: bool = False
    device: str | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    sync: SyncSettings
    audio: AudioSettings = field(default_factory=AudioSettings)
    display: DisplaySettings = field(default_factory=DisplaySettings)
    buttons: dict[str, int] = field(default_factory=DEFAULT_PINS.copy)
    media_keys: MediaKeySettings = field(default_factory=MediaKeySettings)
    ignition: IgnitionSettings | None = None
    voice: VoiceSettings = field(default_factory=VoiceSettings)

    def __post_init__(self) -> None:
        for key in self.buttons:
            if key not in list(Key):
                raise ShapeError(f"is not a key; use one of {', '.join(Key)}", "buttons", key)
        i2c = I2C_PINS.get(self.display.bus, ()) if self.display.wiring == "i2c" else ()
        owners = dict.fromkeys(i2c, "the display's I2C bus")
        for name, pin in self._pins():
            if not 0 <= pin <= 27:
                raise ShapeError(f"is {pin}; use a BCM pin number from 0 to 27", name)
            if owners.setdefault(pin, name) != name:
                raise ShapeError(f"is {pin}, the pin of {owners[pin]}; use a free pin", name)
        if self.voice.enabled and TALK_PIN not in owners:
            self.buttons.setdefault(Key.TALK, TALK_PIN)

    def _pins(self) -> Iterator[tuple[str, int]]:
        yield from ((f"display.pins.{name}", pin) for name, pin in self.display.parallel_pins.items())
        yield from ((f"buttons.{key}", pin) for key, pin in self.buttons.items())
        if self.ignition:
            yield "ignition.sense_pin", self.ignition.sense_pin
            if self.ignition.hold_pin is not None:
                yield "ignition.hold_pin", self.ignition.hold_pin


def first_settings(server: str, **ssh_files: str) -> str:
    sync = {"server": server, **ssh_files}
    link = "\n".join(f"{name} = {json.dumps(text, ensure_ascii=False)}" for name, text in sync.items())
    pins = "\n".join(f"{key} = {pin}" for key, pin in DEFAULT_PINS.items())
    parallel = ", ".join(f"{name} = {pin}" for name, pin in vars(DisplayPins()).items() if pin is not None)
    return f"""\
# This box's settings. NewsComm never rewrites this file. Restart the player after a change.
version = 1

[sync]
# Any rsync location: the box's folder on the server, or user@host:
{link}
# ssh_options = ["Port=22"]
# timeout_s = {SyncSettings.timeout_s}

[audio]
# Part of a name from `python -m sounddevice`. Without it, the default card plays.
# device = "USB"
# The card's buffer. More rides out a busy processor; less answers a press sooner.
# latency_s = {AudioSettings.latency_s}

[display]
# A 16x2 LCD: "i2c" with a PCF8574 backpack, "parallel" without one, or "none".
# wiring = "i2c"
# `i2cdetect -y 1` shows a backpack's address.
# bus = {DisplaySettings.bus}
# address = {DisplaySettings.address:#x}
# BCM pins for "parallel". Add backlight = PIN if a transistor switches it.
# pins = {{ {parallel} }}
# The backlight goes off this long after a press. With 0 it stays on.
# backlight_s = 0

[buttons]
# BCM pin numbers. Each button joins its pin to ground. Delete the line of a key that is not wired.
# You may add: {", ".join(key for key in Key if key not in DEFAULT_PINS)}.
{pins}

[media_keys]
# How far next and previous jump on a steering wheel or headset: "coarse" or "fine".
# jump = "coarse"

[voice]
# With a microphone, the talk key takes commands and notes. It is on pin {TALK_PIN}, or as [buttons] says.
# enabled = true
# Part of a name from `python -m sounddevice`. Without it, the default microphone listens.
# device = "USB"

# With the ignition off for longer than crank_s: pause, sync for at most sync_s, then shut down.
# [ignition]
# sense_pin = 16
# on_level = "low"
# hold_pin = 26
# crank_s = {IgnitionSettings.crank_s:g}
# sync_s = {IgnitionSettings.sync_s:g}
# shutdown = {json.dumps(IgnitionSettings.shutdown)}
"""
