"""Know a jingle by its having been in a station's earlier captures."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from newscomm_server.audio.tape import Floats
from newscomm_server.repeats.fingerprint import FRAME_S, Levels, decibels
from newscomm_shared.files import write_safely
from newscomm_shared.structure import Span

REMEMBERED = 3
_PATCH = round(1.6 / FRAME_S)
_MOST_PATCHES = 8
_DEPTH_DB = 35  # What lies further under the loudest band is left to the encoder.
_LIVELY_DB = 2  # Silence and steady tones are alike everywhere.
_SAME = 0.85


def remember(folder: Path, due: float, levels: Levels) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.save(content := io.BytesIO(), levels)
    write_safely(folder / f"{due:.0f}.npy", content.getvalue())
    for old in sorted(folder.glob("*.npy"))[:-REMEMBERED]:
        old.unlink()


def recall(folder: Path, due: float) -> list[Levels]:
    """Leave out this capture's own, which a first try at preparing it may have left."""
    earlier = []
    for path in (path for path in folder.glob("*.npy") if path.stem != f"{due:.0f}"):
        with suppress(OSError, ValueError, EOFError):
            earlier.append(np.load(path))
    return earlier


def recurs(levels: Levels, earlier: Sequence[Levels], span: Span) -> bool:
    starts = range(round(span.start_s / FRAME_S), min(round(span.end_s / FRAME_S), len(levels)) - _PATCH + 1)
    patches = (levels[start : start + _PATCH] for start in starts[:: _PATCH // 2][:_MOST_PATCHES])
    return any(_is_in(patch, other) for patch in patches for other in earlier if len(other) > _PATCH)


def _is_in(patch: Levels, other: Levels) -> bool:
    floor_db = decibels(patch).max() - _DEPTH_DB
    ours, theirs = (decibels(one).clip(floor_db) - floor_db for one in (patch, other))
    ours -= ours.mean(axis=0)
    if ours.std() < _LIVELY_DB:
        return False
    spread = (_means(theirs**2) - _means(theirs) ** 2).sum(axis=1).clip(1) * _PATCH
    products = signal.fftconvolve(theirs, ours[::-1], "valid", axes=0).sum(axis=1)
    return bool((products / np.sqrt(spread * (ours**2).sum())).max() > _SAME)


def _means(rows: Floats) -> Floats:
    """Of every run of rows as long as a patch."""
    means = ndimage.uniform_filter1d(rows, _PATCH, axis=0)[_PATCH // 2 :]
    return np.asarray(means[: len(rows) - _PATCH + 1], np.float32)
