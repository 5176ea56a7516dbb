"""PortAudio is one for the whole process, and ending it frees every stream, even one that is in use."""

import atexit
import ctypes
import sys
import threading
from contextlib import suppress
from typing import Any

in_use = threading.Lock()  # Hold it while any stream but the speaker's is open.


def list_cards_again(sounddevice: Any) -> None:
    """PortAudio lists cards only as it starts, and sounddevice has no public way to ask again."""
    if in_use.acquire(blocking=False):
        try:
            with suppress(sounddevice.PortAudioError):
                sounddevice._terminate()
            sounddevice._initialize()
        finally:
            in_use.release()


def leave_running_at_exit() -> None:
    """To close a stream whose write has hung would hang the exit too."""
    sounddevice: Any = sys.modules.get("sounddevice")
    with suppress(AttributeError):
        atexit.unregister(sounddevice._exit_handler)
        ctypes.CDLL(sounddevice._libname)  # Or cffi would unload the code that the write is in.
