"""An HD44780 and its PCF8574 backpack, as they look from the I2C bus."""

from newscomm_device.display.screen import COLUMNS, Screen

DATA, ENABLE = 0x01, 0x04  # The backpack's P0 and P2; P4 to P7 carry a nibble.
SECOND_ROW = 0x40


class EmulatedDisplay:
    """Stands in for an SMBus. Like the chip, it wakes in 8-bit mode, with the display off."""

    def __init__(self) -> None:
        self.cells_written = 0
        self._memory = bytearray(b" " * 128)
        self._address = self._pins = 0
        self._on = self._four_bit = False
        self._high_nibble: int | None = None

    @property
    def screen(self) -> Screen:
        text = self._memory.decode("latin-1") if self._on else " " * 128
        return text[:COLUMNS], text[SECOND_ROW : SECOND_ROW + COLUMNS]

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
            self._address = (self._address + 1) % 128
            self.cells_written += 1
        else:
            self._obey(value)

    def _obey(self, instruction: int) -> None:
        """The highest set bit names the instruction."""
        match instruction.bit_length():
            case 1:
                self._memory[:], self._address = b" " * 128, 0
            case 2:
                self._address = 0
            case 4:
                self._on = bool(instruction & 0x04)
            case 6:
                self._four_bit = not instruction & 0x10
            case 8:
                self._address = instruction & 0x7F
