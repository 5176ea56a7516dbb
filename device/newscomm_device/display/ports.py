"""The two ways to wire an HD44780. Each connects on first use, and raises OSError or PinError."""

import time
from contextlib import ExitStack
from typing import Any, Protocol

from newscomm_device.gpio import output_pin
from newscomm_device.settings import DisplaySettings

DATA, ENABLE, BACKLIGHT = 0x01, 0x04, 0x08  # A backpack's P0, P2 and P3; P4 to P7 carry a nibble.


class Port(Protocol):
    where: str

    def send(self, nibble: int, *, data: bool = False) -> None: ...
    def light(self, on: bool) -> None: ...
    def close(self) -> None: ...


def port_for(settings: DisplaySettings) -> Port:
    return Parallel(settings) if settings.wiring == "parallel" else Backpack(settings)


class Backpack:
    """A PCF8574 on I2C. The bus is slow enough to keep the display's timing by itself."""

    def __init__(self, settings: DisplaySettings, bus: Any = None) -> None:
        self.where = f"at I2C bus {settings.bus}, address {settings.address:#x}"
        self._settings, self._bus, self._light = settings, bus, BACKLIGHT

    def send(self, nibble: int, *, data: bool = False) -> None:
        pins = nibble << 4 | DATA * data
        for enable in (0, ENABLE, 0):
            self._write(pins | enable)

    def light(self, on: bool) -> None:
        self._light = BACKLIGHT * on
        self._write(0)

    def close(self) -> None:
        if self._bus:
            self._bus.close()

    def _write(self, pins: int) -> None:
        if self._bus is None:
            from smbus2 import SMBus

            self._bus = SMBus(self._settings.bus)
        self._bus.write_byte(self._settings.address, pins | self._light)


class Parallel:
    """Six GPIO pins, with the display's RW grounded. Nothing comes back, so a missing one goes unnoticed."""

    where = "on the parallel pins"

    def __init__(self, settings: DisplaySettings, factory: object = None) -> None:
        self._numbers, self._factory = settings.parallel_pins, factory
        self._pins: dict[str, Any] = {}
        self._claimed = ExitStack()

    def send(self, nibble: int, *, data: bool = False) -> None:
        self._set("rs", data)
        for bit in range(4):
            self._set(f"d{bit + 4}", bool(nibble >> bit & 1))
        self._set("e", True)
        self._set("e", False)
        time.sleep(50e-6)  # An instruction lasts 37 microseconds.

    def light(self, on: bool) -> None:
        if "backlight" in self._numbers:
            self._set("backlight", on)

    def close(self) -> None:
        self._claimed.close()

    def _set(self, name: str, high: bool) -> None:
        if name not in self._pins:
            self._pins[name] = self._claimed.enter_context(output_pin(self._numbers[name], self._factory))
        self._pins[name].value = high
