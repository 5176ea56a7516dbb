"""Tell a whole model from a damaged one."""

import hashlib
import os
import re
from pathlib import Path
from zipfile import ZipFile

from newscomm_shared.files import sha256_of

_SILERO_WEIGHTS = "7f3164d3592e0fb4e94ef4a7dfbfc46d8a5d9717b9e35b46336aab4ea696d19d"
_VOICE_SUMS = (7.32, 6.53, 8.7, 6.73)  # Of each quarter of the voice encoder's answer to the noise below.


def checksum(model: Path) -> bytes:
    """Return the hash of a file, or those of a folder's files, as `sha256sum` lists them."""
    files = sorted(model.iterdir()) if model.is_dir() else [model]
    return os.fsencode("".join(f"{sha256_of(file)}  {file.relative_to(model.parent)}\n" for file in files))


def is_as_published(file: Path, blobs: Path) -> bool:
    """The hub's cache names each blob by its hash: SHA-256 for a large file, and git's for a small one."""
    try:
        hashes = {blob.name for blob in blobs.glob("*") if re.fullmatch(r"[0-9a-f]{40,64}", blob.name)}
        if not hashes:  # A file system without links keeps no blobs.
            return file.stat().st_size > 0
        if sha256_of(file) in hashes:
            return True
        with file.open("rb") as content:
            header = b"blob %d\0" % file.stat().st_size
            return hashlib.file_digest(content, lambda: hashlib.sha1(header)).hexdigest() in hashes
    except OSError:
        return False


def loads(model: Path) -> bool:
    """The best that can be said of a model that has no checksum."""
    try:
        if model.suffix == ".npz":
            with ZipFile(model) as archive:
                return archive.testzip() is None
        from onnxruntime import InferenceSession

        InferenceSession(model)
    except Exception:  # Each library has errors of its own, with no common base.
        return False
    return True


def is_silero(model: Path) -> bool:
    """Whether the speech detector has its known weights, which no library's rounding affects."""
    import onnx

    if not loads(model):
        return False
    # Adding zero makes the two signs of zero alike.
    weights = (onnx.numpy_helper.to_array(tensor) + 0 for tensor in onnx.load(model).graph.initializer)
    return hashlib.sha256(b"".join(array.tobytes() for array in weights)).hexdigest() == _SILERO_WEIGHTS


def encodes_voices(model: Path) -> bool:
    """Whether the voice encoder gives its known answer. Its bytes depend on the libraries that built it."""
    import numpy as np
    from onnxruntime import InferenceSession

    power = (np.sin(np.arange(40 * 201, dtype=float) ** 2).reshape(40, 1, 201) ** 2).astype(np.float32)
    try:
        (voices,) = InferenceSession(model).run(None, {"power": power, "lengths": np.array([40], np.int32)})
    except Exception:
        return False
    return bool(np.allclose(voices.reshape(4, -1).sum(axis=1), _VOICE_SUMS, rtol=0.03))
