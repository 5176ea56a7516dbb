"""A damaged model is made again. Each test damages a copy of the real cache."""

import errno
import hashlib
import shutil
from pathlib import Path

import huggingface_hub
import pytest

from newscomm_server import models
from newscomm_server.models import checks, whisper_graphs
from newscomm_shared.errors import NewsCommError

DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "flipped": lambda content: content[:-999] + bytes([content[-999] ^ 1]) + content[-998:],
}
BUILT = [models.speech_detector, models.segmenter_filters, models.segmenter_body, models.voice_encoder]
REVISION, CONTENT = "0" * 40, bytes(range(256)) * 8


def damage(path, how):
    path.write_bytes(DAMAGE[how](path.read_bytes()))


def offline(*_, **__):
    raise ConnectionError("no network")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The built models as the first release left them, with no checksums and no network."""
    models.published_segmenter()  # While the hub's cache is still the real one.
    (folder := tmp_path / "newscomm").mkdir()
    for model in BUILT:
        shutil.copy(model(), folder)
    shutil.copytree(models.published_speech_detector().parent, folder / "published")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    monkeypatch.setattr("pooch.retrieve", offline)
    return folder


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("model", BUILT[:3])
def test_a_damaged_model_is_built_again(cache, model, how):
    whole = model().read_bytes()
    damage(model(), how)
    assert len(model().read_bytes()) == len(whole)
    assert model().read_bytes()[-999] == whole[-999]


def test_the_first_releases_cache_needs_no_download(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    shutil.rmtree(cache / "published")
    models.fetch_models()
    monkeypatch.setattr(checks, "loads", None)  # Nothing is tried twice.
    models.fetch_models()


def test_damage_from_before_checksums_is_not_adopted(cache):
    whole = (cache / "speech-1.onnx").read_bytes()
    damage(cache / "speech-1.onnx", "flipped")
    assert models.speech_detector().read_bytes()[-999] == whole[-999]
    voices = (cache / "voices-1.onnx").read_bytes()
    (cache / "voices-1.onnx").write_bytes(voices[:-500_000] + bytes(100_000) + voices[-400_000:])
    with pytest.raises(NewsCommError, match=r"cannot download.*no network"):
        models.voice_encoder()


def test_a_full_disk_is_named_and_passes(cache):
    damage(models.speech_detector(), "cut")
    (cache / ".speech-1.onnx.new").symlink_to("/dev/full")
    with pytest.raises(NewsCommError, match=r"speech-1\.onnx: No space"):
        models.speech_detector()
    (cache / ".speech-1.onnx.new").unlink()
    assert models.speech_detector().exists()


@pytest.mark.parametrize("how", [*DAMAGE, "removed"])
def test_whisper_is_converted_again(tmp_path, monkeypatch, how):
    def write(_, draft):
        for name in ("encoder.onnx", "tokenizer.json"):
            (draft / name).write_bytes(CONTENT)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(models, "published_whisper", Path)
    monkeypatch.setattr(whisper_graphs, "write", write)
    file = models.whisper("tiny") / "encoder.onnx"
    file.unlink() if how == "removed" else damage(file, how)
    assert (models.whisper("tiny") / "encoder.onnx").read_bytes() == CONTENT


def test_a_conversion_that_fills_the_disk_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def write(_, draft):
        (draft / "config.json").touch()
        Path("/dev/full").write_bytes(CONTENT)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(models, "published_whisper", Path)
    monkeypatch.setattr(whisper_graphs, "write", write)
    with pytest.raises(NewsCommError, match=r"whisper/tiny.*No space"):
        models.whisper("tiny")
    assert not list(tmp_path.glob("newscomm/whisper/*/"))


@pytest.fixture(params=["large", "small", "copied"])
def voice(request, tmp_path, monkeypatch):
    """A file as the hub's cache holds it, or as a copy of that cache does."""
    git = hashlib.sha1(b"blob %d\0" % len(CONTENT) + CONTENT)
    digest = git if request.param == "small" else hashlib.sha256(CONTENT)
    blob = tmp_path / "models--a--b/blobs" / digest.hexdigest()
    file = tmp_path / "models--a--b/snapshots" / REVISION / "en/voice"
    for path in (blob, file):
        path.parent.mkdir(parents=True)
    blob.write_bytes(CONTENT)
    shutil.copy(blob, file) if request.param == "copied" else file.symlink_to(blob)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    return file


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_file_of_the_hub_is_fetched_again(voice, monkeypatch, how):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    def download(*_, force_download, **__):
        assert force_download
        voice.write_bytes(CONTENT)

    assert models.hub_file("a/b", "en/voice", REVISION) == voice
    damage(voice, how)
    for fault, cause in ((offline, "damaged.*no network"), (full, "cannot store.*No space")):
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", fault)
        with pytest.raises(NewsCommError, match=cause):
            models.hub_file("a/b", "en/voice", REVISION)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert models.hub_file("a/b", "en/voice", REVISION).read_bytes() == CONTENT
