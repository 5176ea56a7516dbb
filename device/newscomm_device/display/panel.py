"""Keep the display in step with a box."""

import logging

from newscomm_device.background import Latest
from newscomm_device.box import Box
from newscomm_device.display.lcd import BLANK, Frame, Lcd
from newscomm_device.display.screen import compose, compose_headline

log = logging.getLogger(__name__)

RETRY_S = 2.0


class Panel:
    """Call `update` after each of the box's turns. The display is written from a thread of its own."""

    def __init__(self, lcd: Lcd, backlight_s: float = 0.0) -> None:
        self._lcd, self._backlight_s = lcd, backlight_s
        self._writer = Latest(self._show, "display")
        self._frame: Frame | None = None
        self._showing: object = None
        self._take = 0
        self._woken_s = self._still_s = self._landed_s = self._offered_s = 0.0

    def update(self, box: Box, now_s: float, fault: str = "") -> None:
        state, notice = box.state, box.notice or fault
        recording = state.current.id if state.current else None
        if (showing := (box.presses, recording, notice)) != self._showing:
            self._showing, self._woken_s, self._still_s = showing, now_s, now_s
        if state.take != self._take:
            self._take, self._landed_s = state.take, now_s
        headline = None if notice else compose_headline(state.headline, now_s - self._landed_s)
        if headline or state.mode != "paused":
            self._still_s = now_s
        screen = headline or compose(state, notice, box.sync_state, now_s - self._still_s)
        lit = not self._backlight_s or now_s - self._woken_s < self._backlight_s
        frame = Frame(screen, lit, recording)
        if frame != self._frame or (self._lcd.fault and now_s - self._offered_s >= RETRY_S):
            self._frame, self._offered_s = frame, now_s
            self._writer.offer(frame)

    def settle(self) -> None:
        """Wait until the display shows the last update."""
        self._writer.settle()

    def close(self) -> None:
        """A halted Pi still powers its display, which must not seem to play on."""
        self._writer.offer(Frame(BLANK, lit=False))
        self._writer.close()
        self._lcd.close()

    def _show(self, frame: Frame) -> None:
        before = self._lcd.fault
        self._lcd.show(frame)
        if self._lcd.fault and not before:
            log.warning("%s; going on without it.", self._lcd.fault)
        elif before and not self._lcd.fault:
            log.info("The display is back.")
