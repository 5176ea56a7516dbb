"""RPLCD on an I2C backpack."""

from typing import Any

from RPLCD.i2c import CharLCD

from newscomm_device.display.unhurried import Unhurried


class Backpack(Unhurried, CharLCD):  # type: ignore[misc]
    """It is lent its bus. RPLCD would open one at every start and never close it."""

    def __init__(self, bus: Any, address: int, **options: object) -> None:
        self.bus = bus
        super().__init__("PCF8574", address, **options)

    def _init_connection(self) -> None:
        pass
