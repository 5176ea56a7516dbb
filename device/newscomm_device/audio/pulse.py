"""A stream to a PulseAudio server. Unlike PortAudio, this lets queued sound be overwritten."""

import ctypes
import sysconfig
from contextlib import ExitStack
from ctypes import POINTER, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

from newscomm_device.audio.track import Samples
from newscomm_shared.toc import AUDIO_RATE

# From pulse/def.h and pulse/sample.h.
NO_AUTOSPAWN, CONTEXT_READY, STREAM_READY, RUNNING = 1, 4, 2, 0
FLOAT32LE, ADJUST_LATENCY, SEEK_ABSOLUTE, DEFAULT = 5, 0x2000, 1, 2**32 - 1
FRAME_BYTES = 4
MS_BYTES = FRAME_BYTES * AUDIO_RATE // 1000
# These ask the server to read only 20 ms at a time. It still accepts any amount written ahead.
BUFFER = {"most": DEFAULT, "target": 60 * MS_BYTES, "to_start": 20 * MS_BYTES, "request": 10 * MS_BYTES}
MAKERS = ("mainloop_new", "mainloop_get_api", "context_new", "stream_new", "stream_update_timing_info")


class _Timing(ctypes.Structure):
    """The head of pa_timing_info. On a 32-bit Pi, the size of a time depends on the system's release."""

    _fields_ = (
        ("timestamp", (c_int64 if sysconfig.get_config_var("SIZEOF_TIME_T") == 8 else c_int32) * 2),
        ("synchronized_clocks", c_int),
        *((name, c_int64) for name in ("sink_usec", "source_usec", "transport_usec")),
        ("playing", c_int),
        ("write_index_corrupt", c_int),
        ("write_index", c_int64),
        ("read_index_corrupt", c_int),
        ("read_index", c_int64),
    )


class _Handle(c_void_p):
    """ctypes turns a plain c_void_p into an int, which the next call would cut to 32 bits."""


class Pulse:
    """Frames count from the start of the stream. Every fault, and having no server, is an OSError."""

    def __init__(self) -> None:
        self._pa = pa = ctypes.CDLL("libpulse.so.0")
        for name in MAKERS:
            getattr(pa, f"pa_{name}").restype = _Handle
        pa.pa_stream_get_timing_info.restype = POINTER(_Timing)
        pa.pa_strerror.restype = ctypes.c_char_p
        with ExitStack() as stack:
            self._loop = pa.pa_mainloop_new()
            stack.callback(pa.pa_mainloop_free, self._loop)
            self._context = pa.pa_context_new(pa.pa_mainloop_get_api(self._loop), b"NewsComm")
            stack.callback(pa.pa_context_unref, self._context)
            stack.callback(pa.pa_context_disconnect, self._context)
            self._check(pa.pa_context_connect(self._context, None, NO_AUTOSPAWN, None) == 0)
            self._await(pa.pa_context_get_state, self._context, CONTEXT_READY)
            shape = (c_uint32 * 3)(FLOAT32LE, AUDIO_RATE, 1)
            self._stream = pa.pa_stream_new(self._context, b"NewsComm", shape, None)
            self._check(self._stream)
            stack.callback(pa.pa_stream_unref, self._stream)
            buffer = (c_uint32 * 5)(*BUFFER.values(), DEFAULT)
            refused = pa.pa_stream_connect_playback(self._stream, None, buffer, ADJUST_LATENCY, None, None)
            self._check(not refused)
            self._await(pa.pa_stream_get_state, self._stream, STREAM_READY)
            self.close = stack.pop_all().close

    def progress(self) -> tuple[int, float]:
        """Return the first frame that can still be changed, and the seconds until it is heard."""
        self._check(asking := self._pa.pa_stream_update_timing_info(self._stream, None, None))
        try:
            self._await(self._pa.pa_operation_get_state, asking, RUNNING + 1)
        finally:
            self._pa.pa_operation_unref(asking)
        self._check(timing := self._pa.pa_stream_get_timing_info(self._stream))
        return timing.contents.read_index // FRAME_BYTES, timing.contents.sink_usec / 1e6

    def write(self, frame: int, samples: Samples) -> None:
        size, offset = c_size_t(samples.nbytes), c_int64(frame * FRAME_BYTES)
        refused = self._pa.pa_stream_write(self._stream, samples.tobytes(), size, None, offset, SEEK_ABSOLUTE)
        self._check(not refused)
        while self._pa.pa_mainloop_iterate(self._loop, False, None) > 0:
            pass

    def _await(self, state_of: Any, thing: _Handle, wanted: int) -> None:
        """States count up to the wanted one. Those past it are failures."""
        while (state := state_of(thing)) != wanted:
            self._check(state < wanted and self._pa.pa_mainloop_iterate(self._loop, True, None) >= 0)

    def _check(self, good: object) -> None:
        if not good:
            raise OSError(self._pa.pa_strerror(self._pa.pa_context_errno(self._context)).decode())
