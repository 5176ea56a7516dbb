import time
from contextlib import closing

import pytest
from gpiozero.pins import mock
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.controls.buttons import Buttons, Debouncer
from newscomm_device.player.messages import Hold, Key
from newscomm_device.settings import DEFAULT_PINS
from tests.running import eventually

# Out and back again, up to five times, within 20 ms.
bounces = st.lists(st.tuples(st.floats(1e-5, 0.002), st.floats(1e-5, 0.002)), max_size=5)
taps = st.tuples(bounces, st.floats(0.001, 3), bounces, st.floats(0.031, 3))


@given(st.lists(taps, max_size=6))
def test_each_bouncing_tap_is_one_press_at_its_first_edge(taps):
    now_s, presses = 0.0, []

    def move(there, back, bounces):
        nonlocal now_s
        for out_s, back_s in bounces:
            now_s += out_s
            back()
            now_s += back_s
            there()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mock, "monotonic", lambda: now_s)
        pins = mock.MockFactory()
        with closing(Buttons({"play": 17}, presses.append, pins)):
            pin = pins.pin(17)
            for count, (press_bounces, held_s, release_bounces, rest_s) in enumerate(taps, 1):
                pin.drive_low()
                assert presses == [Key.PLAY] * count
                move(pin.drive_low, pin.drive_high, press_bounces)
                now_s += held_s
                pin.drive_high()
                move(pin.drive_high, pin.drive_low, release_bounces)
                now_s += rest_s
    assert len(presses) == len(taps)


def test_a_level_reported_twice_neither_adds_nor_loses_a_press():
    presses = []
    debouncer = Debouncer(lambda: presses.append(1))
    for edge in [(0, False), (1, False), (1.001, True), (2, True), (2.001, False)]:
        debouncer.edge(*edge)
    assert len(presses) == 2


def test_a_pin_that_cannot_be_had_costs_only_its_button():
    pins, presses = mock.MockFactory(), []
    with closing(Buttons({"play": 99, "next": 6}, presses.append, pins)) as buttons:
        pins.pin(6).drive_low()
        assert (presses, buttons.held()) == ([Key.NEXT], [Key.NEXT])
        assert buttons.fault.startswith("No button for play (GPIO 99")


def test_a_key_that_stays_down_is_pressed_and_then_held(monkeypatch):
    monkeypatch.setattr("newscomm_device.controls.buttons.HOLD_S", 0.05)
    pins, events = mock.MockFactory(), []
    with closing(Buttons({"next": 6, "previous": 5}, events.append, pins, on_hold=events.append)):
        pins.pin(5).drive_low()
        eventually(lambda: len(events) == 2)
        monkeypatch.setattr("newscomm_device.controls.buttons.HOLD_S", 0.3)
        pins.pin(6).drive_low()
        pins.pin(6).drive_high()
        time.sleep(0.5)
    assert events == [Key.PREVIOUS, Hold(Key.PREVIOUS), Key.NEXT]


def test_default_pins_are_clear_of_i2c_the_uart_and_i2s():
    assert not set(DEFAULT_PINS.values()) & {0, 1, 2, 3, 14, 15, 18, 19, 20, 21}
