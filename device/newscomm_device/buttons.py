"""Push buttons, each between a GPIO pin and ground."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from newscomm_device.player.messages import Key

log = logging.getLogger(__name__)

BOUNCE_S = 0.01  # lgpio reports an edge only once it has held this long, so more would delay every press.


@contextmanager
def buttons(
    pins: Mapping[str, int], on_press: Callable[[Key], None], factory: object = None
) -> Iterator[None]:
    """Call `on_press` from a GPIO thread. Buttons that cannot be had are named and left out."""
    # Left to choose, gpiozero falls back to libraries that miss edges on current kernels.
    os.environ.setdefault("GPIOZERO_PIN_FACTORY", "lgpio")
    from gpiozero import DigitalInputDevice

    def connect(key: Key, pin: int) -> None:
        button = DigitalInputDevice(pin, pull_up=True, bounce_time=BOUNCE_S, pin_factory=factory)
        wired.enter_context(button).when_activated = lambda: on_press(key)

    with ExitStack() as wired:
        faults = {}
        for name, pin in pins.items():
            try:
                connect(Key(name), pin)
            except Exception as error:  # Each pin library has errors of its own, with no common base.
                faults[f"{name} (GPIO {pin})"] = error
        if faults:
            which = "buttons" if len(faults) == len(pins) else f"button for {', '.join(faults)}"
            log.warning("No %s: %s.", which, next(iter(faults.values())))
        yield
