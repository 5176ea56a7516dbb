"""Loaded into the player as sitecustomize: the mock ignition pin is on until /srv/pins/off exists."""

import sys
import threading
import time
from pathlib import Path


def follow_the_key():
    while True:
        time.sleep(0.1)
        if factory := getattr(getattr(sys.modules.get("gpiozero"), "Device", None), "pin_factory", None):
            pin = factory.pin(16)
            pin.drive_high() if Path("/srv/pins/off").exists() else pin.drive_low()


threading.Thread(target=follow_the_key, daemon=True).start()
