"""Where the pretrained models come from. Each is fetched once; after that nothing needs the network."""

import logging
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from platformdirs import user_cache_path

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import flush, move_safely, sole_use, write_safely

log = logging.getLogger(__name__)

_SEGMENTER = (
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
)
# The makers publish the GE2E weights only in this wheel. Installing it would need a C compiler.
_GE2E_WHEEL = (
    "https://files.pythonhosted.org/packages/d9/b5/"
    "d897d5de5b2123a1ad5d32e8e007d83f76582f5c32c60992577263bd7c7e/Resemblyzer-0.1.4-py3-none-any.whl"
)
_GE2E_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
_WHISPERS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
_WHISPER_FILES = (
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


class ModelError(NewsCommError):
    """A model is missing and cannot be fetched. No recording is at fault."""

    def __init__(self, name: str, error: Exception) -> None:
        cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
        super().__init__(f"cannot download the model {name}; check the network and try again ({cause})")


def fetch_models() -> None:
    """Make sure that every model of the analysis is on this machine."""
    for model in (speech_detector, segmenter_filters, segmenter_body, voice_encoder):
        model()


def hub_file(repo: str, filename: str, revision: str) -> Path:
    """Return a file of the Hugging Face hub, downloading it if it is not in the hub's cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repo, filename, revision=revision), str):
        return Path(cached)
    log.info("Downloading %s from %s (once)", filename, repo)
    try:
        return Path(hf_hub_download(repo, filename, revision=revision))
    except Exception as error:  # The hub lets its HTTP client's errors through, and they share no base.
        raise ModelError(f"{repo}/{filename}", error) from error


def published_speech_detector() -> Path:
    # Importing silero_vad would import torch, which takes longer than analysing a bulletin.
    return Path(str(distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")))


def published_segmenter() -> Path:
    return hub_file(*_SEGMENTER)


def speech_detector() -> Path:
    return _built("speech-1.onnx", lambda graphs: graphs.speech_detector(published_speech_detector()))


def segmenter_filters() -> Path:
    return _built("filters-1.npz", lambda graphs: graphs.segmenter_filters(published_segmenter()))


def segmenter_body() -> Path:
    return _built("segmenter-1.onnx", lambda graphs: graphs.segmenter_body(published_segmenter()))


def voice_encoder() -> Path:
    def build(graphs: Any) -> bytes:
        log.info("Downloading the voice encoder (once)")
        with TemporaryDirectory() as folder, ZipFile(_download(_GE2E_WHEEL, _GE2E_SHA256, folder)) as wheel:
            return bytes(graphs.voice_encoder(wheel.read("resemblyzer/pretrained.pt")))

    return _built("voices-1.onnx", build)


def published_whisper(size: str) -> Path:
    files = [hub_file(f"openai/whisper-{size}", name, _WHISPERS[size]) for name in _WHISPER_FILES]
    return files[0].parent


def whisper(size: str) -> Path:
    """Return the folder of a Whisper model in CTranslate2's form, converting it once."""
    cache = user_cache_path("newscomm/whisper", ensure_exists=True)  # Its own lock: analysis need not wait.
    folder = cache / f"{size}-{_WHISPERS[size][:8]}"
    with sole_use(cache):
        if not folder.exists():
            published, draft = published_whisper(size), cache / "draft"
            log.info("Converting Whisper %s (once)", size)
            # In a process of its own, which gives back the gigabyte that torch takes.
            converter = [sys.executable, "-P", "-m", "ctranslate2.converters.transformers", "--force"]
            options = ["--quantization", "int8", "--copy_files", "tokenizer.json", "preprocessor_config.json"]
            command = [*converter, "--model", str(published), "--output_dir", str(draft), *options]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise NewsCommError(f"cannot convert the model Whisper {size}: {cause}")
            for file in draft.iterdir():
                flush(file)
            move_safely(draft, folder)
    return folder


def _built(name: str, build: Callable[[Any], bytes]) -> Path:
    """Return a file of the cache, making it if need be. Its number counts up when its graph changes."""
    folder = user_cache_path("newscomm", ensure_exists=True)
    with sole_use(folder):
        if not (folder / name).exists():
            from newscomm_server.models import graphs

            write_safely(folder / name, build(graphs))
    return folder / name


def _download(url: str, sha256: str, folder: str) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    name = url.rpartition("/")[2]
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", name, folder, progressbar=True))
    except (OSError, ValueError) as error:  # A wrong hash is a ValueError.
        raise ModelError(name, error) from error
