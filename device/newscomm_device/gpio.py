"""The way to the GPIO pins. A `factory`, if given, stands in for the board's."""

import os
import threading
from typing import Any

from newscomm_shared.errors import NewsCommError

_claiming = threading.Lock()  # gpiozero makes its factory on first use, and two threads would make two.


class PinError(NewsCommError):
    """A pin cannot be had."""


def input_pin(pin: int, factory: object = None, *, pull_up: bool = True) -> Any:
    """Its `is_active` is true while the pin is driven against its pull."""
    return _claim("InputDevice", pin, pull_up=pull_up, pin_factory=factory)


def output_pin(pin: int, factory: object = None, *, high: bool = False) -> Any:
    return _claim("OutputDevice", pin, initial_value=high, pin_factory=factory)


def _claim(kind: str, pin: int, **options: object) -> Any:
    # Left to choose, gpiozero falls back to libraries that miss edges on current kernels.
    os.environ.setdefault("GPIOZERO_PIN_FACTORY", "lgpio")
    with _claiming:
        try:
            import gpiozero

            return getattr(gpiozero, kind)(pin, **options)
        except ModuleNotFoundError as error:
            raise PinError(f"{error.name} is not installed") from None
        except Exception as error:  # Each pin library has errors of its own, with no common base.
            raise PinError(f"GPIO {pin}: {error}") from None
