"""Run `newscomm` with these arguments on mock pins, and tap each pin whose number comes on standard input."""

import os
import sys
import threading
import time

from newscomm_shared.cli import main


def tap_pins() -> None:
    while numbers := os.read(0, 4096):
        # The box loads its pins after its first sound. Until then a press goes nowhere.
        if factory := getattr(getattr(sys.modules.get("gpiozero"), "Device", None), "pin_factory", None):
            for pin in (factory.pin(int(number)) for number in numbers.split()):
                pin.drive_low()
                time.sleep(0.08)
                pin.drive_high()


if __name__ == "__main__":
    os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
    threading.Thread(target=tap_pins, daemon=True).start()
    sys.exit(main(sys.argv[1:]))
