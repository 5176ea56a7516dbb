"""A box wired to pretend hardware."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import soundfile
from gpiozero.pins.mock import MockFactory

from newscomm_device.audio.track import Samples
from newscomm_device.box import Box
from newscomm_device.controls.buttons import Buttons
from newscomm_device.daemon.main import powered
from newscomm_device.display.lcd import Lcd
from newscomm_device.display.panel import Panel
from newscomm_device.home import Home
from newscomm_device.player.messages import Key
from newscomm_device.settings import DisplaySettings
from newscomm_device.simulator.hd44780 import EmulatedDisplay
from newscomm_device.voice.lazy_ear import LazyEar
from newscomm_shared.toc import AUDIO_RATE

PINS: dict[str, int] = {key: pin for pin, key in enumerate(Key, 4)}


@dataclass(frozen=True)
class Bench:
    box: Box
    ear: LazyEar
    panel: Panel
    display: EmulatedDisplay
    pins: MockFactory
    record: Callable[[Samples], object]

    def press(self, key: Key) -> None:
        pin = self.pins.pin(PINS[key])
        pin.drive_low()
        pin.drive_high()

    def turn(self, now_s: float) -> None:
        self.box.turn(now_s)
        self.panel.update(self.box, now_s)


@contextmanager
def on_the_bench(home: Home, recording: Path | None = None, backlight_s: float = 0.0) -> Iterator[Bench]:
    """Every key is wired here, whatever the box's settings leave out."""
    with ExitStack() as stack:
        display, pins = EmulatedDisplay(), MockFactory()
        box = stack.enter_context(powered(home))
        stack.callback(box.renderer.close)
        ear = stack.enter_context(closing(LazyEar(home, box)))
        panel = stack.enter_context(closing(Panel(Lcd(DisplaySettings(), display), backlight_s)))
        # A script's presses are instant, and must not pass for bounces.
        stack.enter_context(closing(Buttons(PINS, box.send, pins, settle_s=0)))
        wav = None
        if recording:
            recording.write_bytes(b"")  # Python names the cause of a failure; libsndfile does not.
            wav = stack.enter_context(soundfile.SoundFile(recording, "w", AUDIO_RATE, 1, format="WAV"))
        yield Bench(box, ear, panel, display, pins, wav.write if wav is not None else lambda block: None)
