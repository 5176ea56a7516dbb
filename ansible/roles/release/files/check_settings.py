"""Check settings with the checkout's own rules, before any machine is touched. It needs only Python.

Usage: check_settings.py box|server [PIN_OF_THE_SOUND_CARD...] < settings.toml
"""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[4] / part) for part in ("device", "server", "shared")]


def check(side, *sound_pins):
    from newscomm_shared.errors import NewsCommError
    from newscomm_shared.settings import load_settings

    if side == "box":
        from newscomm_device.settings import Settings
    else:
        from newscomm_server.settings import Settings
    try:
        settings = load_settings(Path("/dev/stdin"), Settings)
    except NewsCommError as error:
        sys.exit(str(error).replace("/dev/stdin", f"{side}_settings"))
    for name, pin in settings._pins() if sound_pins else ():
        if str(pin) in sound_pins:
            sys.exit(f"box_settings: {name} is {pin}, a pin of the I2S sound card; use a free pin")


check(*sys.argv[1:])
