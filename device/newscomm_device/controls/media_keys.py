"""Steering-wheel, headset and USB media keys, read from the kernel's evdev files.

python-evdev would need a compiler or a system package, for the sake of one record layout.
"""

import logging
import os
import select
import struct
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from newscomm_device.player.messages import HOLD_S, HOLDS, Hold, Key, Signal
from newscomm_device.settings import MediaKeySettings

log = logging.getLogger(__name__)

INPUT_EVENT = struct.Struct("llHHi")  # Seconds, microseconds, type, code, value; sized for this machine.
EV_KEY = 1
PRESSED, REPEATED = 1, 2
RESCAN_S = 1.0


def meanings(jump: str) -> dict[int, Key | Signal]:
    """By the codes of linux/input-event-codes.h."""
    back, forward = Key(f"{jump}-back"), Key(f"{jump}-forward")
    return {
        114: Key.VOLUME_DOWN,
        115: Key.VOLUME_UP,
        163: forward,  # KEY_NEXTSONG
        164: Key.PLAY,  # KEY_PLAYPAUSE
        165: back,  # KEY_PREVIOUSSONG
        166: Signal.PAUSE,  # KEY_STOPCD
        168: Key.FINE_BACK,  # KEY_REWIND
        200: Signal.RESUME,  # KEY_PLAYCD
        201: Signal.PAUSE,  # KEY_PAUSECD
        207: Signal.RESUME,  # KEY_PLAY
        208: Key.FINE_FORWARD,  # KEY_FASTFORWARD
        226: Key.PLAY,  # KEY_MEDIA, the one button of a wired headset
        407: forward,  # KEY_NEXT
        412: back,  # KEY_PREVIOUS
    }


class MediaKeys:
    """Calls `send` from a thread of its own. Devices may come and go at any time."""

    def __init__(self, settings: MediaKeySettings, send: Callable[[Key | Hold | Signal], object]) -> None:
        self._folder, self._meanings, self._send = Path(settings.folder), meanings(settings.jump), send
        self._open: dict[int, Path] = {}
        self._down: tuple[Key, float] | None = None  # A key that may yet be held, and since when.
        self._refusals: Counter[Path] = Counter()
        self._closed, self._closer = os.pipe()
        self._thread = threading.Thread(target=self._run, name="media keys", daemon=True)
        self._thread.start()

    def close(self) -> None:
        os.close(self._closer)
        self._thread.join()
        for descriptor in (self._closed, *self._open):
            os.close(descriptor)

    def _run(self) -> None:
        ready: list[int] = []
        rescan_s = 0.0
        while self._closed not in ready:
            for descriptor in ready:
                self._read(descriptor)
            if time.monotonic() >= rescan_s:
                self._open_new_devices()
                rescan_s = time.monotonic() + RESCAN_S
            ready, _, _ = select.select([self._closed, *self._open], [], [], RESCAN_S)

    def _open_new_devices(self) -> None:
        for path in set(self._folder.glob("event*")) - set(self._open.values()):
            try:
                self._open[os.open(path, os.O_RDONLY | os.O_NONBLOCK)] = path
                del self._refusals[path]
            except OSError as error:
                self._refusals[path] += 1
                if self._refusals[path] == 2:  # udev grants access a moment after a device appears.
                    log.warning(
                        "No media keys from %s (%s); is this user in group input?", path, error.strerror
                    )

    def _read(self, descriptor: int) -> None:
        try:
            events = os.read(descriptor, 64 * INPUT_EVENT.size)
        except BlockingIOError:
            return
        except OSError:
            events = b""
        if not events or len(events) % INPUT_EVENT.size:  # Unplugged, or not an input device.
            del self._open[descriptor]
            os.close(descriptor)
            return
        for seconds, micros, kind, code, value in INPUT_EVENT.iter_unpack(events):
            if kind == EV_KEY and code in self._meanings:
                self._handle(self._meanings[code], value, seconds + micros / 1e6)

    def _handle(self, meaning: Key | Signal, value: int, time_s: float) -> None:
        """Only a key that repeats is held, since some cars never say that one was let go."""
        if value == PRESSED:
            self._down = (meaning, time_s) if isinstance(meaning, Key) and meaning in HOLDS else None
            self._send(meaning)
        elif (
            value == REPEATED and self._down and self._down[0] is meaning and time_s - self._down[1] >= HOLD_S
        ):
            self._send(Hold(self._down[0]))
            self._down = None
