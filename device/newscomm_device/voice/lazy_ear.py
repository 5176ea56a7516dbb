"""Start the ear when the box wants to listen. Until then, nothing of the recogniser is loaded."""

import threading
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from newscomm_device.box import Box
from newscomm_device.home import Home
from newscomm_device.player.messages import Listen
from newscomm_device.settings import VoiceSettings
from newscomm_shared.errors import NewsCommError

if TYPE_CHECKING:
    from newscomm_device.voice.ear import Blocks, Ear, Microphone


class LazyEar:
    def __init__(self, home: Home, box: Box) -> None:
        self._home, self._box = home, box
        self._ear: Ear | None = None
        self._request: Listen | None = None
        self._thread: threading.Thread | None = None

    def turn(self, settings: VoiceSettings) -> None:
        """Listen through the real microphone."""

        def open_microphone() -> "AbstractContextManager[Blocks]":
            if not settings.enabled:
                raise NewsCommError("voice.enabled is not set in device.toml")
            from newscomm_device.voice.microphone import microphone

            return microphone(settings.device)

        self.hear(open_microphone)

    def hear(self, microphone: "Microphone") -> None:
        if (request := self._box.listening) and request != self._request:
            from newscomm_device.voice.ear import Ear

            self._ear, self._request = self._ear or Ear(self._home, self._box.send), request
            self._thread = self._ear.start(request, microphone, lambda: self._box.listening == request)

    def wait(self) -> None:
        if self._thread:
            self._thread.join(timeout=60)

    def close(self) -> None:
        """Let a note in progress reach the card."""
        self._box.listening = None
        self.wait()
