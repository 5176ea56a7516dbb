"""Draw on an HD44780 through RPLCD."""

from typing import Any, NamedTuple

from newscomm_device.display.glyphs import GLYPHS
from newscomm_device.display.parallel import on_pins
from newscomm_device.display.screen import COLUMNS, Screen
from newscomm_device.gpio import PinError
from newscomm_device.settings import DisplaySettings

BLANK: Screen = (" " * COLUMNS, " " * COLUMNS)


class Frame(NamedTuple):
    screen: Screen
    lit: bool = True
    recording: str | None = None  # A display cannot say that it is garbled, so each gets a fresh start.


class Lcd:
    """A full redraw holds an I2C bus for a tenth of a second, so call `show` off the loop.

    A `bus`, if given, stands in for the board's.
    """

    def __init__(self, settings: DisplaySettings, bus: Any = None) -> None:
        self.fault = ""
        self._settings, self._bus, self._pins = settings, bus, settings.parallel_pins
        i2c = f"at I2C bus {settings.bus}, address {settings.address:#x}"
        self.where = "on the parallel pins" if self._pins else i2c
        self._driver: Any = None
        self._shown: Frame | None = None
        self._slots: dict[int, bytes] = {}

    def show(self, frame: Frame) -> None:
        """Send what changed. After a fault, start the display afresh."""
        shown, self._shown = self._shown, None
        try:
            if shown is None or shown.recording != frame.recording:
                self._start(frame.lit)
                shown = Frame(BLANK, frame.lit)
            if shown.lit != frame.lit and (not self._pins or "backlight" in self._pins):
                self._driver.backlight_enabled = frame.lit
            self._draw(shown.screen, frame.screen)
        except (OSError, PinError) as error:
            self.fault = f"No display {self.where} ({getattr(error, 'strerror', None) or error})"
        else:
            self._shown, self.fault = frame, ""

    def close(self) -> None:
        self._stop()
        if self._bus:
            self._bus.close()

    def _start(self, lit: bool) -> None:
        """RPLCD is loaded only here, so that the buttons do not wait for it."""
        self._stop()
        options = {"cols": COLUMNS, "rows": len(BLANK), "auto_linebreaks": False, "backlight_enabled": lit}
        if self._pins:
            self._driver = on_pins(self._pins, **options)
        else:
            from smbus2 import SMBus

            self._bus = self._bus or SMBus(self._settings.bus)
            from newscomm_device.display.backpack import Backpack

            self._driver = Backpack(self._bus, self._settings.address, **options)

    def _stop(self) -> None:
        driver, self._driver, self._slots = self._driver, None, {}
        if driver:
            driver.close()

    def _draw(self, before: Screen, screen: Screen) -> None:
        """RPLCD's own `write_string` would spend a command on each unchanged cell."""
        for slot, dots in {GLYPHS[letter] for letter in "".join(screen) if letter in GLYPHS}:
            if self._slots.get(slot) != dots:
                self._driver.create_char(slot, dots)
                self._slots[slot] = dots
        for row, (old, new) in enumerate(zip(before, screen, strict=True)):
            for column, letter in enumerate(new):
                if letter != old[column]:
                    if self._driver.cursor_pos != (row, column):
                        self._driver.cursor_pos = row, column
                    self._driver.write(GLYPHS[letter].slot if letter in GLYPHS else ord(letter))
