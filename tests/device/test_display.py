import errno
import sys
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
import smbus2
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.display.lcd import Frame, Lcd
from newscomm_device.display.panel import Panel
from newscomm_device.display.screen import compose
from newscomm_device.player.state import State
from newscomm_device.settings import DisplayPins, DisplaySettings
from newscomm_device.simulator.hd44780 import EmulatedDisplay
from tests.device.test_player import entry

SCREEN = ("Radio: One      ", "▶██▍░░░░  4:05 ✓")


def state(source="Radio", title="One", mode="playing", position_s=0.0, duration_s=600.0, speed=1.0):
    current = replace(entry("id", duration_s, speed=speed), id=title, source=source, title=title)
    return State(current=current, mode=mode, take=1).at(position_s)


class Socket:
    """An I2C bus whose display can be pulled out."""

    def __init__(self):
        self.display, self.writes = EmulatedDisplay(), 0

    def write_byte(self, address, pins):
        if self.display is None:
            raise OSError(errno.EIO, "Remote I/O error")
        self.writes += 1
        self.display.write_byte(address, pins)

    def close(self):
        pass


class Pins:
    """RPi.GPIO, with each of some pins wired as one of a backpack's."""

    BCM, BOARD, OUT, LOW = 11, 10, 0, 0

    def __init__(self, wires):
        self.display, self.wires, self.levels = EmulatedDisplay(), wires, {}

    def setmode(self, mode):
        assert mode == self.BCM

    def setup(self, pins, direction, initial=0):
        self.levels |= dict.fromkeys(pins if isinstance(pins, list) else [pins], initial)

    def output(self, pin, level):
        assert pin in self.levels
        self.levels[pin] = level
        self.display.write_byte(0, sum(level << self.wires[pin] for pin, level in self.levels.items()))

    def cleanup(self, pins):
        self.levels = {pin: level for pin, level in self.levels.items() if pin not in pins}


def plug_in(monkeypatch, wires):
    pins = Pins(wires)
    monkeypatch.setitem(sys.modules, "RPi", SimpleNamespace(GPIO=pins))
    monkeypatch.setitem(sys.modules, "RPi.GPIO", pins)
    monkeypatch.delitem(sys.modules, "RPLCD.gpio", raising=False)
    return pins


@pytest.mark.parametrize("backlight", [26, None])
def test_the_parallel_pins_draw_the_same(monkeypatch, backlight):
    pins = plug_in(monkeypatch, {0: 0, 8: 2, 26: 3, 9: 4, 10: 5, 11: 6, 4: 7})
    wiring = DisplaySettings(wiring="parallel", pins=DisplayPins(rs=0, backlight=backlight))
    with closing(Lcd(wiring)) as lcd:
        for lit, recording in (True, "One"), (False, "One"), (False, "Two"), (True, "Two"):
            lcd.show(Frame(SCREEN, lit, recording))
            assert (pins.display.screen, pins.display.lit) == (SCREEN, lit and bool(backlight))
    assert set(pins.levels) <= {backlight}


def test_parallel_pins_without_their_library_name_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "RPi", None)
    with closing(Lcd(DisplaySettings(wiring="parallel"))) as lcd:
        lcd.show(Frame(SCREEN))
    assert "install python3-rpi-lgpio" in lcd.fault


def test_a_missing_display_is_tried_again_without_opening_its_bus_again(monkeypatch):
    socket, opened = Socket(), []
    socket.display = None
    monkeypatch.setattr(smbus2, "SMBus", lambda number: opened.append(number) or socket)
    with closing(Lcd(DisplaySettings(bus=3))) as lcd:
        lcd.show(Frame(SCREEN))
        assert lcd.fault == "No display at I2C bus 3, address 0x27 (Remote I/O error)"
        socket.display = EmulatedDisplay()
        lcd.show(Frame(SCREEN))
    assert (socket.display.screen, lcd.fault, opened) == (SCREEN, "", [3])


def test_a_still_screen_comes_back_with_its_display():
    socket = Socket()
    socket.display = None
    box = SimpleNamespace(state=state(), notice="", sync_state="never", presses=0)
    with closing(Panel(Lcd(DisplaySettings(), socket))) as panel:
        for now_s, socket.display in (0, None), (100, EmulatedDisplay()):
            panel.update(box, now_s)
            panel.settle()
        assert socket.display.screen == compose(box.state, "", "never", 0)


class SlowToGoHome(EmulatedDisplay):
    """As the data sheet allows, it hears nothing for 1.52 ms after a clear or a return home."""

    busy_s = 0.0

    def sleep(self, seconds):
        self.busy_s -= seconds

    def write_byte(self, address, pins):
        self.busy_s -= 0.0002 if address else 0.0  # On I2C at 100 kHz.
        if self.busy_s <= 0:
            super().write_byte(address, pins)

    def _obey(self, instruction):
        super()._obey(instruction)
        self.busy_s = 0.00152 if 0 < instruction < 4 else 0.0


