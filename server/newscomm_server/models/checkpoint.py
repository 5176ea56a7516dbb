"""Reads a PyTorch checkpoint of the format before 1.6 into numpy arrays, running none of its code."""

import io
import pickle
from collections import OrderedDict
from typing import Any

import numpy as np


def read_checkpoint(content: bytes) -> Any:
    """The file is three pickles of facts, the object, a list of its storages, and then each one's numbers."""
    file, storages = io.BytesIO(content), dict[str, np.ndarray]()

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return {"OrderedDict": OrderedDict, "FloatStorage": np.float32, "_rebuild_tensor_v2": _view}[name]

        def persistent_load(self, storage: Any) -> np.ndarray:
            _, kind, key, _, size, _ = storage
            return storages.setdefault(key, np.empty(size, kind))

    *_, checkpoint, keys = (Unpickler(file).load() for _ in range(5))
    for key in keys:
        file.seek(8, io.SEEK_CUR)  # Its length.
        file.readinto(storages[key])
    return checkpoint


def _view(
    storage: np.ndarray, offset: int, shape: tuple[int, ...], steps: tuple[int, ...], *_: object
) -> np.ndarray:
    return np.lib.stride_tricks.as_strided(storage[offset:], shape, [n * storage.itemsize for n in steps])
