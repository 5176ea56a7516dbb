"""A box wired to pretend hardware."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import soundfile
from gpiozero.pins.mock import MockFactory

from newscomm_device.audio.track import Samples
from newscomm_device.buttons import buttons
from newscomm_device.daemon import Box, powered
from newscomm_device.display.lcd import Lcd
from newscomm_device.home import Home
from newscomm_device.player.messages import Key
from newscomm_device.settings import DEFAULT_PINS, DisplaySettings
from newscomm_device.simulator.hd44780 import EmulatedDisplay
from newscomm_shared.toc import AUDIO_RATE


@dataclass(frozen=True)
class Bench:
    box: Box
    display: EmulatedDisplay
    pins: MockFactory
    record: Callable[[Samples], object]

    def press(self, key: Key) -> None:
        pin = self.pins.pin(DEFAULT_PINS[key])
        pin.drive_low()
        pin.drive_high()


@contextmanager
def on_the_bench(home: Home, recording: Path | None = None) -> Iterator[Bench]:
    """Every key is wired here, whatever the box's settings leave out."""
    with ExitStack() as stack:
        display, pins = EmulatedDisplay(), MockFactory()
        box = stack.enter_context(powered(home, Lcd(DisplaySettings(), display)))
        stack.callback(box.renderer.close)
        stack.enter_context(buttons(DEFAULT_PINS, box.press, pins))
        wav = None
        if recording:
            recording.write_bytes(b"")  # Python names the cause of a failure; libsndfile does not.
            wav = stack.enter_context(soundfile.SoundFile(recording, "w", AUDIO_RATE, 1, format="WAV"))
        yield Bench(box, display, pins, wav.write if wav is not None else lambda block: None)