@pytest.mark.parametrize("wiring", ["i2c", "parallel"])
def test_a_running_display_is_given_time_to_start_afresh(monkeypatch, wiring):
    pins = plug_in(monkeypatch, {7: 0, 8: 2, 9: 4, 10: 5, 11: 6, 4: 7})
    pins.display = display = SlowToGoHome()
    monkeypatch.setattr(time, "sleep", display.sleep)
    with closing(Lcd(DisplaySettings(wiring=wiring), display)) as lcd:
        for recording in "Three", "Four", "One":
            screen = recording.ljust(16), SCREEN[1]
            lcd.show(Frame(screen, recording=recording))
            assert display.screen == screen


def test_a_still_screen_is_never_sent_again_and_a_changed_cell_costs_two_bytes():
    socket = Socket()
    box = SimpleNamespace(state=state(), notice="", sync_state="never", presses=0)
    with closing(Panel(Lcd(DisplaySettings(), socket))) as panel:
        writes = []
        for now_s, box.sync_state in (0, "never"), (100, "never"), (200, "failed"):
            panel.update(box, now_s)
            panel.settle()
            writes.append(socket.writes)
    assert [count - writes[0] for count in writes] == [0, 0, 2 * 8]


@settings(max_examples=20, deadline=None)
@given(st.binary(max_size=200))
def test_any_garbling_is_repaired_by_the_next_recording(noise):
    display = EmulatedDisplay()
    lcd = Lcd(DisplaySettings(), display)
    lcd.show(Frame(SCREEN))
    for pins in noise:
        display.write_byte(0, pins)
    lcd.show(Frame(SCREEN, recording="Two"))
    assert display.screen == SCREEN


def test_a_replugged_display_comes_back_and_its_loss_is_named_once(caplog):
    socket = Socket()
    box = SimpleNamespace(state=state(), notice="", sync_state="never", presses=0)
    with closing(Panel(Lcd(DisplaySettings(), socket))) as panel:
        # The last is swapped between two writes, so no error gives it away, and waits for a recording.
        for turn, display in enumerate([socket.display, None, None, EmulatedDisplay(), EmulatedDisplay()]):
            socket.display = display
            box.state = state(title="Two" if turn == 4 else "One", position_s=turn)
            panel.update(box, turn)
            panel.settle()
            assert display is None or display.screen == compose(box.state)
    assert sum("No display" in message for message in caplog.messages) == 1
    assert (display.screen[0].strip(), display.lit) == ("", False)


@settings(max_examples=40, deadline=None)
@given(st.text(), st.text(), st.floats(0, 1), st.floats(0, 1e6), st.floats(0, 100), st.text(max_size=3))
def test_any_text_fills_the_rows_with_what_both_roms_have(source, title, share, length_s, paused_s, notice):
    display = EmulatedDisplay()
    screen = compose(state(source, title, "paused", share * length_s, length_s), notice, "done", paused_s)
    Lcd(DisplaySettings(), display).show(Frame(screen))
    assert display.screen == screen


@pytest.mark.parametrize(
    ("source", "title", "top"),
    [
        ("Radio", "Café\n\u2018Süß\u2019 🎉", "Radio: Cafe 'Sus"),
        ("Morning Edition", "5 January", "Morning: 5 Janua"),
        ("The Daily", "A long story", "Daily: A long st"),
        ("Эхо", "Новости", "Ekho: Novosti   "),
        ("Emma", "Emma, part 2", "Emma, part 2    "),
    ],
)
def test_the_source_and_title_share_the_top_row(source, title, top):
    assert compose(state(source, title))[0] == top


def test_the_lower_row_has_progress_time_left_at_this_speed_and_sync():
    assert compose(state(position_s=300, speed=2), "", "failed")[1] == "▶███▋░░░  2:30 !"
    assert compose(state(mode="paused", duration_s=72_300), "", "syncing")[1] == "‖░░░░░░░ 20h05 ↕"


@pytest.mark.parametrize("mode", ["playing", "paused"])
def test_a_long_name_scrolls_only_while_paused(mode):
    display, tops = EmulatedDisplay(), set()
    box = SimpleNamespace(
        state=state(title="A very long title", mode=mode), notice="", sync_state="", presses=0
    )
    with closing(Panel(Lcd(DisplaySettings(), display))) as panel:
        for tick in range(50):
            panel.update(box, tick * 0.2)
            panel.settle()
            tops.add(display.screen[0])
    assert (" very long title" in tops) if mode == "paused" else (tops == {"Radio: A very lo"})
