"""Make one sound of a capture's pieces, and say how much of the bulletin it holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from newscomm_server.audio.decode import AudioError, decode
from newscomm_server.audio.tape import Floats, Tape, blank_tape
from newscomm_server.stations.schedule import Window

SILENT_DB, PAUSE_S = -50, 4  # Dead air is quieter than this, for longer than this.
BURST_S = 60  # The most that a server is taken to send from before it was asked.
# Together they fit in a repeat of one short segment. The very end of a piece may be half a frame.
_PROBE_S, _RAGGED_S = 0.5, 0.25
_DOUBT_S = 20  # How far the clock may misplace a piece, since HLS comes a segment at a time.
_SAME = 0.97


class Joined(NamedTuple):
    due_s: float  # The place in the sound that came at the bulletin's time.
    missing_s: float  # Of the bulletin's time, how long nothing came,
    silent_s: float  # and how long only dead air.
    sound_s: float  # With the margins.


class _Enough(Exception):
    pass


def join(pieces: Sequence[Path], window: Window, tape: Tape, alive: Callable[[], object]) -> Joined:
    """Append the pieces to `tape`, without what a server repeats to a new connection."""
    times, sounding, ended = [np.zeros(0)], [np.zeros(0, bool)], 0.0
    for path in pieces:
        with blank_tape(tape.rate) as piece:
            _decode(path, piece, window.ends - window.begins + 2 * BURST_S - tape.duration_s, alive)
            if not piece.length:
                continue
            began = max(path.stat().st_mtime - piece.duration_s, window.begins - BURST_S)
            first, loud = _repeated(tape, piece, ended - began), []
            for start in range(first, piece.length, tape.rate):
                tape.append(second := piece.read(start, min(start + tape.rate, piece.length)))
                loud.append(second.var() > 10 ** (SILENT_DB / 10))
            times.append(began + first / tape.rate + np.arange(len(loud)) + 0.5)
            sounding.append(np.array(loud, bool))
            ended = began + piece.duration_s
    when = np.concatenate(times) - window.due
    is_dead = ndimage.binary_opening(~np.concatenate(sounding), np.ones(PAUSE_S)) if len(when) else when > 0
    inside = (when >= 0) & (when < window.length_s)
    return Joined(
        due_s=float((when < 0).sum()),
        missing_s=max(window.length_s - inside.sum(), 0),
        silent_s=float((inside & is_dead).sum()),
        sound_s=float((~is_dead).sum()),
    )


def _decode(path: Path, piece: Tape, most_s: float, alive: Callable[[], object]) -> None:
    def check(_: float) -> None:
        alive()
        if piece.duration_s >= most_s:  # No live stream holds so much.
            raise _Enough

    with suppress(AudioError, _Enough):  # What was decoded before stays.
        decode(path, piece, check)


def _repeated(tape: Tape, piece: Tape, expected_s: float) -> int:
    """Return how many of a piece's first samples the tape ends with. The clock says `expected_s`."""
    size, ragged = round(_PROBE_S * tape.rate), round(_RAGGED_S * tape.rate)
    probe = tape.read(tape.length - ragged - size, tape.length - ragged) if tape.length > size else None
    first = max(round((expected_s - _DOUBT_S) * tape.rate), 0)
    stop = min(round((expected_s + _DOUBT_S) * tape.rate), piece.length)
    if probe is None or stop - first < size or not probe.any():
        return 0
    likeness = _likeness(piece.read(first, stop), probe)
    ends = first + np.flatnonzero(likeness > max(_SAME, float(likeness.max()) - 1e-4)) + size + ragged
    # A steady tone is the same in many places.
    return int(ends[np.abs(ends - expected_s * tape.rate).argmin()]) if len(ends) else 0


def _likeness(samples: Floats, probe: Floats) -> Floats:
    energy = np.cumsum(np.append(0, samples) ** 2, dtype=np.float64)
    scale = np.sqrt((energy[len(probe) :] - energy[: -len(probe)]).clip(1e-6) * (probe**2).sum())
    return np.asarray(signal.correlate(samples, probe, "valid", "fft") / scale, np.float32)
