"""Feed the sound card from a thread of its own."""

import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from math import inf
from typing import Any

from newscomm_device.audio import portaudio
from newscomm_device.audio.card import Card
from newscomm_device.audio.feed import Feed
from newscomm_device.audio.priority import real_time
from newscomm_device.audio.renderer import Renderer
from newscomm_device.audio.track import Samples
from newscomm_device.settings import AudioSettings
from newscomm_shared.toc import AUDIO_RATE

log = logging.getLogger(__name__)

RETRY_S = 2.0
HANG_S = 2.0
PERIODS = 3  # In the card's buffer. Each costs a wake-up, and some cards take no fewer.
GAPS, GAPS_S, LONGEST_LATENCY_S = 3, 60.0, 0.3  # A card that runs dry this often gets a longer buffer.
RATES = (AUDIO_RATE, 48_000, 44_100, 16_000)  # PortAudio adapts channels and sample format, but not rate.
# Between two writes the card's thread needs the interpreter, and by default waits 5 ms to get it.
SWITCH_INTERVAL_S = 0.0005


class Speaker:
    """Without a card, a box holds its place and keeps trying, so that nothing passes unheard.

    With `mime`, it plays on in silence instead. On the speaker's thread, `tap` is given every block
    that was played, and `on_return` is called when a missing card accepts sound again.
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
        self._renderer, self._mime, self._on_return = renderer, mime, on_return
        self._device, self._latency_s = settings.device, settings.latency_s
        self._feed = Feed(renderer, tap)
        self._failed = self._opened = False
        self._progress_s = time.monotonic()
        self._closing = threading.Event()
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)
        self._thread.start()

    @property
    def stalled_s(self) -> float:
        """The time since the card accepted or refused sound. It grows if this thread is stuck or dead."""
        return time.monotonic() - self._progress_s

    @property
    def missing(self) -> bool:
        """Whether the card has failed or hung. A slow first start is neither."""
        return self._failed or (self._opened and self.stalled_s > HANG_S)

    def close(self) -> None:
        self._closing.set()
        self._renderer.changed.set()
        self._thread.join(timeout=2)  # A card that has hung must not hold up the exit.
        if self._thread.is_alive():
            portaudio.leave_running_at_exit()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._play_on_card()
            except OSError as error:
                if not self._failed:
                    then = "playing in silence" if self._mime else "holding the place until there is one"
                    log.warning("No sound card (%s); %s.", error, then)
                self._failed, self._progress_s = True, time.monotonic()
                if self._mime:
                    self._play(_Silence())
                self._closing.wait(RETRY_S)

    def _play_on_card(self) -> None:
        """Every fault of the card is an OSError."""
        try:
            import sounddevice
        except (OSError, ImportError) as error:
            raise OSError(f"{error}; install libportaudio2 and sounddevice") from error
        try:
            if self._failed:
                portaudio.list_cards_again(sounddevice)
            with real_time():  # An ALSA plugin may start a thread of its own.
                stream = self._open(sounddevice)
            with closing(stream):
                self._play(stream)
        except sounddevice.PortAudioError as error:
            raise OSError(error) from error

    def _open(self, sounddevice: Any) -> Any:
        period_s = self._latency_s / PERIODS
        for rate in RATES:
            try:
                return sounddevice.RawOutputStream(
                    device=self._device,
                    samplerate=rate,
                    blocksize=round(rate * period_s),
                    channels=1,
                    dtype="float32",
                    latency=self._latency_s - period_s,  # PortAudio adds a period.
                )
            except (sounddevice.PortAudioError, ValueError) as error:
                refusal = error
        raise OSError(refusal)

    def _play(self, stream: Any) -> None:
        """Play until closed, or until the stream should be opened again with a longer buffer."""
        renderer, feed = self._renderer, self._feed
        card = Card(stream, done := feed.first, renderer.changed.set)
        feed.attach(card)
        feed.turn()
        gaps, gaps_s = 0, deque([-inf] * GAPS, maxlen=GAPS)
        card.start()
        try:
            while not self._closing.is_set():
                renderer.changed.wait()
                feed.turn()
                if card.fault:
                    raise card.fault
                if done != (done := card.progress().done):
                    self._accepted(stream)
                if gaps != (gaps := card.gaps):
                    gaps_s.append(time.monotonic())
                    if gaps_s[-1] - gaps_s[0] < GAPS_S and self._lengthen_buffer():
                        return
            renderer.wanted = None
            feed.turn()
        finally:
            card.stop()
            feed.report()

    def _accepted(self, stream: Any) -> None:
        returned = self.missing
        self._progress_s = time.monotonic()
        if not isinstance(stream, _Silence):
            self._opened, self._failed = True, False
            if returned:
                log.info("The sound card is back.")
                self._on_return()

    def _lengthen_buffer(self) -> bool:
        if self._failed or self._latency_s >= LONGEST_LATENCY_S:
            return False
        self._latency_s = min(2 * self._latency_s, LONGEST_LATENCY_S)
        log.warning("The sound stutters; going on as if audio.latency_s were %g.", self._latency_s)
        return True


class _Silence:
    """A stream that only keeps time."""

    samplerate, latency, write_available = AUDIO_RATE, 0.0, 0

    def start(self) -> None:
        self._due_s = time.monotonic()

    def write(self, samples: memoryview) -> None:
        self._due_s += samples.nbytes / samples.itemsize / AUDIO_RATE
        time.sleep(max(self._due_s - time.monotonic(), 0))
