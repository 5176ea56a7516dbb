import os
from contextlib import closing
from queue import SimpleQueue

import pytest

from newscomm_device.controls import media_keys
from newscomm_device.controls.media_keys import INPUT_EVENT, MediaKeys
from newscomm_device.player.messages import Hold, Key, Signal
from newscomm_device.settings import MediaKeySettings
from tests.running import eventually

NEXT, PLAY_PAUSE, PREVIOUS, PAUSE, LETTER_A = 163, 164, 165, 201, 30


@pytest.fixture(autouse=True)
def quick_rescan(monkeypatch):
    monkeypatch.setattr(media_keys, "RESCAN_S", 0.01)


def plug_in(path):
    os.mkfifo(path)
    return path.open("r+b", buffering=0)


def stroke(code):
    """As a keyboard sends it: a scan code, then down, a repeat and up, each with a separator."""
    events = [(4, 4, code), (1, code, 1), (0, 0, 0), (1, code, 2), (0, 0, 0), (1, code, 0), (0, 0, 0)]
    return b"".join(INPUT_EVENT.pack(1, 2, *event) for event in events)


@pytest.mark.parametrize("jump", ["coarse", "fine"])
def test_keys_work_on_a_device_that_comes_goes_and_comes_back(tmp_path, jump):
    sent, node = SimpleQueue(), tmp_path / "event3"
    with closing(MediaKeys(MediaKeySettings(folder=str(tmp_path), jump=jump), sent.put)):
        for _ in range(2):
            with plug_in(node) as device:
                device.write(b"".join(map(stroke, [NEXT, LETTER_A, PREVIOUS, PAUSE, PLAY_PAUSE])))
                heard = [sent.get(timeout=120) for _ in range(4)]
                node.unlink()
            assert heard == [f"{jump}-forward", f"{jump}-back", Signal.PAUSE, Key.PLAY]
    assert sent.empty()


def test_a_device_that_will_not_open_is_named_once_and_the_rest_work(tmp_path, caplog):
    sent = SimpleQueue()
    (tmp_path / "event0").symlink_to("nowhere")
    with closing(MediaKeys(MediaKeySettings(folder=str(tmp_path)), sent.put)):
        eventually(lambda: caplog.messages)
        with plug_in(tmp_path / "event1") as device:
            device.write(stroke(NEXT))
            assert sent.get(timeout=120) == Key.COARSE_FORWARD
    assert [message[:13] for message in caplog.messages] == ["No media keys"]


def test_a_key_that_repeats_for_long_enough_is_held_once(tmp_path):
    sent = SimpleQueue()
    with (
        closing(MediaKeys(MediaKeySettings(folder=str(tmp_path)), sent.put)),
        plug_in(tmp_path / "event1") as device,
    ):
        events = [(0, 1), *((tenth * 100_000, 2) for tenth in range(3, 10)), (990_000, 0)]
        device.write(
            b"".join(INPUT_EVENT.pack(7, micros, 1, NEXT, value) for micros, value in events) + stroke(PAUSE)
        )
        assert [sent.get(timeout=120) for _ in range(3)] == [
            Key.COARSE_FORWARD,
            Hold(Key.COARSE_FORWARD),
            Signal.PAUSE,
        ]
