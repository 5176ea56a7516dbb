"""A file that is too long is refused cheaply, and a fault of the machine is not blamed on a file."""

import errno
import io
from pathlib import Path

import av
import numpy as np
import pytest

from newscomm_server.audio import decode
from newscomm_server.audio.decode import AudioError, audio_hash, read_tags
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.tape import Tape, blank_tape
from tests.server.audio.sounds import joined, samples_of, save, tone


def test_two_days_of_audio_are_refused_on_an_hour_of_tape(tmp_path):
    path, rate = tmp_path / "x.flac", 1000
    with av.open(path, "w") as container:
        stream = container.add_stream("flac", rate, {"frame_size": "60000"}, layout="mono")
        minute = av.AudioFrame.from_ndarray(np.zeros((1, 60 * rate), np.int16), "s16", "mono")
        minute.sample_rate = rate
        for count in range(48 * 60 + 1):
            minute.pts = count * 60 * rate
            container.mux(stream.encode(minute))
        container.mux(stream.encode(None))
    with blank_tape(rate) as tape, pytest.raises(AudioError, match="longer than 48 hours"):
        decode.decode(path, tape, lambda share: None)
    assert tape.duration_s < 3600
    with pytest.raises(AudioError, match="longer than 48 hours"):
        audio_hash(path)


@pytest.fixture
def one_minute_at_most(monkeypatch):
    monkeypatch.setattr(decode, "LONGEST_HOURS", 1 / 60)
    monkeypatch.setattr(decode, "_MEASURE_AFTER_S", 1)


@pytest.mark.parametrize("suffix", [".mp3", ".ogg"])
def test_a_header_that_understates_saves_no_file(tmp_path, suffix, one_minute_at_most):
    part = save(tmp_path / f"part{suffix}", tone(440, 10))
    with blank_tape(8000) as tape, pytest.raises(AudioError, match="longer than"):
        decode.decode(joined(tmp_path / f"x{suffix}", *[part] * 8), tape, lambda share: None)
    assert tape.duration_s < 5


def test_packets_that_overstate_refuse_no_file(tmp_path, one_minute_at_most):
    path = save(tmp_path / "x.mka", tone(440, 55))
    with av.open(path) as source, av.open(slow := tmp_path / "slow.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream, packet.pts, packet.dts = stream, packet.pts * 100, packet.dts * 100
            packet.duration *= 100
            target.mux(packet)
    with av.open(slow) as container:
        assert container.duration / av.time_base > 5000
    assert len(samples_of(slow)) == len(samples_of(path))
    assert audio_hash(slow)


@pytest.mark.parametrize("read", [samples_of, audio_hash])
@pytest.mark.parametrize("suffix", [".mp3", ".ogg", ".flac", ".mka", ".wav"])
@pytest.mark.parametrize("share", [0, 0.1, 0.7])
def test_a_failed_read_is_neither_damage_nor_the_end(tmp_path, monkeypatch, read, suffix, share):
    path = save(tmp_path / f"x{suffix}", tone(440, 12))

    class Share(io.FileIO):
        def readinto(self, buffer):
            if self.tell() + len(buffer) > share * path.stat().st_size:
                raise OSError(errno.ESTALE, "Stale file handle")
            return super().readinto(buffer)

    monkeypatch.setattr(io, "FileIO", Share)
    with pytest.raises(OSError, match=f"Stale file handle.*x{suffix}"):
        read(path)


def test_a_file_that_cannot_be_opened_just_now_is_not_refused(tmp_path, monkeypatch):
    with pytest.raises(AudioError, match="cannot be read"):
        read_tags(tmp_path)

    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(io, "FileIO", fail)
    with pytest.raises(OSError, match="Input/output"):
        read_tags(tmp_path / "x.mp3")


def test_a_full_disk_is_the_machines_fault(tmp_path):
    full = Path("/dev/full")
    with full.open("wb", 0) as file, pytest.raises(OSError, match="No space"):
        decode.decode(save(tmp_path / "x.mp3", tone(440, 2)), Tape(file, 8000), lambda share: None)
    with pytest.raises(OSError, match="No space"):
        write_opus([tone(440, 30).astype(np.float32)], full)
