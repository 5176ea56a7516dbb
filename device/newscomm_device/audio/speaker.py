"""Feed the sound card from a thread of its own."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from newscomm_device.audio.pulse import Pulse
from newscomm_device.audio.renderer import BLOCK_S, Renderer
from newscomm_device.audio.resample import Resampler
from newscomm_device.audio.track import Samples
from newscomm_device.audio.write_ahead import WriteAhead
from newscomm_device.settings import AudioSettings
from newscomm_shared.toc import AUDIO_RATE

log = logging.getLogger(__name__)

RETRY_S = 2.0
HANG_S = 2.0
FADE_OUT_S = 0.15  # For the last fade to pass through a sound server.
RATES = (AUDIO_RATE, 48_000, 44_100, 16_000)  # PortAudio adapts channels and sample format, but not rate.
# This thread gives up the interpreter several times a block, and by default waits 5 ms to get it back.
SWITCH_INTERVAL_S = 0.0005


class Speaker:
    """Without a card, a box holds its place and keeps trying, so that nothing passes unheard.

    With `mime`, it plays on in silence instead. On the speaker's thread, `tap` is given every block,
    and `on_return` is called when a missing card accepts sound again.
    """

    def __init__(
        self,
        renderer: Renderer,
        settings: AudioSettings,
        *,
        mime: bool = False,
        tap: Callable[[Samples], object] = lambda block: None,
        on_return: Callable[[], object] = lambda: None,
    ) -> None:
        self._renderer, self._settings, self._mime = renderer, settings, mime
        self._tap, self._on_return = tap, on_return
        self._failed = self._opened = False
        self._progress_s = time.monotonic()
        self._closing = threading.Event()
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)
        self._thread.start()

    @property
    def stalled_s(self) -> float:
        """The time since the card accepted or refused a block. It grows if this thread is stuck or dead."""
        return time.monotonic() - self._progress_s

    @property
    def missing(self) -> bool:
        """Whether the card has failed or hung. A slow first start is neither."""
        return self._failed or (self._opened and self.stalled_s > HANG_S)

    def close(self) -> None:
        self._closing.set()
        self._renderer.changed.set()
        self._thread.join(timeout=2)  # A card that has hung must not hold up the exit.

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._play()
            except OSError as error:
                if not self._failed:
                    then = "playing in silence" if self._mime else "holding the place until there is one"
                    log.warning("No sound card (%s); %s.", error, then)
                self._failed, self._progress_s = True, time.monotonic()
                if self._mime:
                    self._play_in_silence()
                self._closing.wait(RETRY_S)

    def _play(self) -> None:
        """Play until closed. Every fault of the card is an OSError."""
        server = None
        if not self._settings.device:
            with suppress(OSError):
                server = Pulse()
        if server:
            with closing(server):
                self._feed_server(server)
        else:
            self._play_on_card()

    def _feed_server(self, server: Pulse) -> None:
        self._progress_s, self._opened = time.monotonic(), True
        ahead = WriteAhead(self._renderer, server, self._accepted)
        wait_s = min(ahead.turn(), 2 * BLOCK_S)  # Look again soon, to tell of the first sound.
        while not self._closing.is_set():
            self._renderer.changed.wait(wait_s)
            wait_s = ahead.turn()
        self._renderer.wanted = None
        ahead.turn()
        time.sleep(FADE_OUT_S)

    def _play_on_card(self) -> None:
        try:
            import sounddevice
        except (OSError, ImportError) as error:
            raise OSError(f"{error}; install libportaudio2 and sounddevice") from error
        try:
            if self._failed:
                # PortAudio lists cards only as it starts, and sounddevice has no public way to ask again.
                with suppress(sounddevice.PortAudioError):
                    sounddevice._terminate()
                sounddevice._initialize()
            with closing(self._open(sounddevice)) as stream:
                self._feed(stream)
        except sounddevice.PortAudioError as error:
            raise OSError(error) from error

    def _open(self, sounddevice: Any) -> Any:
        for rate in RATES:
            try:
                return sounddevice.RawOutputStream(
                    device=self._settings.device,
                    samplerate=rate,
                    blocksize=round(rate * BLOCK_S),
                    channels=1,
                    dtype="float32",
                    latency=self._settings.latency_s,
                )
            except (sounddevice.PortAudioError, ValueError) as error:
                refusal = error
        raise OSError(refusal)

    def _feed(self, stream: Any) -> None:
        # Blocking writes, since a callback may not touch files.
        rate, latency_s, last = round(stream.samplerate), stream.latency, False
        resample = Resampler(rate) if rate != AUDIO_RATE else None
        stream.start()
        while not last:
            if last := self._closing.is_set():
                self._renderer.wanted = None  # One more block, to fade out.
            block = self._renderer.render(latency_s=latency_s)
            stream.write((resample(block) if resample else block).data)
            self._accepted(block)
        stream.stop()

    def _accepted(self, block: Samples) -> None:
        returned = self.missing
        self._progress_s, self._opened, self._failed = time.monotonic(), True, False
        self._tap(block)
        if returned:
            log.info("The sound card is back.")
            self._on_return()

    def _play_in_silence(self) -> None:
        due_s = time.monotonic()
        while not self._closing.wait(due_s - time.monotonic()):
            self._tap(self._renderer.render())
            self._progress_s = time.monotonic()
            due_s += BLOCK_S
