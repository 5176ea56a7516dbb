"""Read the ignition's pin, and carry out each step of parking."""

import logging
import os
import signal
import subprocess
from contextlib import ExitStack

from newscomm_device.box import Box
from newscomm_device.gpio import input_pin, output_pin
from newscomm_device.home import Home
from newscomm_device.ignition.parking import Parking, advance
from newscomm_device.player.messages import Signal
from newscomm_device.settings import IgnitionSettings

log = logging.getLogger(__name__)


class Ignition:
    """Call `turn` from the box's loop. Raises PinError if its pins cannot be had."""

    def __init__(self, settings: IgnitionSettings, home: Home, box: Box, factory: object = None) -> None:
        self.parking = Parking()
        self._settings, self._home, self._box = settings, home, box
        self._sync: subprocess.Popen[bytes] | None = None
        self._shutdown: subprocess.Popen[bytes] | None = None
        self._interrupted = False
        with ExitStack() as pins:
            pull_up = settings.on_level == "low"
            self._sense = pins.enter_context(input_pin(settings.sense_pin, factory, pull_up=pull_up))
            self._hold = None
            if settings.hold_pin is not None:
                self._hold = pins.enter_context(output_pin(settings.hold_pin, factory, high=True))
            self._pins = pins.pop_all()

    @property
    def notice(self) -> str:
        if self.parking.phase in ("halting", "released"):
            return "Switching off"
        return "Ignition off" if self.parking.parked else ""

    def turn(self, now_s: float) -> None:
        before = self.parking
        syncing = self._sync is not None and self._sync.poll() is None
        self.parking = advance(before, self._settings, now_s, on=self._sense.is_active, syncing=syncing)
        if self.parking.phase != before.phase:
            self._enter_phase(syncing)
        # Asked at every turn, because a waiting box starts by itself when the sync brings something.
        if self.parking.parked and self._box.state.mode == "playing":
            self._box.send(Signal.PAUSE)
            self._interrupted = True
        if self._shutdown and (code := self._shutdown.poll()) is not None:
            self._shutdown = None
            if code:
                log.error("Cannot shut down: %s ended with code %d.", self._settings.shutdown[0], code)

    def close(self) -> None:
        self._stop_sync()
        self._pins.close()

    def _enter_phase(self, syncing: bool) -> None:
        if self._hold:
            self._hold.value = self.parking.phase != "released"
        match self.parking.phase:
            case "driving" if self._interrupted:
                self._box.send(Signal.RESUME)
                self._interrupted = False
            case "syncing" if not syncing:
                self._sync = _start(self._home.command("sync"))
            case "synced":
                self._stop_sync()
            case "halting":
                log.info("The ignition is off; shutting down.")
                self._shutdown = _start(list(self._settings.shutdown))

    def _stop_sync(self) -> None:
        if self._sync and self._sync.poll() is None:
            os.killpg(self._sync.pid, signal.SIGKILL)  # With its rsync. Each step is safe to cut off.
            self._sync.wait()


def _start(command: list[str]) -> subprocess.Popen[bytes] | None:
    try:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        log.error("Cannot run %s: %s.", command[0], error.strerror)
        return None
