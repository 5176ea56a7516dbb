"""Draw on an HD44780.

RPLCD is not used: it cannot restart a garbled display without blanking it, and its parallel mode needs
RPi.GPIO.
"""

import time
from typing import NamedTuple

from newscomm_device.display.glyphs import GLYPHS
from newscomm_device.display.ports import Port
from newscomm_device.display.screen import Screen
from newscomm_device.gpio import PinError

HOME, LEFT_TO_RIGHT, DISPLAY_ON, FOUR_BITS_TWO_ROWS = 0x02, 0x06, 0x0C, 0x28
GLYPH_ADDRESS, CELL_ADDRESS = 0x40, 0x80
SECOND_ROW = 0x40


class Frame(NamedTuple):
    screen: Screen
    lit: bool = True
    repair: int = 0  # When this changes, the display is restarted and drawn in full.


class Lcd:
    """A full redraw holds an I2C bus for a tenth of a second, so call `show` off the loop."""

    def __init__(self, port: Port) -> None:
        self.fault = ""
        self._port = port
        self._shown: Frame | None = None
        self._cells: dict[int, int] = {}
        self._slots: dict[int, bytes] = {}

    def show(self, frame: Frame) -> None:
        """Send what changed. After a fault, start the display afresh."""
        shown, self._shown = self._shown, None
        try:
            if shown is None or shown.lit != frame.lit:
                self._port.light(frame.lit)
            if shown is None or shown.repair != frame.repair:
                self._restart()
            self._draw(frame.screen)
        except (OSError, PinError) as error:
            self.fault = f"No display {self._port.where} ({getattr(error, 'strerror', None) or error})"
        else:
            self._shown, self.fault = frame, ""

    def close(self) -> None:
        self._port.close()

    def _restart(self) -> None:
        """The data sheet's way into 4-bit mode works from any state, even from half a byte."""
        for nibble in (3, 3, 3, 2):
            self._port.send(nibble)
            time.sleep(0.005)
        for instruction in (FOUR_BITS_TWO_ROWS, DISPLAY_ON, LEFT_TO_RIGHT, HOME):
            self._send(instruction)
        time.sleep(0.003)  # HOME is slow.
        self._cells, self._slots = {}, {}

    def _draw(self, screen: Screen) -> None:
        for slot, dots in {GLYPHS[letter] for letter in "".join(screen) if letter in GLYPHS}:
            if self._slots.get(slot) != dots:
                self._send(GLYPH_ADDRESS | slot * 8)
                for row_of_dots in dots:
                    self._send(row_of_dots, data=True)
                self._slots[slot] = dots
        cursor = None
        for start, row in zip((0, SECOND_ROW), screen, strict=True):
            for address, letter in enumerate(row, start):
                code = GLYPHS[letter].slot if letter in GLYPHS else ord(letter)
                if self._cells.get(address) != code:
                    if cursor != address:
                        self._send(CELL_ADDRESS | address)
                    self._send(code, data=True)
                    self._cells[address], cursor = code, address + 1

    def _send(self, value: int, *, data: bool = False) -> None:
        self._port.send(value >> 4, data=data)
        self._port.send(value & 0x0F, data=data)
