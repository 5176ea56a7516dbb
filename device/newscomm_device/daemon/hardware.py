"""All of a box's hardware but its sound. A missing part is named in one line, and the rest goes on."""

import logging
from contextlib import ExitStack, closing

from newscomm_device.box import Box
from newscomm_device.controls.buttons import Buttons
from newscomm_device.controls.media_keys import MediaKeys
from newscomm_device.display.lcd import Lcd
from newscomm_device.display.panel import Panel
from newscomm_device.gpio import PinError
from newscomm_device.home import Home
from newscomm_device.ignition.switch import Ignition
from newscomm_device.settings import Settings

log = logging.getLogger(__name__)


class Hardware:
    def __init__(self, home: Home, settings: Settings, box: Box) -> None:
        self._box, self._parts = box, ExitStack()
        self._ignition = self._panel = None
        add = self._parts.enter_context
        if settings.ignition:
            try:
                self._ignition = add(closing(Ignition(settings.ignition, home, box)))
            except PinError as error:
                log.warning("No ignition pins (%s); the box will not shut itself down.", error)
        if settings.display.wiring != "none":
            self._panel = add(closing(Panel(Lcd(settings.display), settings.display.backlight_s)))
        add(closing(MediaKeys(settings.media_keys, box.send)))
        if fault := add(closing(Buttons(settings.buttons, box.send, on_hold=box.send))).fault:
            log.warning("%s; going on without.", fault)

    def turn(self, now_s: float, fault: str) -> None:
        if self._ignition:
            self._ignition.turn(now_s)
            fault = self._ignition.notice or fault
        if self._panel:
            self._panel.update(self._box, now_s, fault)

    def close(self) -> None:
        self._parts.close()
