"""An HD44780 and its PCF8574 backpack, as they look from the I2C bus."""

from newscomm_device.display.glyphs import GLYPHS
from newscomm_device.display.screen import COLUMNS, Screen

DATA, ENABLE, BACKLIGHT = 0x01, 0x04, 0x08  # A backpack's P0, P2 and P3; P4 to P7 carry a nibble.
SECOND_ROW = 0x40
LOOKS = {glyph.dots: letter for letter, glyph in GLYPHS.items()}


class EmulatedDisplay:
    """Stands in for an SMBus. Like the chip, it wakes in 8-bit mode, with the display off."""

    def __init__(self) -> None:
        self._cells, self._dots = bytearray(b" " * 128), bytearray(64)
        self._memory = self._cells
        self._address = self._pins = 0
        self._on = self._four_bit = False
        self._high_nibble: int | None = None

    @property
    def screen(self) -> Screen:
        text = "".join(map(self._look, self._cells)) if self._on else " " * 128
        return text[:COLUMNS], text[SECOND_ROW : SECOND_ROW + COLUMNS]

    @property
    def lit(self) -> bool:
        return bool(self._pins & BACKLIGHT)

    def write_byte(self, address: int, pins: int) -> None:
        before, self._pins = self._pins, pins
        if not before & ENABLE or pins & ENABLE:
            return  # The chip reads its pins as ENABLE falls.
        nibble = before & 0xF0
        if self._four_bit and self._high_nibble is None:
            self._high_nibble = nibble
            return
        value = nibble if self._high_nibble is None else self._high_nibble | nibble >> 4
        self._high_nibble = None
        if before & DATA:
            self._memory[self._address] = value
            self._address = (self._address + 1) % len(self._memory)
        else:
            self._obey(value)

    def close(self) -> None:
        """There is no bus to let go of."""

    def _look(self, code: int) -> str:
        if code < 16:
            start = code % 8 * 8
            return LOOKS.get(bytes(self._dots[start : start + 8]), "\ufffd")
        # The rest differ between the two character ROMs.
        return chr(code) if 0x20 <= code <= 0x7D and chr(code) != "\\" else "\ufffd"

    def _obey(self, instruction: int) -> None:
        """The highest set bit names the instruction."""
        match instruction.bit_length():
            case 1:
                self._cells[:] = b" " * 128
                self._memory, self._address = self._cells, 0
            case 2:
                self._memory, self._address = self._cells, 0
            case 4:
                self._on = bool(instruction & 0x04)
            case 6:
                self._four_bit = not instruction & 0x10
            case 7:
                self._memory, self._address = self._dots, instruction & 0x3F
            case 8:
                self._memory, self._address = self._cells, instruction & 0x7F
