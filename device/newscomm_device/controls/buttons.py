"""Push buttons, each between a GPIO pin and ground."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from math import inf

from newscomm_device.gpio import PinError, input_pin
from newscomm_device.player.messages import HOLD_S, HOLDS, Hold, Key

SETTLE_S = 0.03  # Longer than a contact bounces, shorter than a thumb lifts between two presses.


class Debouncer:
    """A press is the first fall after the contact has been open for `settle_s`.

    lgpio's own debounce waits for the pin to hold still, which delays every press and loses short taps.
    """

    def __init__(self, on_press: Callable[[], object], settle_s: float = SETTLE_S) -> None:
        self._on_press, self._settle_s = on_press, settle_s
        self._open_since_s: float | None = -inf

    def edge(self, time_s: float, high: bool) -> None:
        """The kernel reads the level a moment after the edge, so a bounce can report one level twice."""
        since_s = self._open_since_s
        if high and since_s is None:
            self._open_since_s = time_s
        elif not high and since_s is not None:
            self._open_since_s = None
            if time_s - since_s >= self._settle_s:
                self._on_press()


class Buttons:
    """Calls `on_press` from a GPIO thread. Buttons that cannot be had are left out, and named in `fault`."""

    def __init__(
        self,
        pins: Mapping[str, int],
        on_press: Callable[[Key], object],
        factory: object = None,
        *,
        on_hold: Callable[[Hold], object] | None = None,
        settle_s: float = SETTLE_S,
    ) -> None:
        self._on_press, self._on_hold = on_press, on_hold
        self._wired, faults = {}, {}
        self._timer: threading.Timer | None = None
        for key in map(Key, pins):
            try:
                button = input_pin(pins[key], factory)
            except PinError as error:
                faults[key] = error
                continue
            debouncer = Debouncer(partial(self._pressed, key), settle_s)
            button.pin.when_changed = debouncer.edge
            self._wired[key] = button, debouncer  # gpiozero holds its callback only weakly.
        which = f"button for {', '.join(faults)}" if self._wired else "buttons"
        self.fault = f"No {which} ({next(iter(faults.values()))})" if faults else ""

    def held(self) -> list[Key]:
        return [key for key, (button, _) in self._wired.items() if button.is_active]

    def close(self) -> None:
        self._stop_timer()
        for button, _ in self._wired.values():
            button.close()

    def _pressed(self, key: Key) -> None:
        """A timer of its own, since the loop may be busy with what the press began."""
        self._stop_timer()
        self._on_press(key)
        if self._on_hold and key in HOLDS:
            self._timer = threading.Timer(HOLD_S, self._check_hold, [key])
            self._timer.start()

    def _check_hold(self, key: Key) -> None:
        if self._on_hold and key in self.held():
            self._on_hold(Hold(key))

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
