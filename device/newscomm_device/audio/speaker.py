"""Feed the sound card from a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from newscomm_device.audio.renderer import BLOCK_FRAMES, BLOCK_S, Renderer
from newscomm_device.audio.track import Samples
from newscomm_device.audio.settings import AudioSettings
from newscomm_shared.toc import AUDIO_RATE

log = logging.getLogger(__name__)

RETRY_S = 3.0


class Speaker:
    """Without a card, a box holds its place and keeps trying, so that nothing passes unheard.

    With `mime`, it plays on in silence instead. `tap` is given every block.
    """

    def __init__(
        self,
        renderer: Renderer,
        settings: AudioSettings,
        *,
        mime: bool = False,
        tap: Callable[[Samples], object] = lambda block: None,
    ) -> None:
        self.missing = False
        self._renderer, self._settings, self._mime, self._tap = renderer, settings, mime, tap
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=2)  # A card that has hung must not hold up the exit.

    def _run(self) -> None:
        try:
            import sounddevice
        except (OSError, ImportError) as error:
            self._report(f"{error}; install libportaudio2 and sounddevice")
        else:
            while not self._closing.is_set():
                try:
                    self._play(sounddevice)
                except (sounddevice.PortAudioError, ValueError) as error:
                    self._report(error)
                    if self._mime or self._closing.wait(RETRY_S):
                        break
                    # PortAudio lists cards only as it starts, and sounddevice has no public way to ask again.
                    sounddevice._terminate()
                    sounddevice._initialize()
        due_s = time.monotonic()
        while self._mime and not self._closing.wait(due_s - time.monotonic()):
            self._tap(self._renderer.render())
            due_s += BLOCK_S

    def _play(self, sounddevice: Any) -> None:
        # Blocking writes, since a callback may not touch files.
        with sounddevice.OutputStream(
            device=self._settings.device,
            samplerate=AUDIO_RATE,
            blocksize=BLOCK_FRAMES,
            channels=1,
            dtype="float32",
            latency=self._settings.latency_s,
        ) as stream:
            if self.missing:
                log.info("The sound card is back.")
            self.missing, latency_s, last = False, stream.latency, False
            while not last:
                if last := self._closing.is_set():
                    self._renderer.wanted = None  # One more block, to fade out.
                block = self._renderer.render(latency_s=latency_s)
                stream.write(block)
                self._tap(block)

    def _report(self, cause: object) -> None:
        if not self.missing:
            then = "playing in silence" if self._mime else "holding the place until there is one"
            log.warning("No sound card (%s); %s.", cause, then)
        self.missing = True
