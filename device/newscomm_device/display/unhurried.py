"""A pause that RPLCD leaves out."""

import time

HOMES, HOME_S = (0x02, 0x03), 0.003  # The data sheet gives 1.52 ms, at the chip's usual clock.


class Unhurried:
    """To a display that is already running, RPLCD's opening commands mean "return home", which is slow.

    Whatever comes too soon after is lost, and half a byte lost garbles all the rest.
    """

    def command(self, value: int) -> None:
        super().command(value)  # type: ignore[misc]
        if value in HOMES:
            time.sleep(HOME_S)
