"""Run `newscomm` with these arguments on mock pins, and tap each pin whose number comes on standard input."""

import os
import sys
import threading
import time

from newscomm_shared.cli import main


def tap_pins() -> None:
    while number := os.read(0, 16):
        pin = sys.modules["gpiozero"].Device.pin_factory.pin(int(number))
        pin.drive_low()
        time.sleep(0.08)
        pin.drive_high()


if __name__ == "__main__":
    os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
    threading.Thread(target=tap_pins, daemon=True).start()
    sys.exit(main(sys.argv[1:]))
