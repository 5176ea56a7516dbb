"""An HD44780 behind a PCF8574 I2C backpack."""

import logging
from typing import Any

from newscomm_device.display.screen import COLUMNS, Screen
from newscomm_device.settings import DisplaySettings

log = logging.getLogger(__name__)


class Lcd:
    """A full redraw holds the bus for 50 ms, so call `show` off the loop. `bus` stands in for I2C."""

    def __init__(self, settings: DisplaySettings, bus: object = None) -> None:
        self._settings, self._bus = settings, bus
        self._driver: Any = None
        self._shown: Screen = ("", "")
        self._missing = False

    def show(self, screen: Screen) -> None:
        """Send the cells that changed. After a fault, start the display afresh."""
        try:
            if self._driver is None:
                self._driver, self._shown = self._connect(), (" " * COLUMNS, " " * COLUMNS)
            for row, (old, new) in enumerate(zip(self._shown, screen, strict=True)):
                for column in range(COLUMNS):
                    if old[column] != new[column]:
                        if self._driver.cursor_pos != (row, column):
                            self._driver.cursor_pos = (row, column)
                        self._driver.write(ord(new[column]))
            self._shown, self._missing = screen, False
        except OSError as error:
            if not self._missing:
                where = f"I2C bus {self._settings.bus}, address {self._settings.address:#x}"
                log.warning("No display at %s (%s); going on without it.", where, error.strerror)
            self._driver, self._missing = None, True

    def _connect(self) -> Any:
        from RPLCD.i2c import CharLCD
        from smbus2 import SMBus

        # Opened once, because RPLCD never closes the buses that it opens.
        bus = self._bus = self._bus or SMBus(self._settings.bus)

        class OnOurBus(CharLCD):  # type: ignore[misc]
            def _init_connection(self) -> None:
                self.bus = bus

        return OnOurBus("PCF8574", self._settings.address, cols=COLUMNS, rows=2, auto_linebreaks=False)
