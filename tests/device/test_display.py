import errno
from contextlib import closing
from types import SimpleNamespace

import pytest
from gpiozero.pins.mock import MockFactory, MockPin
from hypothesis import given, settings
from hypothesis import strategies as st
from RPLCD import i2c

from newscomm_device.display.glyphs import GLYPHS
from newscomm_device.display.lcd import Frame, Lcd
from newscomm_device.display.panel import REPAIR_S, Panel
from newscomm_device.display.ports import Backpack, Parallel
from newscomm_device.display.screen import compose
from newscomm_device.settings import DisplayPins, DisplaySettings
from newscomm_device.simulator.hd44780 import EmulatedDisplay
from newscomm_shared.usage import Listening

SCREEN = ("Radio: One      ", "▶██▍░░░░  4:05 ✓")


def state(source="Radio", title="One", mode="playing", position_s=0.0, duration_s=600.0, speed=1.0):
    current = SimpleNamespace(id=title, source=source, title=title)
    return SimpleNamespace(listening=Listening(), take=1, headline="", **locals())


class Socket:
    """An I2C bus whose display can be pulled out."""

    def __init__(self):
        self.display = EmulatedDisplay()

    def write_byte(self, address, pins):
        if self.display is None:
            raise OSError(errno.EIO, "Remote I/O error")
        self.display.write_byte(address, pins)

    def close(self):
        pass


def test_the_emulator_understands_an_independent_driver(monkeypatch):
    display = EmulatedDisplay()
    monkeypatch.setattr(i2c, "SMBus", lambda port: display)
    driver = i2c.CharLCD("PCF8574", 0x27, cols=16, rows=2)
    driver.create_char(3, tuple(GLYPHS["▶"].dots))
    driver.write_string("Hello\r\n\x03 there")
    assert (display.screen, display.lit) == (("Hello           ", "▶ there         "), True)


def test_the_parallel_pins_draw_the_same():
    display, wires = EmulatedDisplay(), {7: 0, 8: 2, 26: 3, 9: 4, 10: 5, 11: 6, 4: 7}
    levels = dict.fromkeys(wires, False)

    class Wired(MockPin):
        def _set_state(self, value):
            levels[int(self.info.name.removeprefix("GPIO"))] = bool(value)
            display.write_byte(0, sum(levels[pin] << bit for pin, bit in wires.items()))

    wiring = DisplaySettings(wiring="parallel", pins=DisplayPins(backlight=26))
    with closing(Lcd(Parallel(wiring, MockFactory(pin_class=Wired)))) as lcd:
        lcd.show(Frame(SCREEN))
        assert (display.screen, display.lit) == (SCREEN, True)


@settings(max_examples=20, deadline=None)
@given(st.binary(max_size=200))
def test_any_garbling_is_repaired(noise):
    display = EmulatedDisplay()
    lcd = Lcd(Backpack(DisplaySettings(), display))
    lcd.show(Frame(SCREEN))
    for pins in noise:
        display.write_byte(0, pins)
    lcd.show(Frame(SCREEN, repair=1))
    assert display.screen == SCREEN


def test_a_replugged_display_comes_back_and_its_loss_is_named_once(caplog):
    socket = Socket()
    box = SimpleNamespace(state=state(), notice="", sync_state="never", presses=0)
    with closing(Panel(Lcd(Backpack(DisplaySettings(), socket)))) as panel:
        # The last is swapped between two writes, so no error gives it away.
        for turn, display in enumerate([socket.display, None, None, EmulatedDisplay(), EmulatedDisplay()]):
            socket.display = display
            panel.update(box, turn * REPAIR_S)
            panel.settle()
            assert display is None or display.screen == compose(box.state)
    assert sum("No display" in message for message in caplog.messages) == 1
    assert (display.screen[0].strip(), display.lit) == ("", False)


@settings(max_examples=40, deadline=None)
@given(st.text(), st.text(), st.floats(0, 1), st.floats(0, 1e6), st.floats(0, 100), st.text(max_size=3))
def test_any_text_fills_the_rows_with_what_both_roms_have(source, title, share, length_s, paused_s, notice):
    display = EmulatedDisplay()
    screen = compose(state(source, title, "paused", share * length_s, length_s), notice, "done", paused_s)
    Lcd(Backpack(DisplaySettings(), display)).show(Frame(screen))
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
    with closing(Panel(Lcd(Backpack(DisplaySettings(), display)))) as panel:
        for tick in range(50):
            panel.update(box, tick * 0.2)
            panel.settle()
            tops.add(display.screen[0])
    assert (" very long title" in tops) if mode == "paused" else (tops == {"Radio: A very lo"})
