import sys
import threading
from types import SimpleNamespace

import pytest

from newscomm_device.checks.selftest import _Checks
from newscomm_device.settings import Settings, SyncSettings
from newscomm_shared.errors import NewsCommError


def test_a_card_that_fills_its_buffer_and_hangs_fails(tmp_path, monkeypatch):
    room, unplugged = threading.Semaphore(1), threading.Event()

    def write(samples):
        if not room.acquire(blocking=False):
            unplugged.wait()
            raise OSError("unplugged")

    def stream(samplerate, **_):
        calls = dict.fromkeys(("start", "close"), lambda: None)
        return SimpleNamespace(samplerate=samplerate, latency=0.1, write_available=2400, write=write, **calls)

    sounddevice = SimpleNamespace(RawOutputStream=stream, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", sounddevice)
    with pytest.raises(NewsCommError, match="no sound card took the tone"):
        _Checks(Settings(sync=SyncSettings(server="none")), tmp_path, attended=False).sound()
    unplugged.set()
