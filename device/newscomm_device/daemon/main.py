"""Start a box with its sound first, then turn it until it is told to stop."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from newscomm_device.audio.speaker import Speaker
from newscomm_device.box import Box
from newscomm_device.home import Home
from newscomm_device.player.messages import Signal
from newscomm_device.settings import Settings
from newscomm_device.store import boot_time
from newscomm_device.voice.lazy_ear import LazyEar
from newscomm_shared.systemd import Watchdog

log = logging.getLogger(__name__)

TICK_S = 0.2
HEAD_START_S = 5.0  # A sound card that hangs must not keep the buttons and the display waiting.
STUCK_S = 10.0  # A speaker that is only waiting for a card stays well under this.


@contextmanager
def powered(home: Home) -> Iterator[Box]:
    """Start a box, and save its place however it ends. A signal sets its `stopping`."""
    with ExitStack() as stack:
        stack.enter_context(home.player_running())
        box = Box(home)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            usual = signal.signal(number, lambda *_: setattr(box, "stopping", True))
            stack.callback(signal.signal, number, usual)
        with closing(box):
            yield box


def run(home: Home, settings: Settings) -> None:
    # sounddevice mutes standard error while PortAudio starts, so the log needs its own way out.
    stderr = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    logging.basicConfig(format="%(message)s", stream=stderr, force=True)
    sounding = threading.Event()
    boot_time.record_when(sounding, home, "sound")
    # The hardware closes last, so that the power is held until the place is saved.
    with ExitStack() as last, powered(home) as box:
        speaker = Speaker(
            box.renderer,
            settings.audio,
            tap=lambda _: None if sounding.is_set() else sounding.set(),
            on_return=lambda: box.send(Signal.OUTPUT_BACK),
        )
        with closing(speaker), closing(LazyEar(home, box)) as ear:
            give_up_s = time.monotonic() + HEAD_START_S
            while not (
                sounding.wait(0.05) or speaker.missing or box.stopping or time.monotonic() > give_up_s
            ):
                pass
            from newscomm_device.daemon.hardware import Hardware  # Not before the first sound.

            hardware = last.enter_context(closing(Hardware(home, settings, box)))
            log.info("Playing from %s.", home.root)
            watchdog = Watchdog()
            while not box.stopping:
                box.turn(time.monotonic(), wait_s=TICK_S)
                ear.turn(settings.voice)
                hardware.turn(time.monotonic(), "No sound card" if speaker.missing else "")
                if speaker.stalled_s < STUCK_S:
                    watchdog.feed()
