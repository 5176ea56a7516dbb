"""RPLCD on six GPIO pins. RW is grounded, so nothing comes back and a missing display goes unnoticed."""

from typing import Any

from newscomm_device.display.unhurried import Unhurried
from newscomm_device.gpio import PinError


def on_pins(pins: dict[str, int], **options: object) -> Any:
    try:
        from RPi import GPIO
        from RPLCD.gpio import CharLCD

        class Parallel(Unhurried, CharLCD):  # type: ignore[misc]
            pass

        GPIO.setmode(GPIO.BCM)
        GPIO.setup(list(pins.values()), GPIO.OUT, initial=GPIO.LOW)  # RPLCD would pass over GPIO 0.
        return Parallel(
            numbering_mode=GPIO.BCM,
            pin_rs=pins["rs"],
            pin_e=pins["e"],
            pins_data=[pins[name] for name in ("d4", "d5", "d6", "d7")],
            pin_backlight=pins.get("backlight"),
            backlight_mode="active_high",
            **options,
        )
    except ImportError as error:
        raise PinError(f"{error}; install python3-rpi-lgpio") from None
    except Exception as error:  # Each pin library has errors of its own, with no common base.
        raise PinError(str(error)) from None
